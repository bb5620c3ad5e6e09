// LIBLINEAR's model files, both ways. They hold a line of weights for each feature, and the bias's line last.
#pragma once

#include <algorithm>
#include <array>
#include <iomanip>
#include <istream>
#include <numeric>
#include <string>
#include <vector>

#include <hyperplane/data/remarks.hpp>
#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane {

struct LiblinearExport {
  std::string text;
  /// How data must be written for `liblinear-predict`, where that differs from the training file.
  Names warnings;
};

namespace detail {

struct LiblinearSolver {
  std::string_view name;
  Loss loss;
};

/// Those that classify. An export takes the first with its loss.
inline constexpr std::array<LiblinearSolver, 8> liblinear_solvers{{{"L2R_LR", Loss::log},
                                                                   {"L2R_L2LOSS_SVC_DUAL", Loss::squared_hinge},
                                                                   {"L2R_L2LOSS_SVC", Loss::squared_hinge},
                                                                   {"L2R_L1LOSS_SVC_DUAL", Loss::hinge},
                                                                   {"MCSVM_CS", Loss::hinge},
                                                                   {"L1R_L2LOSS_SVC", Loss::squared_hinge},
                                                                   {"L1R_LR", Loss::log},
                                                                   {"L2R_LR_DUAL", Loss::log}}};

inline bool is_int(std::optional<double> number) { return number && is_whole(*number) && std::abs(*number) < 0x1p31; }

/// The classes' own numbers, if they all are distinct whole ones, and else their positions.
inline Names liblinear_labels(const Names& classes, Names& warnings) {
  Names labels;
  for (const std::string& name : classes) {
    if (const auto number = plain_number(name); is_int(number)) labels.push_back(number_text(*number));
  }
  if (Dictionary(labels).size() == std::ssize(classes)) return labels;
  labels.clear();
  while (labels.size() < classes.size()) labels.push_back(std::to_string(labels.size()));
  warnings.push_back("LIBLINEAR's labels are whole numbers, so the classes are numbered from 0: " + listed(classes));
  return labels;
}

/// The model's features that LIBLINEAR's indices stand for.
inline RowNumbers liblinear_features(const Pipeline& pipeline, Names& warnings) {
  if (!pipeline.encoding()) {
    if (pipeline.indexing().base == 0) {
      warnings.emplace_back("LIBLINEAR counts features from 1, so add 1 to each index of the data");
    }
    return all_rows(pipeline.model().features());
  }
  RowNumbers features;
  Names names;
  Index feature = 0;
  for (const EncodedColumn& column : pipeline.encoding()->columns) {
    if (!column.number()) {
      fail("a LIBLINEAR model takes only numbers, but the column ", in_quotes(column.name),
           " holds text; `.drop` it, or export to c or onnx");
    }
    if (column.number()->curve) {
      fail("a LIBLINEAR model has only straight lines, but the column ", in_quotes(column.name),
           " has a curve; train without `.curves`, or export to c or onnx");
    }
    features.push_back(feature);
    names.push_back(std::holds_alternative<DateColumn>(column.how) ? column.name + " (days since 1970)" : column.name);
    feature += column.features();
  }
  warnings.push_back(
      "LIBLINEAR's features, from 1, are these columns in their own units, with none missing and none beyond the "
      "limits that the model file gives: " +
      listed(names));
  return features;
}

inline void check_liblinear_rule(const Model<double>& model) {
  if (model.rule() == Rule::multi_label) fail("a LIBLINEAR model gives each row one label; export to c or onnx");
  if (model.rule() != Rule::one_vs_rest && model.classes().size() > 2) {
    fail(
        "for more than two classes, LIBLINEAR has neither softmax probabilities nor votes; train with `.rule = "
        "Rule::one_vs_rest`");
  }
  if (model.threshold() != 0.5) fail("a LIBLINEAR model cannot hold a threshold; train without `.threshold`");
  if (model.rule() != Rule::one_vs_rest || model.classes().size() > 2 || !model.has_probabilities()) return;
  const auto& weights = model.weights();
  const double size = weights.cwiseAbs().sum() + model.intercepts().cwiseAbs().sum();
  if (weights.colwise().sum().cwiseAbs().sum() + std::abs(model.intercepts().sum()) > 1e-3 * size) {
    fail(
        "LIBLINEAR has one hyperplane for two classes, but these two are not opposites; train with `.rule = "
        "Rule::logistic`");
  }
}

class LiblinearReader {
 public:
  LiblinearReader(std::istream& text, const std::string& name) : text_(text), name_(name) {}

