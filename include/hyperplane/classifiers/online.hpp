// Learning from batches as they come.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane {

namespace detail {
struct Problem;
class OnlineSgd;
}  // namespace detail

/// What an online learner must know before it has seen the data.
struct Expected {
  /// Every label that will occur, in any order.
  std::vector<int> classes;
  Index features;
  /// The rows that share the penalties, so that `l2` means what it does in `fit`. More or fewer may come, and rows that
  /// come several times count once.
  Index rows;
};

/// Takes SGD steps on each batch, and has a model at any time. Batches may be dense or sparse, of any scalar type.
class OnlineLearner {
 public:
  /// `options.solver` may be an `Sgd`, whose `epochs` are then the passes over each batch: 1 unless set.
  HYPERPLANE_COMPILED OnlineLearner(Rule rule, const Options& options, Expected expected);

  HYPERPLANE_COMPILED OnlineLearner(const OnlineLearner&);
  HYPERPLANE_COMPILED OnlineLearner(OnlineLearner&&) noexcept;
  HYPERPLANE_COMPILED OnlineLearner& operator=(const OnlineLearner&);
  HYPERPLANE_COMPILED OnlineLearner& operator=(OnlineLearner&&) noexcept;
  HYPERPLANE_COMPILED ~OnlineLearner();

  /// A batch that is refused changes nothing.
  template <detail::ExpectedFeatures X>
  void learn(const X& x, const LabelsView& y, const NumbersView& row_weights = {}) {
    detail::check_not_transposed(x.rows(), x.cols(), y.size());
    detail::with_design(x, [&](const detail::Design& design) { learn_design(design, y, row_weights); });
  }

  template <Real Scalar = double>
  Model<Scalar> model() const;

  /// Rows of weight 0 do not count.
  Index rows_seen() const { return rows_seen_; }

  /// The whole state, settings included. A learner that is loaded from it goes on to the same bits.
  HYPERPLANE_COMPILED std::string save() const;

  HYPERPLANE_COMPILED static OnlineLearner load(std::string_view saved);

 private:
  static constexpr std::string_view heading = "saved online learner (format 2)";
  /// It lacks the loss.
  static constexpr std::string_view first_heading = "saved online learner (format 1)";

  HYPERPLANE_COMPILED OnlineLearner();

  template <class Archive>
  void transfer(Archive& archive);

  Index classes() const { return std::ssize(expected_.classes); }

  HYPERPLANE_COMPILED void check_settings() const;

  HYPERPLANE_COMPILED detail::Problem problem_on(detail::Design design) const;

  HYPERPLANE_COMPILED detail::Problem shape(bool sparse) const;

  /// A pair of classes expects the share of all rows that it has had so far.
  HYPERPLANE_COMPILED double objective_rows(double own_rows) const;

  /// The rows that count, with their classes and weights, once all are known to be sound.
  HYPERPLANE_COMPILED detail::Problem checked_batch(const detail::Design& design, const LabelsView& y,
                                                    const NumbersView& weights) const;

  HYPERPLANE_COMPILED void learn_design(const detail::Design& design, const LabelsView& y, const NumbersView& weights);

  Rule rule_{};
  Loss loss_ = Loss::log;
  Expected expected_{};
  double l2_ = 0;
  double l1_ = 0;
  bool intercept_ = true;
  std::vector<double> class_weights_;
  Sgd solver_;
  std::uint64_t random_state_ = 0;
  Index rows_seen_ = 0;
  bool sparse_ = false;  // the latest batch's kind, which decides how weights are stored
  std::vector<detail::OnlineSgd> members_;
};

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/classifiers/detail/online_impl.hpp>
#endif
