// The data file of a command, and the options on how to read it.
#pragma once

#include <map>

#include <CLI/CLI.hpp>

#include <hyperplane/data/detail/layout/layout_detection.hpp>
#include <hyperplane/data/label_list.hpp>
#include <hyperplane/data/npy.hpp>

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
  std::string labels_path;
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

  void add_labels_to(CLI::App& command) {
    command.add_option("--labels", labels_path, "The labels of a .npy matrix, as .npy or one per line")
        ->type_name("FILE")
        ->group("Reading");
  }

  bool is_matrix() const { return path != "-" && hp::is_npy(path); }

  /// Refuses labels that the data does not need, and the lack of those that it does.
  void check_labels() const {
    if (is_matrix() && labels_path.empty()) {
      throw CLI::ValidationError(path + " is a matrix, which has no label column; give its labels with --labels FILE");
    }
    if (!is_matrix() && !labels_path.empty()) {
      throw CLI::ValidationError(
          "--labels is for a matrix in a plain .npy file, not .npz or .gz; a table or a LIBSVM file holds its own "
          "labels");
    }
  }

  hp::NpyMatrix matrix() const {
    if (!encoding.empty() && (labels_path.empty() || hp::is_npy(labels_path))) {
      throw CLI::ValidationError("a .npy file is not read as text; leave out --encoding");
    }
    return hp::load_npy(path);
  }

  hp::LabelList labels() const {
    return hp::is_npy(labels_path) ? hp::load_labels(labels_path)
                                   : hp::read_label_lines(open_input(labels_path, encoding));
  }

  hp::TextFile open() const {
    hp::TextFile file = open_input(path, encoding);
    file.on_progress([&line = StatusLine::instance()](double fraction) { line.show("reading", fraction); });
    return file;
  }
};

}  // namespace cli
