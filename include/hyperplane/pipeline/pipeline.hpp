// A model with all that raw rows need: the encoding of their columns, and the names.
#pragma once

#include <memory>
#include <variant>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/detail/encoding/encoder.hpp>
#include <hyperplane/data/detail/libsvm_reader.hpp>
#include <hyperplane/evaluation/coefficients.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane {

/// One raw row, as in `{{"age", 41}, {"city", "Oslo"}}`. An empty text or a NaN is a missing value.
struct Field {
  Field(std::string name, std::string value) : name(std::move(name)), value(std::move(value)) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> Field(std::string name, Number number) : name(std::move(name)) {
    if (!detail::is_nan(static_cast<double>(number))) value = detail::number_text(static_cast<double>(number));
  }

  std::string name;
  std::string value;
};
using Record = std::vector<Field>;

namespace detail {

inline Table table_of(const Record& record) {
  TableLayout layout{.file = "the record"};
  Names values;
  for (const Field& field : record) {
    layout.columns.push_back(field.name);
    values.push_back(field.value);
  }
  if (Dictionary(layout.columns).size() != layout.width()) fail("the record has one name twice");
  Table table(std::make_shared<const TableLayout>(std::move(layout)));
  table.add_row(values);
  return table;
}

}  // namespace detail

struct Prediction {
  std::string label;              ///< Of a multi-label model, all its `labels` with the separator between them.
  Vector<double> probabilities;   ///< In the order of `class_names()`.
  Names warnings;                 ///< Of unseen levels and the like.
  Vector<double> class_scores{};  ///< In place of the probabilities, if the model has none.
  Names labels{};                 ///< Of a multi-label model.
};

struct TablePrediction {
  Labels classes;  ///< Indexes `class_names()`.
  Matrix<double> probabilities;
  Names warnings;
  Matrix<double> class_scores{};
  LabelSets label_sets{};  ///< Of a multi-label model, in place of the classes.
};

/// The table of coefficients, or a sentence on why there is none.
using StandardErrors = std::variant<std::string, Inference>;

/// What a model file holds. Immutable, so threads can share it.
class Pipeline {
 public:
  /// `class_names` has one name for each of the model's classes, in their order. Standard errors, if any, are in the
  /// columns' own units.
  Pipeline(Model<double> model, Names class_names, Encoding encoding, StandardErrors errors = {})
      : Pipeline(std::move(model), std::move(class_names), std::make_shared<const detail::Encoder>(std::move(encoding)),
                 {}, std::move(errors)) {}

  /// A model of LIBSVM data, whose features have no encoding and no names.
  Pipeline(Model<double> model, Names class_names, int index_base, StandardErrors errors = {})
      : Pipeline(std::move(model), std::move(class_names), nullptr, {.base = index_base}, std::move(errors)) {}
  Pipeline(Model<double> model, Names class_names, Indexing indexing, StandardErrors errors = {})
      : Pipeline(std::move(model), std::move(class_names), nullptr, std::move(indexing), std::move(errors)) {}

  /// A bare model: its classes are named by their labels, and its features by their positions.
  template <Real Scalar>
  Pipeline(const Model<Scalar>& model) : Pipeline(model.template cast<double>(), names_of(model.classes(), {}), 1) {}

  /// A model of a dataset, whose names it takes.
  template <Real Scalar, class Storage>
  Pipeline(const Model<Scalar>& model, const BasicDataset<Storage>& data)
      : Pipeline(model.template cast<double>(), names_of(model.classes(), data.class_names),
                 encoder_of(data.feature_names, data.label_name), {.base = data.index_base}, {}) {}

  /// It takes encoded rows.
  const Model<double>& model() const { return model_; }
  const Names& class_names() const { return class_names_; }
  const StandardErrors& standard_errors() const { return errors_; }
  /// Null if there are no standard errors.
  const Inference* inference() const { return std::get_if<Inference>(&errors_); }

  bool is_multi_label() const { return model_.rule() == Rule::multi_label; }

  /// What stands between a row's labels, in the files that a multi-label model reads and writes.
  const std::string& label_separator() const { return label_separator_; }

  Pipeline with_label_separator(std::string separator) && {
    if (separator.empty()) detail::fail("Pipeline: the label separator is empty");
    label_separator_ = std::move(separator);
    return std::move(*this);
  }

  /// Null if the features have only positions, as `indexing()` then gives them.
  const Encoding* encoding() const { return encoder_ ? &encoder_->encoding() : nullptr; }
  const Indexing& indexing() const { return indexing_; }

  /// The same, but predicting the later of two classes, or each of several labels, above this probability.
  Pipeline with_threshold(double threshold) const {
    return Pipeline(model_.with_threshold(threshold), class_names_, encoder_, indexing_, errors_)
        .with_label_separator(label_separator_);
  }

