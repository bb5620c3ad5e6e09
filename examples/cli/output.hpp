// The files that commands write. Whatever ends the program, earlier files stay whole and no draft is left behind.
#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <vector>

#include <CLI/CLI.hpp>

#include <hyperplane/data/write_file.hpp>

namespace cli {

inline std::atomic<const char*> draft_path = nullptr;

inline void remove_draft() {
  if (const char* path = draft_path.exchange(nullptr)) ::unlink(path);
}

inline void remove_drafts_on_exit() {
  const auto end = [](int signal) {
    remove_draft();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, and is reported
  std::atexit(remove_draft);
}

/// An `OutputFile` whose draft a signal removes. Only one may exist at a time.
class Output : public hyperplane::OutputFile {
 public:
  explicit Output(const std::string& path) : OutputFile(path), draft_(draft().string()) { draft_path = draft_.c_str(); }
  ~Output() { draft_path = nullptr; }

  static void save(const std::string& path, std::string_view bytes) {
    Output file(path);
    file.write(bytes);
    file.commit();
  }

 private:
  std::string draft_;
};

/// Refuses, before any work is done, an output that cannot be written or would replace another file of the command.
inline void check_output(const std::string& path, const std::vector<std::string>& other_files) {
  namespace fs = std::filesystem;
  std::error_code absent;
  if (path.empty() || fs::is_other(path, absent)) return;
  if (path == "-") throw CLI::ValidationError("this output must be a file, not -");
  for (const std::string& other : other_files) {
    if (fs::equivalent(path, other, absent) || path == other) {
      throw CLI::ValidationError(path + " is given twice, and would be overwritten; name another output file");
    }
  }
  const Output trial(path);
}

}  // namespace cli
