// The hyperplane program. The exit status is 0 on success, 1 for bad data or a failed fit, and 2 for bad usage.
#include <new>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>

#include <clocale>
#endif

#include "commands.hpp"
#include "console.hpp"
#include "output.hpp"

namespace {

int run(int argc, char** argv) {
  CLI::App program("Trains linear classifiers on tables, LIBSVM files and NumPy matrices, and applies them.",
                   "hyperplane");
  program.set_version_flag("--version", "hyperplane " HYPERPLANE_VERSION);
  program.footer(
      "Example:\n"
      "  hyperplane train iris.csv -o iris.json\n"
      "  hyperplane predict iris.json new-flowers.csv --proba");
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(32);
  cli::add_train(program);
  cli::add_predict(program);
  cli::add_evaluate(program);
  cli::add_inspect(program);
  cli::add_export(program);
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    program.exit(request, text);
    cli::print(text.str());
    return 0;
  } catch (const CLI::ParseError& error) {
    const auto commands = program.get_subcommands();
    cli::tell("error", std::string(error.what()) + "; see hyperplane " +
                           (commands.empty() ? "" : commands[0]->get_name() + ' ') + "--help");
    return 2;
  }
  if (!program.get_subcommands().empty()) return 0;
  std::fputs(program.help().c_str(), stderr);
  return 2;
}

int run_and_report(int argc, char** argv) {
  cli::remove_drafts_on_exit();
  try {
    const int status = run(argc, argv);
    cli::finish_printing();
    return status;
  } catch (const std::bad_alloc&) {
    cli::tell("error", "out of memory; use fewer rows, columns or classes, or train with --stream");
  } catch (const std::exception& error) {
    cli::tell("error", error.what());
  }
  return 1;
}

}  // namespace

#ifdef _WIN32

/// Arguments become UTF-8, like the text in files, and pipes carry bytes as they are.
int wmain(int argc, wchar_t** wide) {
  std::setlocale(LC_CTYPE, ".UTF8");
  ::_setmode(0, _O_BINARY);
  ::_setmode(1, _O_BINARY);
  std::vector<std::u8string> words;
  for (int i = 0; i < argc; ++i) words.push_back(std::filesystem::path(wide[i]).u8string());
  std::vector<char*> argv;
  for (std::u8string& word : words) argv.push_back(reinterpret_cast<char*>(word.data()));
  return run_and_report(argc, argv.data());
}

#else

int main(int argc, char** argv) { return run_and_report(argc, argv); }

#endif
