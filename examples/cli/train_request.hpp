// The options of `hyperplane train`.
#pragma once

#include <hyperplane/data/write_file.hpp>
#include <hyperplane/pipeline/training_options.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "number_option.hpp"

namespace cli {

struct TrainRequest {
  DataOptions data;
  hp::TrainingOptions options;
  std::string model_path;
  std::string report_path;
  bool json = false;
  bool stream = false;
  std::string checkpoint;

  void add_to(CLI::App& command) {
    data.add_to(command, "A table, a LIBSVM file or a .npy matrix");
    data.add_labels_to(command);
    command.add_option("-o,--output", model_path, "Where to save the model")->type_name("MODEL");
    add_result_options(command, report_path, json);
    add_column_options(command);
    add_model_options(command);
    add_scoring_options(command);
    add_stream_options(command);
  }

  /// Empty if there is none.
  std::string checkpoint_path() const {
    const bool beside_model = stream && checkpoint.empty() && !model_path.empty() && !hp::detail::is_stream(model_path);
    return beside_model ? model_path + ".checkpoint" : checkpoint;
  }

  /// The options as parsed, with those that several parts share.
  hp::TrainingOptions settled() const {
    hp::TrainingOptions all = options;
    all.format = data.format;
    all.fit.threads = data.threads;
    all.keep_features = !report_path.empty();
    if (auto* sgd = std::get_if<hp::Sgd>(&all.fit.solver)) sgd->seed = all.split.seed;
    all.fit.progress = [&line = StatusLine::instance()](const hp::Progress& progress) {
      line.show(hp::detail::concat("fitting: pass ", progress.passes, ", objective ", progress.objective),
                hp::detail::to_double(progress.member) / hp::detail::to_double(progress.members));
      return true;
    };
    return all;
  }

 private:
  void add_column_options(CLI::App& command) {
    const std::string group = "Columns, by name or by position from 1";
    hp::ColumnOptions& columns = options.columns;
    const auto add_list = [&](const std::string& name, hp::Names& names, const std::string& help) {
      command.add_option(name, names, help + "; repeatable")
          ->allow_extra_args(false)
          ->type_name("COLUMN")
          ->group(group);
    };
    command.add_option("--label", columns.label, "The column with the classes")->type_name("COLUMN")->group(group);
    command.add_option("--weight", columns.weight, "The column that says how often each row counts")
        ->type_name("COLUMN")
        ->group(group);
    command.add_option("--multi-label", columns.multi_label, "A row has any number of labels, with this between them")
        ->type_name("SEPARATOR")
        ->check([](const std::string& given) { return given.empty() ? "needs a separator, such as '|'" : ""; })
        ->group(group);
    add_list("--drop", columns.drop, "Leave a column out");
    add_list("--keep", columns.keep, "Keep a column as it is, although it looks constant or like ids or codes");
    add_list("--categorical", columns.categorical, "Read a column's values as categories");
    add_list("--text", columns.text, "Use a column's words, word pairs and character trigrams");
    command.add_flag("--curves", columns.curves, "Learn a curve for each column of numbers or dates")->group(group);
    add_list("--rising", columns.rising, "As --curves, and this column's curve never falls");
    add_list("--falling", columns.falling, "As --curves, and this column's curve never rises");
    command
        .add_flag_callback(
            "--no-standardize", [this] { options.standardize = false; }, "Leave numbers unscaled")
        ->group(group);
  }

  CLI::Option* add_penalty(CLI::App& command, const std::string& name, hp::AutoPenalty penalty,
                           const std::string& help) {
    const auto set = [this, name, penalty](const std::string& given) {
      if (CLI::detail::to_lower(given) == "auto") {
        if (options.auto_penalty != hp::AutoPenalty::none) {
          throw CLI::ValidationError("only one of --l2 and --l1 can be auto");
        }
        options.auto_penalty = penalty;
        return;
      }
      const double value = number_for(
          name, given, [](double x) { return x >= 0; }, "auto or a number of at least 0");
      (penalty == hp::AutoPenalty::l1 ? options.fit.l1 : options.fit.l2.emplace()) = value;
    };
    return command.add_option_function<std::string>(name, set, help)->type_name("X|auto");
  }

