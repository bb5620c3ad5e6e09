// Which spellings are one level or one class, in training and afterwards.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <hyperplane/data/detail/encoding/version_1.hpp>
#include <hyperplane/data/detail/layout/column_names.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

/// Each pair has false, and then true.
inline constexpr std::array<std::string_view, 12> truth_words{"0",  "1",   "0.0", "1.0", "false", "true",
                                                              "no", "yes", "f",   "t",   "n",     "y"};

inline std::optional<bool> truth_of(std::string_view text) {
  for (std::size_t i = 0; i < truth_words.size(); ++i) {
    if (equals_lower(text, truth_words[i])) return i % 2 == 1;
  }
  return std::nullopt;
}

/// Whether all values say true or false. A letter does so only beside its opposite, since F and N may be codes.
inline bool are_truths(const Dictionary& values) {
  std::string letters;
  for (int i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    if (!truth_of(values[i])) return false;
    if (values[i].size() == 1) letters += ascii_lower(values[i][0]);
  }
  const auto has = [&](char letter) { return letters.find(letter) != std::string::npos; };
  return has('t') == has('f') && has('y') == has('n');
}

/// Whether `NA` would be one of these values, as among EU and AS.
inline bool are_short_codes(const Dictionary& values) {
  int short_ones = 0;
  for (int i = 0; i < values.size(); ++i) {
    const std::string_view code = values[i];
    const bool capitals = std::all_of(code.begin(), code.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
    if (!capitals || code.size() < 2 || code.size() > 5) return false;
    short_ones += code.size() <= 3 || code == "EMEA" || code == "APAC";
  }
  return 2 * short_ones > values.size() && !(values.contains("YES") || values.contains("POS"));
}

/// The value of a number that is no code, as 007 and 1E2 and those too long to be exact are.
inline std::optional<double> amount_of(std::string_view text, char decimal) {
  const auto number = plain_number(text, decimal);
  if (!number || std::abs(*number) >= 0x1p53 || (text.size() > 1 && text[0] == '0' && is_digit(text[1]))) {
    return std::nullopt;
  }
  const bool lettered =
      text.find_first_of("eE") != std::string_view::npos && text.find_first_of(".,+-") == std::string_view::npos;
  return lettered ? std::nullopt : number;
}

/// A number with a decimal point, whatever its file's mark.
inline std::string with_point(std::string_view text, char decimal) {
  std::string pointed(text);
  if (decimal != '.' && plain_number(text, decimal)) std::replace(pointed.begin(), pointed.end(), decimal, '.');
  return pointed;
}

/// What two spellings of one word share: all but case, composed accents, the width of gaps and a full stop. Case still
/// parts codes of one or two letters, such as Mm and mM.
inline std::string spelling_key(std::string_view text) {
  if (text.size() > 2 && text.ends_with('.') && !is_digit(text.end()[-2]) && text.end()[-2] != '.') {
    text.remove_suffix(1);
  }
  if (text.size() <= 16 && !equals_lower(text, "no")) {
    std::string cased = normalized(text, LetterCase::kept);
    if (std::count_if(cased.begin(), cased.end(), [](char c) { return (c & 0xc0) != 0x80; }) <= 2) return cased;
  }
  std::string key = normalized(text, LetterCase::folded);
  std::replace_if(
      key.begin(), key.end(), [](char c) { return c == '\t' || c == '\n'; }, ' ');
  key.erase(std::unique(key.begin(), key.end(), [](char a, char b) { return a == ' ' && b == ' '; }), key.end());
  return key;
}

/// A level without all that retyping changes, so that "Yes." is like "yes", and "01" like "1".
inline std::string level_key(std::string_view level) {
  const auto number = plain_number(level);
  return number && std::abs(*number) < 0x1p53 ? number_text(*number) : simplified(level);
}

/// The levels that a column's spellings make, sorted as numbers if all are and else by their bytes. Each has the name
/// of its commonest spelling. Numbers merge only if all are whole, and then take their plain form.
inline CategoryColumn merged_levels(const WordCounts& seen, NumberStyle style) {
  const Dictionary& spellings = seen.words;
  bool whole = true;
  for (int i = 0; i < seen.size() && whole; ++i) {
    whole = is_whole(plain_number(spellings[i], style.decimal).value_or(0.5));
  }
  const bool truths = !whole && are_truths(spellings);

  struct Level {
    std::string name;
    double weight = 0;
    int key = 0;
    double number = 0;
  };
  std::vector<Level> levels;
  Dictionary keys;
  std::vector<int> key_of_spelling;
  for (int i = 0; i < seen.size(); ++i) {
    const auto amount = whole ? amount_of(spellings[i], style.decimal) : std::nullopt;
    std::string name = amount ? number_text(*amount) : with_point(spellings[i], style.decimal);
    const int key = keys.add(truths ? std::string(truth_words[truth_of(name) == true]) : spelling_key(name));
    key_of_spelling.push_back(key);
    levels.resize(to_size(keys.size()));
    Level& level = levels[to_size(key)];
    const double weight = seen.weights[to_size(i)];
    if (weight > level.weight || (weight == level.weight && name < level.name)) level = {std::move(name), weight, key};
  }

  const bool numeric = std::all_of(levels.begin(), levels.end(), [&](Level& level) {
    auto number = plain_number(level.name);
    if (!number) number = style.read(level.name);
    level.number = number.value_or(0);
    return number.has_value();
  });
  std::sort(levels.begin(), levels.end(), [&](const Level& a, const Level& b) {
    return numeric && a.number != b.number ? a.number < b.number : a.name < b.name;
  });
  CategoryColumn column;
  std::vector<int> level_of_key(levels.size());
  for (Level& level : levels) {
    level_of_key[to_size(level.key)] = static_cast<int>(column.levels.size());
    column.levels.push_back(std::move(level.name));
  }
  for (int i = 0; i < seen.size(); ++i) {
    const int level = level_of_key[to_size(key_of_spelling[to_size(i)])];
    if (spellings[i] != column.levels[to_size(level)]) column.spellings.push_back({std::string(spellings[i]), level});
  }
  std::sort(column.spellings.begin(), column.spellings.end(),
            [](const auto& a, const auto& b) { return a.text < b.text; });
  return column;
}

/// Tells of the words that were merged. Numbers need no telling.
inline void note_spellings(const CategoryColumn& column, const std::string& owner, Names& notes) {
  const auto is_word = [](const CategoryColumn::Spelling& spelling) { return !any_number(spelling.text); };
  const auto first = std::find_if(column.spellings.begin(), column.spellings.end(), is_word);
  if (first == column.spellings.end()) return;
  const Index others = std::count_if(first + 1, column.spellings.end(), is_word);
  notes.push_back(concat("in ", owner, ", read ", in_quotes(first->text), " as ",
                         in_quotes(column.levels[to_size(first->level)]),
                         others > 0 ? ", and merged " + count_of(others, "more such spelling") : ""));
}

/// Points out the levels that are kept apart, but may be one.
inline void note_lookalikes(const NameFinder& levels, const std::string& owner, Names& notes) {
  if (levels.lookalikes().empty()) return;
  const auto [first, second] = levels.lookalikes().front();
  const Index others = std::ssize(levels.lookalikes()) - 1;
  notes.push_back(
      concat(owner, " has both ", in_quotes(levels.names()[first]), " and ", in_quotes(levels.names()[second]),
             others > 0 ? ", and " + count_of(others, "more such pair") : "", "; they look alike, but are kept apart"));
}

/// Finds a cell's level: by a spelling from training or else, if only one level fits, by ever looser keys.
class LevelFinder {
 public:
  using Match = NameFinder::Match;

  explicit LevelFinder(const CategoryColumn& column, SpellingRules rules = SpellingRules::current)
      : rules_(rules), levels_(column.levels, rules == SpellingRules::current ? level_key : version_1::level_key) {
    if (rules != SpellingRules::current) return;
    for (const auto& [text, level] : column.spellings) {
      if (spellings_.add(text) == std::ssize(level_of_spelling_)) level_of_spelling_.push_back(level);
    }
    // The loosest key finds all other levels.
    for (const auto& [first, second] : levels_.lookalikes()) {
      for (const int level : {first, second}) {
        if (keys_.add(spelling_key(names()[level])) == std::ssize(level_of_key_)) level_of_key_.push_back(level);
      }
    }
    if (names().size() - names().contains("") != 2) return;
    const auto first = truth_of(names()[0]);
    if (first && truth_of(names()[1]) == !*first) level_of_truth_ = {*first, !*first};
  }

  const Dictionary& names() const { return levels_.names(); }

  /// `decimal` is the mark of the cell's file. An empty spelling finds the level of missing values.
  Match find(std::string_view spelling, char decimal) const {
    if (rules_ != SpellingRules::current) return levels_.find(version_1::text_of(spelling, decimal));
    if (const int level = names().find(spelling); level != absent) return {level};
    if (const int known = spellings_.find(spelling); known != absent) return {level_of_spelling_[to_size(known)]};
    if (means_missing(spelling)) return {names().find("")};
    std::string text = with_point(spelling, decimal);
    const auto amount = amount_of(spelling, decimal);
    if (amount && is_whole(*amount)) text = number_text(*amount);
    if (const int level = names().find(text); level != absent) return {level};
    if (const auto truth = truth_of(text); truth && level_of_truth_[*truth] != absent) {
      return {level_of_truth_[*truth], true};
    }
    if (const int known = keys_.find(spelling_key(text)); known != absent) return {level_of_key_[to_size(known)], true};
    // A spreadsheet turns 1.50 into 1.5, but nothing turns version 3.1 into 3.10.
    return amount && !is_whole(*amount) && text.ends_with('0') ? Match() : levels_.find(text);
  }

 private:
  static constexpr int absent = Dictionary::absent;

  SpellingRules rules_;
  NameFinder levels_;
  Dictionary spellings_;
  std::vector<int> level_of_spelling_;
  Dictionary keys_;
  std::vector<int> level_of_key_;
  std::array<int, 2> level_of_truth_{absent, absent};
};

}  // namespace hyperplane::detail
