// A file or a stream, read once from front to back in chunks of whole records.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include <hyperplane/core/detail/in_order.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/data/detail/text/file_kinds.hpp>
#include <hyperplane/data/limits.hpp>

namespace hyperplane {

/// One of `parts` stretches of a file with nearly equal bytes. Together they hold each row once.
struct Share {
  Index part = 0;
  Index parts = 1;
};

namespace detail {

/// libc++ would take a folder for an empty file.
inline std::ifstream open_to_read(const std::filesystem::path& path) {
  std::error_code absent;
  const bool folder = is_directory(path, absent);
  std::ifstream file(path, std::ios::binary);
  if (folder || !file) {
    fail("cannot read ", path.string(), ": ", std::generic_category().message(folder ? EISDIR : errno));
  }
  return file;
}

constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Counts LF, CRLF and CR.
inline Index count_line_ends(std::string_view text) {
  constexpr std::size_t block = 128;  // a fixed count, which -O2 vectorises
  const auto ends_line = [](char c, char next) { return (c == '\n') | ((c == '\r') & (next != '\n')); };
  Index count = 0;
  for (; text.size() > block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) {
      in_block = static_cast<std::uint8_t>(in_block + ends_line(text[i], text[i + 1]));
    }
    count += in_block;
  }
  for (std::size_t i = 0; i < text.size(); ++i) count += ends_line(text[i], i + 1 < text.size() ? text[i + 1] : ' ');
  return count;
}

/// The text up to its last line end. A final CR does not count, because its LF may be yet to come.
inline std::string_view whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (!text.empty() && !is_line_end(text.back())) text.remove_suffix(1);
  return text;
}

struct Chunk {
  std::string text;
  Index first_line = 1;
  Index lines = 0;
  double fraction = 0;  ///< Of the file, up to this chunk's end; 0 if its size is unknown.
  bool first = false;
  bool last = false;
};

/// How many items to make room for, if this fraction of a file needs so many. Room that is never written costs nothing.
inline Index room_for(Index needed, double fraction) {
  return fraction == 1 ? needed : static_cast<Index>(to_double(needed) * (fraction > 0 ? 1.1 / fraction : 2));
}

}  // namespace detail

/// What the readers read. It converts from a path, and holds only a few chunks at a time.
class TextFile {
 public:
  template <class Path>
  requires std::constructible_from<std::filesystem::path, Path> TextFile(const Path& path)
      : TextFile(std::filesystem::path(path), Opening{}) {}

  /// The stream must outlive this object. Messages call it `name`.
  TextFile(std::istream& stream, std::string name) : name_(std::move(name)), stream_(&stream) { read_head(); }

  TextFile(std::unique_ptr<std::istream> stream, std::string name) : TextFile(*stream, std::move(name)) {
    owned_ = std::move(stream);
  }

  const std::string& name() const { return name_; }

  /// Calls `report(fraction)` after each chunk, never twice at once. The fraction is 0 if the size is unknown.
  void on_progress(std::function<void(double)> report) { progress_ = std::move(report); }

  /// The first lines that are still unread, to tell the format from.
  std::string_view head() const { return at_end_ ? pending_ : detail::whole_lines(pending_); }
  bool head_is_all() const { return at_end_; }

  /// Passes over the first bytes of `head()`.
  void skip(std::size_t bytes) {
    line_ += detail::count_line_ends({pending_.data(), bytes});
    pending_.erase(0, bytes);
  }

  /// Goes on with one share of the unread records. Messages then count lines from the share's start. If records span
  /// lines, only reading from the first one can tell where another starts.
  template <class Cut>
  void restrict_to(Share share, const Cut& cut, bool records_span_lines = false) {
    if (share.part < 0 || share.part >= share.parts) {
      detail::fail("there is no share ", share.part, " of ", share.parts);
    }
    if (share.parts == 1) return;
    if (end_ == unknown) detail::fail(name_, " cannot be read in shares; save it as a file first");
    const Index unread = position_ - std::ssize(pending_);
    const detail::Range bytes = detail::part_of(end_ - unread, share.part, share.parts);
    const Index first_line = line_;
    const auto record_start = [&](Index offset) {
      if (offset > 0 && !records_span_lines) return line_start_from(unread + offset);
      Index start = unread;
      seek(start);
      for (detail::Chunk chunk; start < unread + offset && read(chunk, cut);) start += std::ssize(chunk.text);
      return start;
    };
    begin_ = record_start(bytes.begin);
    end_ = record_start(bytes.end);
    seek(begin_);
    line_ = begin_ == unread ? first_line : 1;
    if (begin_ > unread) name_ = detail::concat(name_, " from byte ", begin_);
  }

