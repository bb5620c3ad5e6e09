// Results go to standard output; notes, warnings and progress to standard error.
#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>

#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/data/remarks.hpp>

#include "flags.hpp"

namespace hp = hyperplane;

namespace cli {

/// One line at the foot of a terminal. It appears only once the program has run long enough to need it.
class StatusLine {
 public:
  static StatusLine& instance() {
    static StatusLine line;
    return line;
  }

  /// A `fraction` of 0 is unknown, and shows as a mark that moves.
  void show(const std::string& activity, double fraction) {
    constexpr std::size_t width = 24;
    const std::lock_guard lock(mutex_);
    if (!terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    std::string bar(static_cast<std::size_t>(fraction * width), '#');
    bar.resize(width, '-');
    if (fraction == 0) bar[frames_ % width] = '#';
    std::fprintf(stderr, "\r[%s] %s\033[K", bar.c_str(), activity.c_str());
    ++frames_;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(frames_, 0) > 0) std::fputs("\r\033[K", stderr);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  bool terminal_ = ::isatty(2) != 0;
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  std::size_t frames_ = 0;
};

inline void check_printed(bool succeeded) {
  if (!succeeded) hp::detail::fail("cannot write the output: ", std::generic_category().message(errno));
}

/// Lines that cannot steer a terminal.
inline std::string printable_lines(std::string_view text) {
  std::string shown;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    (shown += hp::detail::printable(text.substr(0, end))) += '\n';
  }
  return shown + hp::detail::printable(text);
}

/// A file or a pipe gets the text as it is.
inline void print(std::string_view text) {
  static const bool terminal = ::isatty(1) != 0;
  const std::string shown = terminal ? printable_lines(text) : "";
  if (terminal) text = shown;
  StatusLine::instance().clear();
  check_printed(std::fwrite(text.data(), 1, text.size(), stdout) == text.size());
}

inline void finish_printing() {
  StatusLine::instance().clear();
  check_printed(std::fflush(stdout) == 0);
}

inline void tell(const char* kind, std::string_view sentence) {
  StatusLine::instance().clear();
  std::fprintf(stderr, "%s: %s\n", kind, hp::detail::printable(with_flags(std::string(sentence))).c_str());
}

inline void tell(const hp::Remarks& remarks) {
  for (const std::string& note : remarks.notes) tell("note", note);
  for (const std::string& warning : remarks.warnings) tell("warning", warning);
}

}  // namespace cli