  Pipeline read() && {
    read_header();
    // Crammer and Singer's solver writes two hyperplanes for two classes, of which predictions use only the first.
    const Index planes =
        solver_->name == "MCSVM_CS" ? std::ssize(labels_) : hyperplane_count(rule(), std::ssize(labels_));
    check_model_size(planes, features_);
    std::vector<double> values;  // grows with the file, whatever the header claims
    while (std::ssize(values) < planes * (features_ + (bias_ >= 0))) values.push_back(number("a weight"));
    if (text_.eof()) refuse("its last line is cut short");
    if (text_ >> std::setw(2) >> word_) refuse("it has more weights than its header says");
    return to_model(
        row_major<const double>(values.data(), features_ + 1, planes).middle_cols(0, labels_.size() == 2 ? 1 : planes));
  }

 private:
  Rule rule() const { return labels_.size() == 2 ? Rule::logistic : Rule::one_vs_rest; }

  [[noreturn]] void refuse(const std::string& fault) const { fail(name_, " is a damaged LIBLINEAR model: ", fault); }

  const std::string& word(const char* wanted) {
    constexpr int longest = 400;
    if (!(text_ >> std::setw(longest) >> word_)) refuse(concat("it ends where ", wanted, " should be"));
    return word_;
  }

  double number(const char* wanted) {
    const auto value = plain_number(word(wanted));
    if (!value) refuse(concat("it has ", in_quotes(word_), " where ", wanted, " should be"));
    return *value;
  }

  int integer(const char* wanted) {
    const double value = number(wanted);
    if (!is_int(value)) refuse(concat(wanted, " is ", in_quotes(word_), ", which is not an int"));
    return static_cast<int>(value);
  }

  void read_header() {
    int classes = 0;
    if (word("solver_type") != "solver_type") fail(name_, " is not a model file: it starts with ", in_quotes(word_));
    word("the solver");
    solver_ = std::find_if(liblinear_solvers.begin(), liblinear_solvers.end(),
                           [&](const LiblinearSolver& known) { return known.name == word_; });
    if (solver_ == liblinear_solvers.end()) {
      fail(name_, " is a LIBLINEAR model of type ", in_quotes(word_),
           ", which is no classifier; train it with -s 0 to -s 7");
    }
    for (std::string key; (key = word("the line w")) != "w";) {
      if (key == "nr_class") {
        classes = integer("nr_class");
        if (classes > limits::classes) refuse(concat("nr_class is above the limit of ", limits::classes));
      } else if (key == "label") {
        while (std::ssize(labels_) < classes) labels_.push_back(integer("a label"));
      } else if (key == "nr_feature") {
        features_ = integer("nr_feature");
      } else if (key == "bias") {
        bias_ = number("the bias");
      } else {
        refuse("it has the unknown key " + in_quotes(key));
      }
    }
    if (labels_.size() < 2 || features_ < 1) refuse("it needs two labels and a feature");
  }