  /// Fills the next chunk, unless the file is at its end. `cut(lines)` says how many bytes make whole records.
  template <class Cut>
  bool read(detail::Chunk& chunk, const Cut& cut) {
    std::string& text = chunk.text;
    text = pending_;
    std::size_t whole = 0;
    for (std::size_t size = std::max(chunk_bytes, text.size()); whole == 0; size *= 2) {
      fill(text, std::min(size, detail::to_size(limits::line_bytes)));
      if (text.empty()) return false;
      whole = at_end_ ? text.size() : cut(detail::whole_lines(text));
      if (whole == 0 && std::ssize(text) >= limits::line_bytes) refuse_long_line(text);
    }
    pending_.assign(text, whole);
    text.resize(whole);
    chunk.first_line = line_;
    line_ += chunk.lines = detail::count_line_ends(text);
    chunk.first = !std::exchange(has_read_, true);
    chunk.last = at_end_;
    const Index done = position_ - std::ssize(pending_) - begin_;
    chunk.fraction = end_ == unknown ? 0 : detail::to_double(done) / detail::to_double(end_ - begin_);
    if (progress_) progress_(chunk.fraction);
    return true;
  }

  /// Calls `merge(parse(chunk))` for all chunks, in the file's order. Each is parsed by the thread that read it.
  template <class Cut, class Parse, class Merge>
  void for_each_chunk(int threads, const Cut& cut, const Parse& parse, const Merge& merge) {
    const auto next = [&](detail::Chunk& chunk) { return read(chunk, cut); };
    detail::parallel_in_order<detail::Chunk>(head_is_all() ? 1 : threads, next, parse, merge);
  }

  /// Refuses what is not UTF-8.
  static void check_text(std::string_view text, Index first_line, const std::string& name) {
    if (const std::size_t valid = detail::valid_prefix(text); valid < text.size()) {
      detail::fail(name, " line ", first_line + detail::count_line_ends(text.substr(0, valid)),
                   text[valid] == '\0' ? " has a NUL byte, so it" : "", " is not UTF-8 text", detail::how_to_decode);
    }
  }

 private:
  struct Opening {};

  static constexpr std::size_t chunk_bytes = 256 << 10;
  static constexpr Index unknown = std::numeric_limits<Index>::max();

  TextFile(const std::filesystem::path& path, Opening /*tag*/)
      : name_(path.string()),
        owned_(std::make_unique<std::ifstream>(detail::open_to_read(path))),
        stream_(owned_.get()) {
    std::error_code not_a_file;
    if (const auto size = file_size(path, not_a_file); !not_a_file) {
      if (std::cmp_greater_equal(size, unknown)) refuse_size();
      end_ = static_cast<Index>(size);
    }
    read_head();
  }

  void read_head() {
    constexpr Index telling_lines = 8;
    std::size_t size = chunk_bytes;
    do {
      fill(pending_, size);
      const std::string_view text = pending_.find('\0') == std::string::npos ? head() : pending_;
      const std::string kind = detail::foreign_kind(pending_, detail::valid_prefix(text) == text.size());
      if (!kind.empty()) detail::fail(name_, " is ", kind);
      check_text(text, 1, name_);
      size *= 2;
    } while (!at_end_ && detail::count_line_ends(pending_) < telling_lines && size <= limits::line_bytes);
    if (head().empty() && !at_end_) refuse_long_line(pending_);
    if (pending_.starts_with("\ufeff")) skip(3);
  }

  /// Reads until the text has `size` bytes or the file ends.
  void fill(std::string& text, std::size_t size) {
    const Index kept = std::ssize(text);
    const Index wanted = at_end_ ? 0 : std::min(static_cast<Index>(size) - kept, end_ - position_);
    if (wanted > 0) {
      text.resize(detail::to_size(kept + wanted));
      const Index got = stream_->read(text.data() + kept, wanted).gcount();
      if (stream_->bad()) refuse_unreadable();
      text.resize(detail::to_size(kept + got));
      position_ += got;
      if (position_ == unknown) refuse_size();
    }
    at_end_ = position_ == end_ || stream_->eof();
  }

  void seek(Index position) {
    stream_->clear();
    stream_->seekg(position);
    position_ = position;
    pending_.clear();
    at_end_ = false;
  }

  Index line_start_from(Index position) {
    seek(position - 1);
    int c = stream_->get();
    for (; c != EOF && !detail::is_line_end(static_cast<char>(c)); c = stream_->get()) ++position;
    return std::min(end_, position + (c == '\r' && stream_->peek() == '\n'));
  }

  [[noreturn]] void refuse_size() const { detail::fail(name_, " has 2 GiB or more, which needs a 64-bit build"); }

  [[noreturn]] void refuse_unreadable() const {
    detail::fail("cannot read ", name_, ": ", std::generic_category().message(errno));
  }

  [[noreturn]] void refuse_long_line(std::string_view text) const {
    detail::fail(name_, " line ", line_,
                 detail::whole_lines(text).empty() ? " is longer than" : " opens a quote that is not closed within",
                 " the limit of ", limits::line_bytes >> 20, " MiB");
  }

  std::string name_;
  std::unique_ptr<std::istream> owned_;
  std::istream* stream_;
  std::function<void(double)> progress_;
  std::string pending_;  // read from the stream, but not yet handed out
  Index begin_ = 0;
  Index position_ = 0;
  Index end_ = unknown;
  Index line_ = 1;
  bool has_read_ = false;
  bool at_end_ = false;
};

}  // namespace hyperplane
