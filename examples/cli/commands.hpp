// Each command adds itself to the program, with its options and what it does. Options that several share are here too.
#pragma once

#include <CLI/CLI.hpp>

namespace cli {

void add_train(CLI::App& program);
void add_predict(CLI::App& program);
void add_evaluate(CLI::App& program);
void add_inspect(CLI::App& program);
void add_export(CLI::App& program);

inline void add_model_path(CLI::App& command, std::string& path) {
  command.add_option("MODEL", path, "A model file from train")->required()->type_name("");
}

inline void add_json_flag(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

inline void add_result_options(CLI::App& command, std::string& report_path, bool& json) {
  command.add_option("--report", report_path, "Write a page with the scores and figures")->type_name("FILE.html");
  add_json_flag(command, json);
}

}  // namespace cli