  CLI::Option* add_threshold(CLI::App& command) {
    const auto set = [this](const std::string& given) {
      const std::string lower = CLI::detail::to_lower(given);
      const auto share = [&] {
        const auto is_share = [](double x) { return x > 0 && x <= 1; };
        return number_for("--threshold", given.substr(given.find('=') + 1), is_share,
                          "a precision or a recall above 0, up to 1");
      };
      if (lower == "f1") {
        options.threshold_for = hp::BestF1{};
      } else if (lower.starts_with("precision=")) {
        options.threshold_for = hp::PrecisionAtLeast{share()};
      } else if (lower.starts_with("recall=")) {
        options.threshold_for = hp::RecallAtLeast{share()};
      } else {
        options.threshold =
            number_for("--threshold", given, is_threshold, "a number between 0 and 1, f1, precision=X or recall=X");
      }
    };
    return command
        .add_option_function<std::string>(
            "--threshold", set,
            "Predict the positive class above this probability (default: 0.5), or choose it for a goal")
        ->type_name("P|f1|precision=X|recall=X");
  }

  void add_model_options(CLI::App& command) {
    using hp::Rule;
    const std::vector<std::pair<std::string, Rule>> rules{{"logistic", Rule::logistic},
                                                          {"softmax", Rule::softmax},
                                                          {"ovo", Rule::one_vs_one},
                                                          {"ovr", Rule::one_vs_rest}};
    const std::vector<std::pair<std::string, hp::Solver>> solvers{
        {"exact", hp::Exact{}}, {"sgd", hp::Sgd{}}, {"gd", hp::GradientDescent{}}};
    const std::vector<std::pair<std::string, hp::Loss>> losses{
        {"log", hp::Loss::log}, {"squared-hinge", hp::Loss::squared_hinge}, {"hinge", hp::Loss::hinge}};
    for (CLI::Option* option : {
             add_choice(command, "--model", options.rule, rules, "Default: logistic for two classes, softmax for more"),
             add_choice(command, "--loss", options.fit.loss, losses,
                        "Default: log; a hinge gives a support vector machine"),
             add_choice(command, "--solver", options.fit.solver, solvers, "Default: exact, which ends at the optimum"),
             add_penalty(command, "--l2", hp::AutoPenalty::l2,
                         "1/C (default: 1, 0 with --l1, auto for .npy, --text and --curves); 0 gives standard errors"),
             add_penalty(command, "--l1", hp::AutoPenalty::l1, "Sets weights to zero; auto cross-validates a penalty"),
             command.add_flag_callback(
                 "--balanced", [this] { options.fit.class_weights = hp::Balanced{}; },
                 "Give all classes the same total weight"),
             command
                 .add_option("--positive", options.positive, "Of two classes, the one to detect (default: the later)")
                 ->type_name("CLASS"),
             add_threshold(command),
             command.add_flag("--calibrate", options.calibrate,
                              "Give true probabilities, also after --balanced and for an SVM"),
             command.add_flag_callback(
                 "--no-intercept", [this] { options.fit.intercept = false; }, "Fit no intercept"),
         }) {
      option->group("Model");
    }
  }

  void add_stream_options(CLI::App& command) {
    const std::string group = "Larger than memory";
    command.add_flag("--stream", stream, "Learn by SGD, holding only a few megabytes of rows")
        ->group(group)
        ->excludes("--cv");
    command
        .add_option("--checkpoint", checkpoint, "Where to keep progress, to resume from (default: MODEL.checkpoint)")
        ->type_name("FILE")
        ->group(group)
        ->needs("--stream");
  }

  void add_scoring_options(CLI::App& command) {
    const auto is_fraction = [](double f) { return f >= 0 && f < 1; };
    const auto is_fold_count = [](double k) { return hp::detail::is_whole(k) && k >= 2 && k <= 1000; };
    const auto is_seed = [](double n) { return hp::detail::is_whole(n) && n >= 0 && n < 0x1p53; };
    for (CLI::Option* option : {
             add_number(command, "--test-fraction", options.split.test_fraction, is_fraction,
                        "a number from 0 to below 1",
                        "The share to hold out (default: 0.2); 0 scores the training rows")
                 ->type_name("F"),
             add_number(command, "--cv", options.folds, is_fold_count, "a whole number from 2 to 1000",
                        "Score by K-fold cross-validation instead")
                 ->type_name("K"),
             add_number(command, "--seed", options.split.seed, is_seed, "a whole number of at least 0",
                        "Seeds the split, the folds and SGD (default: 0)")
                 ->type_name("N"),
             command
                 .add_flag_callback(
                     "--no-shuffle", [this] { options.split.shuffle = false; }, "Hold out the last rows")
                 ->excludes("--cv"),
             command
                 .add_option_function<std::string>(
                     "--group", [this](const std::string& given) { options.group = given == "none" ? "" : given; },
                     "Hold out the rows with one value together (default: an id that repeats)")
                 ->type_name("COLUMN|none"),
         }) {
      option->group("Scoring");
    }
  }
};

}  // namespace cli
