// What `train` does for a fit without a penalty: the features that it can have, and its table of coefficients.
#pragma once

#include <numeric>
#include <vector>

#include <hyperplane/evaluation/detail/inference/identifiable_features.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/pipeline/detail/in_memory/fit_rows.hpp>

namespace hyperplane::detail {

inline bool is_unpenalized(const Options& options) { return options.effective_l2() == 0 && options.l1 == 0; }

/// Not where the caller has said something of each feature, nor past the size at which inference stops.
inline bool may_leave_out_features(const Options& options, Index features, Index classes) {
  return is_unpenalized(options) && std::holds_alternative<Exact>(options.solver) &&
         (std::holds_alternative<Zeros>(options.start) || std::holds_alternative<RandomStart>(options.start)) &&
         options.lower.empty() && options.upper.empty() && options.penalty_factors.empty() &&
         (classes - 1) * features <= max_inferred_coefficients;
}

/// The levels of each category, and each flag for a missing number.
inline std::vector<Indicators> indicators_of(const Coding& coding) {
  std::vector<Indicators> all;
  if (!coding) return all;
  Index first = 0;
  for (const EncodedColumn& column : coding->encoding().columns) {
    if (const auto* category = std::get_if<CategoryColumn>(&column.how)) {
      all.push_back({{first, first + column.features()}, concat(column.name, '=', category->levels.front())});
    } else if (column.number() && column.number()->flags_missing) {
      all.push_back({{first + 1, first + 2}, column.name + " is given"});
    }
    first += column.features();
  }
  return all;
}

inline Names feature_names_of(const TrainingFile& file, const Coding& coding) {
  if (coding) return coding->encoding().feature_names();
  Names names;
  for (Index feature = 0; feature < file.indexing.features; ++feature) {
    names.push_back(concat("feature ", file.indexing.index_of(feature)));
  }
  return names;
}

/// Weights that are not whole cannot be counts, so each row is then a group of its own. That gives the robust errors
/// that survey weights need.
inline InferenceOptions inference_options(const TrainingFile& file, const FitRows& rows) {
  InferenceOptions settings{.feature_names = feature_names_of(file, rows.coding), .groups = rows.groups};
  if (rows.coding) {
    Encoding::Units units = rows.coding->encoding().units();
    settings.offsets = std::move(units.offsets);
    settings.scales = std::move(units.scales);
  }
  if (rows.groups.size() == 0 && !are_counts(rows.weights)) {
    settings.groups.resize(rows.y.size());
    std::iota(settings.groups.begin(), settings.groups.end(), 0);
  }
  return settings;
}

/// What a reader of the table must know of the weights and the groups.
inline Names inference_notes(const TrainingFile& file, const FitRows& rows) {
  Names notes;
  if (!rows.weights.empty() && rows.groups.size() == 0) {
    notes.emplace_back(
        are_counts(rows.weights)
            ? "the standard errors take each weight as a count of rows; for survey weights they are too small, unless "
              "clustered by a group or an id"
            : "the weights are not whole, so the standard errors are robust ones, with each row as a group");
  }
  if (!rows.coding) return notes;
  for (const EncodedColumn& column : rows.coding->encoding().columns) {
    if (column.name != file.group_name || !std::holds_alternative<CategoryColumn>(column.how)) continue;
    notes.push_back(concat(
        in_quotes(column.name),
        " is both the group and a feature, so the standard errors of its levels and of the intercept are too small"));
  }
  return notes;
}

}  // namespace hyperplane::detail
