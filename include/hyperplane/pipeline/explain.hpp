// Why a row got its score. A score is linear in the features, so a column's effect is the sum over its features of
// weight * (value - typical value), and the effects add up to the score less that of the typical row.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane {

struct Reason {
  std::string column;
  std::string value;  ///< The row's cell in it.
  double effect = 0;
};

/// `score` = `typical_score` + the effects of the `reasons` + `other_effects`.
struct Explanation {
  /// A higher score speaks for `label` and against `against`. Of two classes they are the positive one and the other,
  /// whichever is predicted. Of more, they are the predicted class and the runner-up.
  std::string label;
  std::string against;
  double score = 0;  ///< The log-odds of the two classes, for logistic and softmax regression.
  double typical_score = 0;
  std::vector<Reason> reasons{};  ///< By falling size of their effects.
  double other_effects = 0;
};

/// The typical row of a table has the mean of each feature over the training rows, so its score is their mean score.
/// For a model of LIBSVM data or of a matrix it is all zeros, and a row's reasons are its features that are not.
class Explainer {
 public:
  /// Gives the text of a row's cell in one of the encoding's columns.
  using CellText = std::function<std::string(Index row, Index column)>;

  /// The pipeline must outlive it. Threads can share it.
  explicit Explainer(const Pipeline& pipeline, Index most_reasons = std::numeric_limits<Index>::max())
      : pipeline_(pipeline), model_(pipeline.model()), most_reasons_(most_reasons) {
    if (most_reasons < 1) detail::fail("`.explain` is ", most_reasons, "; ask for at least one reason");
    if (model_.rule() == Rule::multi_label) {
      detail::fail("`.explain` needs one score for each row, and a multi-label model has one for each label");
    }
    if (const Encoding* encoding = pipeline.encoding()) score_typical_row(*encoding);
    most_reasons_ = std::min(most_reasons_, pipeline.encoding() ? typical_.cols() : model_.features());
  }
  explicit Explainer(Pipeline&& pipeline, Index most_reasons = 0) = delete;

  /// No more than the model has columns.
  Index most_reasons() const { return most_reasons_; }

  Explanation explain(std::initializer_list<Field> record) const { return explain(Record(record)); }
  Explanation explain(const Record& record) const { return explain(detail::table_of(record)).front(); }

  std::vector<Explanation> explain(const Table& table) const {
    const auto encoder = pipeline_.table_encoder();
    const detail::Placement placement = detail::place(encoder->encoding(), table.layout());
    detail::EncodingWarnings left_to_predict;
    return explain(encoder->encode(table, placement, detail::all_rows(table.rows()), left_to_predict, 1),
                   cells_of(table, placement));
  }

  /// For encoded rows. Without `cell_text`, a table's reasons have no values.
  std::vector<Explanation> explain(const FeatureMatrix& x, const CellText& cell_text = {}) const {
    const Labels predicted = pipeline_.classify(x, 1);
    const Matrix<int> best = std::visit([&](const auto& rows) { return model_.top_k(rows, 2, 1).labels; }, x);
    std::vector<Explanation> all;
    all.reserve(detail::to_size(predicted.size()));
    for (Index row = 0; row < predicted.size(); ++row) {
      const int first = pipeline_.class_index(best(row, 0));
      const int runner_up = first != predicted[row] ? first : pipeline_.class_index(best(row, 1));
      all.push_back(
          explain_row(x, row, model_.classes().size() == 2 ? duel(1, 0) : duel(predicted[row], runner_up), cell_text));
    }
    return all;
  }

  /// The table and the placement must outlive the result.
  static CellText cells_of(const Table& table, const detail::Placement& placement) {
    return [&table, &placement](Index row, Index column) {
      return table.spelling(table.cell(row, placement.columns[detail::to_size(column)]));
    };
  }

 private:
  /// The score of one class against another is that of one hyperplane less that of another. Either may be absent.
  struct Duel {
    static constexpr Index absent = -1;

    Index label;
    Index against;
    Index added;
    Index subtracted;

    template <class ByPlane>
    double of(const ByPlane& values, Index column = 0) const {
      return (added == absent ? 0 : values(added, column)) - (subtracted == absent ? 0 : values(subtracted, column));
    }
  };

  struct Effect {
    Index column;
    double effect;
    double feature = 0;  // where the column is one
  };

  Duel duel(Index label, Index against) const {
    if (model_.rule() != Rule::logistic && model_.rule() != Rule::one_vs_one) return {label, against, label, against};
    const Index earlier = std::min(label, against);
    const Index plane = earlier * (2 * model_.classes().size() - earlier - 3) / 2 + std::max(label, against) - 1;
    return label > against ? Duel{label, against, plane, Duel::absent} : Duel{label, against, Duel::absent, plane};
  }

  void score_typical_row(const Encoding& encoding) {
    if (encoding.typical_row.empty()) {
      detail::fail(
          "`.explain` measures from the mean of the training rows, which this model does not hold; "
          "train it again with this release");
    }
    for (Index column = 0; column < std::ssize(encoding.columns); ++column) {
      column_of_.insert(column_of_.end(), detail::to_size(encoding.columns[detail::to_size(column)].features()),
                        column);
    }
    typical_.setZero(model_.weights().rows(), std::ssize(encoding.columns));
    for (Index plane = 0; plane < typical_.rows(); ++plane) {
      for (std::size_t feature = 0; feature < column_of_.size(); ++feature) {
        typical_(plane, column_of_[feature]) +=
            model_.weights()(plane, static_cast<Index>(feature)) * encoding.typical_row[feature];
      }
    }
  }

  Explanation explain_row(const FeatureMatrix& x, Index row, const Duel& duel, const CellText& cell_text) const {
    using detail::to_size;
    const Encoding* encoding = pipeline_.encoding();
    const double intercept = duel.of(model_.intercepts());
    Explanation result{pipeline_.class_names()[to_size(duel.label)], pipeline_.class_names()[to_size(duel.against)],
                       intercept, intercept};
    std::vector<Effect> effects;
    effects.reserve(to_size(typical_.cols()));
    for (Index column = 0; column < typical_.cols(); ++column) {
      const double typical = duel.of(typical_, column);
      result.typical_score += typical;
      effects.push_back({column, 0 - typical});
    }
    detail::for_each_feature(x, row, [&](Index feature, double value) {
      if (value == 0) return;
      const double term = duel.of(model_.weights(), feature) * value;
      result.score += term;
      if (!encoding) return effects.push_back({feature, term, value});
      effects[to_size(column_of_[to_size(feature)])].effect += term;
    });
    const auto shown = effects.begin() + std::min(most_reasons_, std::ssize(effects));
    std::partial_sort(effects.begin(), shown, effects.end(), [](const Effect& a, const Effect& b) {
      return std::pair(-std::abs(a.effect), a.column) < std::pair(-std::abs(b.effect), b.column);
    });
    std::for_each(effects.begin(), shown, [&](const Effect& found) {
      result.reasons.push_back(encoding ? Reason{encoding->columns[to_size(found.column)].name,
                                                 cell_text ? cell_text(row, found.column) : "", found.effect}
                                        : Reason{std::to_string(pipeline_.indexing().index_of(found.column)),
                                                 detail::number_text(found.feature), found.effect});
    });
    std::for_each(shown, effects.end(), [&](const Effect& found) { result.other_effects += found.effect; });
    return result;
  }

  const Pipeline& pipeline_;
  const Model<double>& model_;
  Index most_reasons_;
  std::vector<Index> column_of_;  // each feature
  Matrix<double> typical_;        // what each column adds to the typical row's score, by hyperplane
};

}  // namespace hyperplane
