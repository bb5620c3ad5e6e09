// The files that commands write. Whatever ends the program, earlier files stay whole and no draft is left behind.
#pragma once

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
#ifdef _WIN32
  const auto endings = {SIGINT, SIGTERM};
#else
  const auto endings = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::signal(SIGXFSZ, SIG_IGN);  // so that the write fails, and is reported
#endif
  for (const int signal : endings) {
    if (std::signal(signal, end) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::atexit(remove_draft);
}

/// An `OutputFile` whose draft a signal removes. Only one may exist at a time.
class Output : public hyperplane::OutputFile {
 public:
  explicit Output(const std::filesystem::path& path) : OutputFile(path), draft_(draft().string()) {
    draft_path = draft_.c_str();
  }
  ~Output() { draft_path = nullptr; }

  static void save(const std::filesystem::path& path, std::string_view bytes) {
    Output file(path);
    file.write(bytes);
    file.commit();
  }

 private:
  std::string draft_;
};

/// Whether two paths lead to one file, which need not exist yet.
inline bool is_same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code absent;
  if (equivalent(first, second, absent)) return true;
  const auto a = hyperplane::detail::without_links(first);
  const auto b = hyperplane::detail::without_links(second);
  return a.filename() == b.filename() && equivalent(a.parent_path() / ".", b.parent_path() / ".", absent);
}

/// Refuses, before any work is done, an output that cannot be written or would replace another file of the command.
inline void check_output(const std::string& path, const std::vector<std::string>& other_files) {
  std::error_code absent;
  if (path.empty() || std::filesystem::is_other(path, absent)) return;
  if (path == "-") throw CLI::ValidationError("this output must be a file, not -");
  for (const std::string& other : other_files) {
    if (is_same_file(path, other)) {
      throw CLI::ValidationError(path + " is given twice, and would be overwritten; name another output file");
    }
  }
  const Output trial(path);
}

}  // namespace cli
