// Predictions as lines of CSV.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/pipeline/explain.hpp>
#include <hyperplane/pipeline/predict_options.hpp>

namespace hyperplane::detail {

/// Text that a spreadsheet would run as a formula gets an apostrophe, which marks it as text.
inline std::string csv_field(std::string_view text) {
  const std::string_view content = trimmed(text);
  const bool formula = content.find_first_of("=+-@") == 0 && !plain_number(content) && !plain_number(content, ',');
  std::string field = formula ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of(",;\t\"\r\n") != std::string::npos ? '"' + field + '"' : field;
}

/// What only a table's rows bring.
struct RowCells {
  Names ids{};  ///< Row by row.
  Explainer::CellText text{};
};

/// The output is made of parts, each of which names its columns and fills them.
class PredictionFormat {
 public:
  /// Refuses the options that the model cannot serve. `id_names` are the headings of the copied columns.
  PredictionFormat(const Pipeline& pipeline, const PredictOptions& options, Names id_names = {})
      : pipeline_(pipeline), model_(pipeline.model()), headings_(std::move(id_names)) {
    for (const std::string& name : pipeline.class_names()) class_fields_.push_back(csv_field(name));
    if (!headings_.empty()) add_ids(headings_.size());
    add_prediction(options.unsure);
    if (options.top) add_top(*options.top);
    if (options.probabilities) add_probabilities();
    if (options.scores) add_scores();
    if (options.explain) add_explanation(*options.explain);
  }

  PredictionFormat(const PredictionFormat&) = delete;
  PredictionFormat& operator=(const PredictionFormat&) = delete;

  std::string header() const {
    std::string line;
    for (const std::string& heading : distinct_names(headings_)) line += csv_field(heading) + ',';
    line.back() = '\n';
    return line;
  }

  std::string lines(const FeatureMatrix& x, const RowCells& cells = {}) const {
    std::vector<RowWriter> writers;
    writers.reserve(parts_.size());
    for (const Part& part : parts_) writers.push_back(part(x, cells));
    std::string text;
    const Index rows = std::visit([](const auto& matrix) { return Index{matrix.rows()}; }, x);
    for (Index row = 0; row < rows; ++row) {
      const std::size_t start = text.size();
      for (const RowWriter& write : writers) write(row, text);
      if (text.size() == start + 1) text.insert(start, "\"\"");  // readers would skip a blank line
      text.back() = '\n';
    }
    return text;
  }

  /// What a reader of the output should know.
  Names notes;

 private:
  /// Appends a row's fields, each with a comma after it.
  using RowWriter = std::function<void(Index row, std::string& text)>;
  using Part = std::function<RowWriter(const FeatureMatrix&, const RowCells&)>;

  static void put(std::string& text, const std::string& field) { (text += field) += ','; }

  static void put(std::string& text, double number) {
    append_number(text, number);
    text += ',';
  }

  static RowWriter writer_of(Matrix<double> values) {
    return [values = std::move(values)](Index row, std::string& text) {
      for (Index k = 0; k < values.cols(); ++k) put(text, values(row, k));
    };
  }

  void require_probabilities(const char* option) const {
    if (model_.has_probabilities()) return;
    fail(option, " needs probabilities, and a support vector machine has none; train it with ",
         pipeline_.is_multi_label() ? "the log `.loss`" : "`.calibrate`", ", or ask for `.scores` or `.top`");
  }

  void add_ids(std::size_t count) {
    parts_.emplace_back([count](const FeatureMatrix& /*x*/, const RowCells& cells) {
      return [count, &cells](Index row, std::string& text) {
        for (std::size_t i = 0; i < count; ++i) put(text, csv_field(cells.ids[to_size(row) * count + i]));
      };
    });
  }

