// The one tokenizer of tables: RFC 4180, with any separator, any line ends and padding.
#pragma once

#include <string>
#include <string_view>

#include <hyperplane/data/cell.hpp>
#include <hyperplane/data/detail/text/text_file.hpp>

namespace hyperplane::detail {

/// The separator of a table with one column.
inline constexpr char no_separator = '\n';

inline std::string_view trimmed(std::string_view text) {
  const auto may_be_padding = [](char c) { return static_cast<signed char>(c) <= ' '; };
  if (text.empty() || (!may_be_padding(text.front()) && !may_be_padding(text.back()))) return text;
  const std::initializer_list<std::string_view> padding{" ", "\t", "\n", "\r", "\u00a0", "\ufeff"};
  while (strip_prefix(text, padding) || strip_suffix(text, padding)) continue;
  return text;
}

/// Walks a text, field by field and record by record. A space as the separator stands for any run of blanks.
class Fields {
 public:
  enum class Quote { fine, unclosed, misplaced };

  Fields(std::string_view text, char separator, Index first_line = 1)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()), separator_(separator), line_(first_line) {}

  /// Moves to the next line that is not blank, if there is one.
  bool next_record() {
    for (skip_padding(); at_ != end_ && is_line_end(*at_); skip_padding()) pass_line_end();
    return in_record_ = at_ != end_;
  }

  /// Whether the record has another field.
  bool in_record() const { return in_record_; }
  bool at_hash() const { return *at_ == '#'; }
  Index line() const { return line_; }
  std::size_t offset() const { return to_size(at_ - begin_); }

  /// What is wrong, if a quote has run over a line end and was not closed at a field's end.
  Quote quote() const { return quote_; }

  /// Whether the field that `next` gave last stood in quotes.
  bool was_quoted() const { return was_quoted_; }

  /// The next field without its quotes and padding. The view lasts until the next call.
  std::string_view next() {
    skip_padding();
    std::string_view field;
    was_quoted_ = at_ != end_ && *at_ == '"' && read_quoted(field);
    if (!was_quoted_) {
      const char* const first = at_;
      while (!at_field_end(at_)) ++at_;
      field = {first, to_size(at_ - first)};
    }
    pass_field_end();
    return trimmed(field);
  }

  /// The short cut for the commonest fields: passes up to `most` plain numbers to `take`, and says how many.
  template <class Take>
  Index next_numbers(char decimal, Index most, const Take& take) {
    const char* at = at_;
    const char* const end = end_;
    const char separator = separator_ == ' ' || separator_ == no_separator ? '\0' : separator_;
    Index count = 0;
    for (Cell cell; count < most && in_record_;) {
      const char* const after = Cell::scan(at, end, decimal, cell);
      if (!after || after == end) break;
      if (*after == separator) {
        at = after + 1;
      } else if (at_field_end(after)) {
        at_ = after;
        pass_field_end();
        at = at_;
      } else {
        break;
      }
      take(count++, cell);
    }
    at_ = at;
    return count;
  }

  void skip_record() {
    while (in_record_) next();
  }

 private:
  bool at_field_end(const char* at) const {
    return at == end_ || *at == separator_ || is_line_end(*at) || (*at == '\t' && separator_ == ' ');
  }

  const char* after_padding(const char* at) const {
    while (at != end_ && (*at == ' ' || (*at == '\t' && separator_ != '\t'))) ++at;
    return at;
  }

  void skip_padding() { at_ = after_padding(at_); }

  void pass_line_end() {
    at_ += *at_ == '\r' && at_ + 1 != end_ && at_[1] == '\n' ? 2 : 1;
    ++line_;
  }

  void pass_field_end() {
    skip_padding();
    in_record_ = at_ != end_ && !is_line_end(*at_);
    if (in_record_) {
      at_ += separator_ != ' ';
    } else if (at_ != end_) {
      pass_line_end();
    }
  }

  /// False if the quote turns out to be a plain character, as in `"Stop" she said`.
  bool read_quoted(std::string_view& field) {
    const char* close = at_ + 1;
    bool verbatim = true;
    for (; close != end_; ++close) {
      if (*close == '"' && close[-1] == '\\' && verbatim && read_backslashed(field)) return true;
      if (*close == '"' && (close + 1 == end_ || close[1] != '"')) break;
      if (*close == '"' || is_line_end(*close)) verbatim = false;
      close += *close == '"';
    }
    field = {at_ + 1, to_size(close - at_ - 1)};
    const Index line_ends = verbatim ? 0 : count_line_ends(field);
    if (close == end_) {
      quote_ = Quote::unclosed;
      at_ = end_;
      return true;
    }
    if (!at_field_end(close + 1) && !at_field_end(after_padding(close + 1))) {
      if (line_ends > 0) quote_ = Quote::misplaced;
      return false;
    }
    if (!verbatim) field = unescaped(field);
    at_ = close + 1;
    line_ += line_ends;
    return true;
  }

  /// R writes a quote within a field as \". False if the field does not end on its line when it is read so, as
  /// "C:\folder\" does not.
  bool read_backslashed(std::string_view& field) {
    scratch_.clear();
    const char* at = at_ + 1;
    for (; at != end_ && *at != '"' && !is_line_end(*at); ++at) {
      at += *at == '\\' && at + 1 != end_ && at[1] == '"';
      scratch_ += *at;
    }
    if (at == end_ || *at != '"' || !at_field_end(at + 1)) return false;
    field = scratch_;
    at_ = at + 1;
    return true;
  }

  std::string_view unescaped(std::string_view field) {
    scratch_.clear();
    for (std::size_t i = 0; i < field.size(); ++i) {
      scratch_ += field[i] == '\r' ? '\n' : field[i];
      if (field[i] == '"' || field.substr(i, 2) == "\r\n") ++i;
    }
    return scratch_;
  }

  const char* begin_;
  const char* at_;
  const char* end_;
  char separator_;
  Index line_;
  bool in_record_ = false;
  bool was_quoted_ = false;
  Quote quote_ = Quote::fine;
  std::string scratch_;
};

/// How many bytes of these whole lines make whole records.
inline std::size_t whole_records(std::string_view lines, char separator) {
  if (lines.find('"') == std::string_view::npos) return lines.size();
  Fields fields(lines, separator);
  while (fields.next_record()) {
    const std::size_t start = fields.offset();
    fields.skip_record();
    if (fields.quote() == Fields::Quote::unclosed) return start;
    if (fields.quote() == Fields::Quote::misplaced) break;
  }
  return lines.size();
}

/// Whether a quoted field holds a line break.
inline bool records_span_lines(std::string_view lines, char separator) {
  if (lines.find('"') == std::string_view::npos) return false;
  for (Fields fields(lines, separator); fields.next_record();) {
    const Index first_line = fields.line();
    fields.skip_record();
    if (fields.line() > first_line + 1) return true;
  }
  return false;
}

}  // namespace hyperplane::detail
