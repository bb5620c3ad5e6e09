// The data file of a command, and the options on how to read it.
#pragma once

#include <map>

#include <CLI/CLI.hpp>

#include <hyperplane/data/detail/layout/layout_detection.hpp>

#include "console.hpp"
#include "input.hpp"

namespace cli {

/// An option that takes one of a few names, in any case.
template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto choose = [&target, name, names, choices](const std::string& given) {
    const auto is_given = [&](const auto& choice) { return choice.first == CLI::detail::to_lower(given); };
    const auto chosen = std::find_if(choices.begin(), choices.end(), is_given);
    if (chosen == choices.end()) throw CLI::ValidationError(name, "takes " + names + ", not " + given);
    target = chosen->second;
  };
  return command.add_option_function<std::string>(name, choose, help)->type_name(names);
}

struct DataOptions {
  std::string path;
  std::string encoding;
  hp::TableFormat format;
  int threads = 0;

  void add_to(CLI::App& command, const std::string& help) {
    const std::string group = "Reading";
    command.add_option("DATA", path, help + "; may be .gz, and - is standard input")->required()->type_name("");
    const auto set_separator = [this](const std::string& given) {
      const std::map<std::string, char> named{{"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}};
      if (given.size() != 1 && !named.contains(given)) {
        throw CLI::ValidationError("--separator", "takes one character, tab or space");
      }
      format.separator = given.size() == 1 ? given[0] : named.at(given);
    };
    command
        .add_option_function<std::string>("--separator", set_separator,
                                          "A character, tab or space (default: told from the file)")
        ->type_name("C")
        ->group(group);
    add_choice<char>(command, "--decimal", format.decimal, {{".", '.'}, {",", ','}},
                     "The decimal mark (default: told from the file)")
        ->group(group);
    command
        .add_flag_callback(
            "--header", [this] { format.header = true; }, "The first row names the columns")
        ->group(group);
    command
        .add_flag_callback(
            "--no-header", [this] { format.header = false; }, "The first row is data")
        ->group(group)
        ->excludes("--header");
    command.add_option("--missing", format.missing, "Another mark for a missing value, such as -999; repeatable")
        ->allow_extra_args(false)
        ->type_name("TEXT")
        ->group(group);
    command.add_option("--date-format", format.date_format, "The order of day, month and year, such as %d/%m/%Y")
        ->type_name("FORMAT")
        ->group(group);
    const auto set_encoding = [this](const std::string& given) {
      if (!is_known_encoding(given)) {
        throw CLI::ValidationError("--encoding", given + " is not among those of iconv -l");
      }
      encoding = given;
    };
    command
        .add_option_function<std::string>("--encoding", set_encoding, "Such as windows-1252 or utf-16 (default: utf-8)")
        ->type_name("NAME")
        ->group(group);
    command.add_option("--threads", threads, "How many threads to use (default: all)")
        ->check(CLI::Range(0, 4096).description(""))
        ->type_name("N");
  }

  hp::TextFile open() const {
    hp::TextFile file = open_input(path, encoding);
    file.on_progress([&line = StatusLine::instance()](double fraction) { line.show("reading", fraction); });
    return file;
  }
};

}  // namespace cli