  void add_prediction(std::optional<double> unsure) {
    if (unsure) {
      if (!is_finite(*unsure) || *unsure < 0 || *unsure > 1) {
        fail("`.unsure` is ", *unsure, "; give a probability from 0 to 1");
      }
      if (model_.rule() == Rule::multi_label) {
        fail("`.unsure` needs one class for each row; a multi-label model leaves out labels by its `.threshold`");
      }
      require_probabilities("`.unsure`");
    }
    headings_.emplace_back("prediction");
    if (pipeline_.is_multi_label()) return add_label_sets();
    parts_.emplace_back([this, unsure](const FeatureMatrix& x, const RowCells& /*cells*/) {
      return [this, unsure, classes = pipeline_.classify(x, 1),
              probabilities = unsure ? pipeline_.probabilities(x, 1) : Matrix<double>()](Index row, std::string& text) {
        if (!unsure || probabilities(row, classes[row]) >= *unsure) text += class_fields_[to_size(classes[row])];
        text += ',';
      };
    });
  }

  void add_label_sets() {
    parts_.emplace_back([this](const FeatureMatrix& x, const RowCells& /*cells*/) {
      return [this, sets = pipeline_.label_sets(x, 1)](Index row, std::string& text) {
        put(text, csv_field(pipeline_.listed_labels(sets, row)));
      };
    });
  }

  void add_top(Index wanted) {
    if (wanted < 1) fail("`.top` is ", wanted, "; ask for at least one class");
    const Index count = std::min(wanted, std::ssize(class_fields_));
    for (Index place = 1; place <= count; ++place) {
      append(headings_,
             {concat("class_", place), concat(model_.has_probabilities() ? "probability_" : "score_", place)});
    }
    parts_.emplace_back([this, count](const FeatureMatrix& x, const RowCells& /*cells*/) {
      const auto best = [&](const auto& rows) { return model_.top_k(rows, count, 1); };
      return [this, top = std::visit(best, x)](Index row, std::string& text) {
        for (Index place = 0; place < top.labels.cols(); ++place) {
          put(text, class_fields_[to_size(pipeline_.class_index(top.labels(row, place)))]);
          put(text, top.values(row, place));
        }
      };
    });
  }

  void add_probabilities() {
    require_probabilities("`.probabilities`");
    append(headings_, pipeline_.class_names());
    parts_.emplace_back(
        [this](const FeatureMatrix& x, const RowCells& /*cells*/) { return writer_of(pipeline_.probabilities(x, 1)); });
  }

  void add_scores() {
    for (const std::string& name : pipeline_.class_names()) headings_.push_back("score of " + name);
    parts_.emplace_back([this](const FeatureMatrix& x, const RowCells& /*cells*/) {
      return writer_of(std::visit([&](const auto& rows) { return model_.class_scores(rows, 1); }, x));
    });
  }

  void add_explanation(Index wanted) {
    const Index count = explainer_.emplace(pipeline_, wanted).most_reasons();
    const Names& classes = pipeline_.class_names();
    const bool names_rival = classes.size() > 2;
    notes.push_back(concat("the score and the effects speak for ",
                           names_rival ? "the predicted class against the runner-up"
                                       : concat(in_quotes(classes[1]), " against ", in_quotes(classes[0])),
                           pipeline_.encoding() ? "" : ", and the typical row is all zeros"));
    if (names_rival) headings_.emplace_back("runner_up");
    append(headings_, {"score", "typical_score"});
    for (Index place = 1; place <= count; ++place) {
      append(headings_, {concat("reason_", place), concat("value_", place), concat("effect_", place)});
    }
    headings_.emplace_back("other_effects");
    parts_.emplace_back([this, count, names_rival](const FeatureMatrix& x, const RowCells& cells) {
      return [count, names_rival, all = explainer_->explain(x, cells.text)](Index row, std::string& text) {
        const Explanation& why = all[to_size(row)];
        if (names_rival) put(text, csv_field(why.against));
        put(text, why.score);
        put(text, why.typical_score);
        for (const Reason& reason : why.reasons) {
          put(text, csv_field(reason.column));
          put(text, csv_field(reason.value));
          put(text, reason.effect);
        }
        text.append(3 * (to_size(count) - why.reasons.size()), ',');
        put(text, why.other_effects);
      };
    });
  }

  const Pipeline& pipeline_;
  const Model<double>& model_;
  Names headings_;
  Names class_fields_;
  std::optional<Explainer> explainer_;
  std::vector<Part> parts_;
};

}  // namespace hyperplane::detail