  /// LIBLINEAR lists labels as it met them, and a positive two-class score means the first.
  Model<double> to_model(Strided<const double> lines) const {
    RowNumbers order = all_rows(std::ssize(labels_));
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return labels_[to_size(a)] < labels_[to_size(b)]; });
    Labels classes(std::ssize(order));
    std::transform(order.begin(), order.end(), classes.begin(), [&](Index k) { return labels_[to_size(k)]; });
    if (std::adjacent_find(classes.begin(), classes.end()) != classes.end()) refuse("it has a label twice");
    const bool single = lines.cols == 1;
    const double sign = single && labels_[0] < labels_[1] ? -1 : 1;
    Matrix<double> weights(lines.cols, features_);
    Vector<double> intercepts(lines.cols);
    for (Index plane = 0; plane < lines.cols; ++plane) {
      const Index source = single ? 0 : order[to_size(plane)];
      for (Index feature = 0; feature < features_; ++feature) weights(plane, feature) = sign * lines(feature, source);
      intercepts[plane] = bias_ >= 0 ? sign * bias_ * lines(features_, source) : 0;
    }
    settle_ties(order, weights, intercepts);
    return {rule(), std::move(weights), std::move(intercepts), std::move(classes), 0.5, solver_->loss};
  }

  /// A `Model` gives a tie to the least label, and LIBLINEAR to the one listed first or, of two, second. Where these
  /// differ, intercepts that move by the last bits of a score carry its choice into every file and export.
  static void settle_ties(const RowNumbers& order, const Matrix<double>& weights, Vector<double>& intercepts) {
    const double step = 0x1p-48 * std::max({weights.cwiseAbs().maxCoeff(), intercepts.cwiseAbs().maxCoeff(), 1e-20});
    const bool ascending = std::is_sorted(order.begin(), order.end());
    if (intercepts.size() == 1) {
      if (ascending) intercepts[0] += step;
    } else if (!ascending) {
      for (Index k = 0; k < intercepts.size(); ++k) intercepts[k] -= step * to_double(order[to_size(k)]);
    }
  }

  std::istream& text_;
  const std::string& name_;
  std::string word_;
  const LiblinearSolver* solver_ = nullptr;
  std::vector<int> labels_;
  Index features_ = 0;
  double bias_ = -1;
};

}  // namespace detail

/// A two-class or one-vs-rest model of numbers as a file for `liblinear-predict`.
inline LiblinearExport to_liblinear(const Pipeline& pipeline) {
  using namespace detail;
  const Model<double> model = pipeline.model_in_own_units();
  check_liblinear_rule(model);
  LiblinearExport file;
  const RowNumbers features = liblinear_features(pipeline, file.warnings);
  Names labels = liblinear_labels(pipeline.class_names(), file.warnings);
  const bool single = labels.size() == 2;
  if (single) std::swap(labels[0], labels[1]);  // a positive score means the first label
  const auto* solver = std::find_if(liblinear_solvers.begin(), liblinear_solvers.end(),
                                    [&](const LiblinearSolver& known) { return known.loss == model.loss(); });
  std::string& text = file.text = concat("solver_type ", solver->name, "\nnr_class ", labels.size(), "\nlabel");
  for (const std::string& label : labels) text += ' ' + label;
  const Indexing indexing = pipeline.encoding() ? Indexing{std::ssize(features)} : pipeline.indexing();
  const Index planes = single ? 1 : model.weights().rows();
  check_model_size(planes, indexing.span());
  text += concat("\nnr_feature ", indexing.span(), "\nbias 1\nw\n");
  const double parts = model.rule() == Rule::softmax ? 1 : 2;  // of the difference between two hyperplanes
  const auto add_line = [&](const auto& values) {
    for (Index plane = 0; plane < planes; ++plane) {
      append_number(text, values.size() == 2 ? (values[1] - values[0]) / parts : values[plane]);
      text += ' ';
    }
    text += '\n';
  };
  // The format has a line for every index, used or not.
  std::string zeros;
  for (Index plane = 0; plane < planes; ++plane) zeros += "0 ";
  zeros += '\n';
  Index next_index = indexing.base;
  for (Index i = 0; i < std::ssize(features); ++i, ++next_index) {
    for (; next_index < indexing.index_of(i); ++next_index) text += zeros;
    add_line(model.weights().col(features[to_size(i)]));
  }
  add_line(model.intercepts());
  return file;
}

/// Reads a model that LIBLINEAR trained with `-s 0` to `-s 7`. Messages call it `name`.
inline Pipeline load_liblinear(std::istream& text, const std::string& name) {
  return detail::LiblinearReader(text, name).read();
}

}  // namespace hyperplane