  HYPERPLANE_COMPILED Names feature_names() const;

  /// The same hyperplanes over numbers that are not standardised. It knows nothing of the columns' limits.
  HYPERPLANE_COMPILED Model<double> model_in_own_units() const;

  /// For LIBSVM data: the same hyperplanes with a weight for every index, as the matrix from `load_libsvm` needs.
  HYPERPLANE_COMPILED Model<double> model_of_all_indices() const;

  /// The encoder for tables: the pipeline's own, or else one that takes a column of numbers for each feature.
  HYPERPLANE_COMPILED std::shared_ptr<const detail::Encoder> table_encoder() const;

  /// The position of one of the model's labels in `class_names()`.
  int class_index(int label) const { return static_cast<int>(index_.find(label, 0)); }

  /// The class of each encoded row, as an index into `class_names()`.
  HYPERPLANE_COMPILED Labels classify(const FeatureMatrix& x, int threads = 0) const;

  /// The labels that a multi-label model gives each encoded row. The columns are those of `class_names()`.
  HYPERPLANE_COMPILED LabelSets label_sets(const FeatureMatrix& x, int threads = 0) const;

  /// A row of those sets, as a file lists it.
  HYPERPLANE_COMPILED std::string listed_labels(const LabelSets& sets, Index row) const;

  HYPERPLANE_COMPILED Matrix<double> probabilities(const FeatureMatrix& x, int threads = 0) const;

  /// The probabilities if the model has any, and else its `class_scores`.
  HYPERPLANE_COMPILED Matrix<double> class_values(const FeatureMatrix& x, int threads = 0) const;

  /// Columns that the model does not use, the label among them, may be there or not.
  HYPERPLANE_COMPILED TablePrediction predict(const Table& table, int threads = 0) const;

  Prediction predict(std::initializer_list<Field> record) const { return predict(Record(record)); }

  HYPERPLANE_COMPILED Prediction predict(const Record& record) const;

 private:
  Pipeline(Model<double> model, Names class_names, std::shared_ptr<const detail::Encoder> encoder, Indexing indexing,
           StandardErrors errors)
      : model_(std::move(model)),
        index_(model_.classes()),
        class_names_(std::move(class_names)),
        encoder_(std::move(encoder)),
        indexing_{model_.features(), indexing.base, std::move(indexing.used)},
        errors_(std::move(errors)) {
    const Index classes = model_.classes().size();
    if (std::ssize(class_names_) != classes || detail::Dictionary(class_names_).size() != classes) {
      detail::fail("Pipeline: the model's ", classes, " classes need as many distinct names, not ",
                   detail::listed(class_names_));
    }
    if (encoder_ && encoder_->features() != model_.features()) {
      detail::fail("Pipeline: the encoding gives ", encoder_->features(), " features, but the model has ",
                   model_.features());
    }
    if (indexing_.base != 0 && indexing_.base != 1) {
      detail::fail("Pipeline: the index base is ", indexing_.base, "; it must be 0 or 1");
    }
    if (indexing_.used &&
        (std::ssize(indexing_.used->list()) != model_.features() || indexing_.index_of(0) < indexing_.base)) {
      detail::fail("Pipeline: the model's ", model_.features(), " features need as many indices, none below the base");
    }
    if (inference()) check(*inference());
  }

  void check(const Inference& inference) const {
    const auto is_class = [&](int label) { return index_.place_of(label).has_value(); };
    const auto fits = [&](const Coefficient& row) {
      return is_class(row.label) && row.feature >= Coefficient::intercept && row.feature < model_.features() &&
             row.std_error > 0;
    };
    if (!is_class(inference.base_class) ||
        !std::all_of(inference.coefficients.begin(), inference.coefficients.end(), fits)) {
      detail::fail("Pipeline: the standard errors are not those of this model");
    }
  }

  static Names names_of(const Labels& labels, const Names& names) {
    Names own;
    for (const int label : labels) own.push_back(detail::name_of(names, label));
    return own;
  }

  static std::shared_ptr<const detail::Encoder> encoder_of(const Names& columns, const std::string& label) {
    if (columns.empty()) return nullptr;
    const bool has_header = !columns.back().starts_with("column ");
    return std::make_shared<const detail::Encoder>(
        Encoding::unchanged(columns, label.empty() ? "label" : label, has_header));
  }

  Model<double> model_;
  detail::ClassIndex index_;
  Names class_names_;
  std::shared_ptr<const detail::Encoder> encoder_;
  Indexing indexing_;
  StandardErrors errors_;
  std::string label_separator_ = ",";
};

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/pipeline/detail/pipeline_impl.hpp>
#endif
