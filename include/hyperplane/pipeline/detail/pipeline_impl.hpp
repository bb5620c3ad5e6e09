// A pipeline's predictions, and its model in other forms.
#pragma once

#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED Names Pipeline::feature_names() const {
  if (encoder_) return encoder_->encoding().feature_names();
  Names names;
  for (Index feature = 0; feature < model_.features(); ++feature) {
    names.push_back(std::to_string(indexing_.index_of(feature)));
  }
  return names;
}

HYPERPLANE_COMPILED Model<double> Pipeline::model_in_own_units() const {
  if (!encoder_) return model_;
  const auto [offsets, scales] = encoder_->encoding().units();
  Matrix<double> weights = model_.weights();
  Vector<double> intercepts = model_.intercepts();
  for (Index plane = 0; plane < weights.rows(); ++plane) {
    for (Index feature = 0; feature < weights.cols(); ++feature) {
      intercepts[plane] -= (weights(plane, feature) /= scales[feature]) * offsets[feature];
    }
  }
  return model_.with_hyperplanes(std::move(weights), std::move(intercepts));
}

HYPERPLANE_COMPILED Model<double> Pipeline::model_of_all_indices() const {
  if (!indexing_.used) return model_;
  detail::check_model_size(model_.weights().rows(), indexing_.span());
  Matrix<double> weights = Matrix<double>::Zero(model_.weights().rows(), indexing_.span());
  for (Index feature = 0; feature < model_.features(); ++feature) {
    weights.col(indexing_.index_of(feature) - indexing_.base) = model_.weights().col(feature);
  }
  return model_.with_hyperplanes(std::move(weights), model_.intercepts());
}

HYPERPLANE_COMPILED std::shared_ptr<const detail::Encoder> Pipeline::table_encoder() const {
  if (encoder_) return encoder_;
  if (indexing_.used || model_.features() > limits::columns) {
    detail::fail("this model has too many features for a table; give it a LIBSVM file");
  }
  Names names;
  for (Index column = 0; column < model_.features(); ++column) names.push_back(TableLayout::name_by_position(column));
  return encoder_of(names, TableLayout::name_by_position(model_.features()));
}

HYPERPLANE_COMPILED Labels Pipeline::classify(const FeatureMatrix& x, int threads) const {
  Labels classes = std::visit([&](const auto& rows) { return model_.predict(rows, threads); }, x);
  for (int& label : classes) label = class_index(label);
  return classes;
}

HYPERPLANE_COMPILED LabelSets Pipeline::label_sets(const FeatureMatrix& x, int threads) const {
  return std::visit([&](const auto& rows) { return model_.predict_sets(rows, threads); }, x);
}

HYPERPLANE_COMPILED std::string Pipeline::listed_labels(const LabelSets& sets, Index row) const {
  std::string text;
  for (LabelSets::InnerIterator label(sets, row); label; ++label) {
    (text += text.empty() ? "" : label_separator_) += class_names_[detail::to_size(label.col())];
  }
  return text;
}

HYPERPLANE_COMPILED Matrix<double> Pipeline::probabilities(const FeatureMatrix& x, int threads) const {
  return std::visit([&](const auto& rows) { return model_.predict_proba(rows, threads); }, x);
}

HYPERPLANE_COMPILED Matrix<double> Pipeline::class_values(const FeatureMatrix& x, int threads) const {
  return std::visit([&](const auto& rows) { return model_.class_values(rows, threads); }, x);
}

HYPERPLANE_COMPILED TablePrediction Pipeline::predict(const Table& table, int threads) const {
  const auto encoder = table_encoder();
  detail::EncodingWarnings surprises;
  const FeatureMatrix x = encoder->encode(table, detail::place(encoder->encoding(), table.layout()),
                                          detail::all_rows(table.rows()), surprises, threads);
  TablePrediction result{
      is_multi_label() ? Labels() : classify(x, threads), {}, surprises.warnings(encoder->encoding())};
  if (is_multi_label()) result.label_sets = label_sets(x, threads);
  detail::place_for_values(result, model_) = class_values(x, threads);
  return result;
}

HYPERPLANE_COMPILED Prediction Pipeline::predict(const Record& record) const {
  TablePrediction result = predict(detail::table_of(record), 1);
  Prediction one{{}, {}, std::move(result.warnings)};
  if (is_multi_label()) {
    one.label = listed_labels(result.label_sets, 0);
    for (const int label : detail::labels_of_row(result.label_sets, 0)) {
      one.labels.push_back(class_names_[detail::to_size(label)]);
    }
  } else {
    one.label = class_names_[detail::to_size(result.classes[0])];
  }
  detail::place_for_values(one, model_) = detail::place_for_values(result, model_).row(0).transpose();
  return one;
}

}  // namespace hyperplane
