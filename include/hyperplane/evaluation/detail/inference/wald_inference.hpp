// From a fit near the optimum to its table of coefficients, unless the data cannot support one.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/evaluation/coefficients.hpp>
#include <hyperplane/evaluation/detail/inference/clustered_covariance.hpp>
#include <hyperplane/evaluation/inference_options.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane::detail {

template <class... Parts>
[[noreturn]] void refuse_inference(const Parts&... parts) {
  throw NoInference(concat("there are no standard errors, because ", parts...));
}

/// One inference, from the checks of the data to the table.
class WaldInference {
 public:
  WaldInference(const Problem& problem, const std::vector<int>& classes, const InferenceOptions& settings)
      : problem_(problem), classes_(classes), settings_(settings), likelihood_(problem, base_place()) {
    for (const Vector<double>* units : {&settings.offsets, &settings.scales}) {
      if ((units->size() != 0 && units->size() != problem.cols()) || !all_finite(units->data(), units->size())) {
        fail("offsets and scales must be empty, or hold a finite number for each of the ", problem.cols(), " columns");
      }
    }
    for (Index col = 0; col < problem.cols(); ++col) {
      if (unit(col) <= 0) fail("the scale of column ", col, " is ", unit(col), "; scales must be positive");
    }
    const std::vector<Index> collinear = likelihood_.collinear();
    if (collinear.size() == 1) {
      refuse_inference(listed(collinear), " is constant or follows from the others; leave it out");
    }
    if (!collinear.empty()) {
      refuse_inference(listed(collinear), " are collinear; leave one out, such as the base level of a category");
    }
  }

  /// Takes Newton steps until the variances stand still. If a class can be told from the rest on part of the rows,
  /// they never do: each step moves those rows one unit of log-odds further out, and the variance grows e-fold.
  void settle_from(const Model<double>& model) {
    constexpr int most_steps = 8;
    constexpr double still = 1e-4;  // The error left after such a step is its square.
    likelihood_.start_at(parameters_of(model));
    std::vector<Index> moving;
    for (int step = 0; step < most_steps; ++step) {
      Inverse next = likelihood_.covariance();
      moving = std::move(next.undetermined);
      if (!moving.empty()) break;
      likelihood_.newton_step(next.matrix);
      std::swap(covariance_, next.matrix);
      if (step == 0) continue;
      for (Index i = 0; i < covariance_.rows(); ++i) {
        if (std::abs(covariance_(i, i) / next.matrix(i, i) - 1) > still) moving.push_back(i);
      }
      if (moving.empty()) return;
    }
    refuse_inference("the classes are separable on some or all rows, so no finite weight is best for ", listed(moving),
                     "; merge rare levels, leave columns out, or use a penalty");
  }

  /// Once settled, takes the rows of each group as one piece of evidence.
  void cluster_by(const std::vector<RowNumbers>& groups) {
    if (groups.size() < 2) refuse_inference("all rows are of one group");
    const double weight = checked_total_weight(problem_.row_weights, problem_.rows());
    // Only whole weights can be counts of rows.
    const double rows = are_counts(problem_.row_weights) ? weight : to_double(problem_.rows());
    Matrix<double> clustered = clustered_covariance(likelihood_, covariance_, groups, rows, problem_.threads);
    std::vector<Index> unseen;
    for (Index i = 0; i < clustered.rows(); ++i) {
      if (clustered(i, i) < 1e-12 * covariance_(i, i) * weight / to_double(problem_.rows())) unseen.push_back(i);
    }
    if (!unseen.empty()) {
      refuse_inference("the model fits each group's own rate, so the groups cannot show the error of ", listed(unseen),
                       "; leave out the features that name the groups");
    }
    covariance_ = std::move(clustered);
    clusters_ = std::ssize(groups);
  }

  /// With the conventions of `fit`: one hyperplane for the logistic rule, and a sum of 0 over classes for softmax.
  Model<double> model(Rule rule) const {
    const Parameters parameters = likelihood_.parameters();
    const Index count = hyperplane_count(rule, problem_.planes);
    const auto recentre = [&](Strided<const double> from, Strided<double> to) {
      for (Index col = 0; col < from.cols; ++col) {
        double sum = 0;
        for (Index k = 0; k < from.rows; ++k) sum += from(k, col);
        const double origin = rule == Rule::logistic ? from(0, col) : sum / to_double(count);
        for (Index k = 0; k < count; ++k) to(k, col) = from(from.rows - count + k, col) - origin;
      }
    };
    Matrix<double> weights(count, problem_.cols());
    Vector<double> intercepts(count);
    recentre(problem_.weights(parameters), strided(weights));
    recentre(row_major(problem_.intercepts(parameters), problem_.planes, 1), strided(intercepts));
    return {rule, std::move(weights), std::move(intercepts), Labels::Map(classes_.data(), problem_.planes)};
  }

  Inference table() const {
    Inference inference{classes_[to_size(base_place())], {}, 2 * likelihood_.log_loss(), null_deviance(), clusters_};
    for (Index first = 0; first < likelihood_.unknowns(); first += likelihood_.run()) {
      const int label = classes_[to_size(likelihood_.class_of(first))];
      if (problem_.intercept) inference.coefficients.push_back(raw_intercept(label, first));
      for (Index col = 0; col < problem_.cols(); ++col) {
        const Index i = first + col;
        inference.coefficients.push_back(
            {label, col, likelihood_.estimate(i) / unit(col), std::sqrt(covariance_(i, i)) / unit(col)});
      }
    }
    return inference;
  }

 private:
  Index base_place() const {
    const int label = settings_.base_class.value_or(classes_.front());
    const auto place = ClassIndex(classes_).place_of(label);
    if (!place) fail("base_class is ", label, ", which is not a label in y");
    return *place;
  }

  double unit(Index col) const { return settings_.scales.size() > 0 ? settings_.scales[col] : 1; }

  /// Names the columns of some unknowns.
  std::string listed(std::vector<Index> unknowns) const {
    constexpr std::size_t most_names = 8;
    for (Index& unknown : unknowns) unknown %= likelihood_.run();
    std::sort(unknowns.begin(), unknowns.end());
    unknowns.erase(std::unique(unknowns.begin(), unknowns.end()), unknowns.end());
    std::string list;
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      if (i == most_names) return concat(list, " and ", unknowns.size() - i, " more");
      list += i == 0 ? "" : i + 1 == unknowns.size() ? " and " : ", ";
      list +=
          unknowns[i] == problem_.cols() ? "the intercept" : name_of(settings_.feature_names, unknowns[i], "column ");
    }
    return list;
  }

  /// The logistic rule's hyperplane is that of the second class.
  Parameters parameters_of(const Model<double>& model) const {
    const Index count = model.weights().rows();
    Parameters parameters;
    parameters.setZero(problem_.size());
    copy(strided(model.weights()), problem_.weights(parameters).middle_rows(problem_.planes - count, count));
    std::copy_n(model.intercepts().data(), count, problem_.intercepts(parameters) + problem_.planes - count);
    return parameters;
  }

  /// The log-odds where every raw column is 0, which is a combination of all the unknowns of the class.
  Coefficient raw_intercept(int label, Index first) const {
    std::vector<double> raw_origin(to_size(likelihood_.run()), 1);
    for (Index col = 0; col < problem_.cols(); ++col) {
      const double offset = settings_.offsets.size() > 0 ? settings_.offsets[col] : 0;
      raw_origin[to_size(col)] = -offset / unit(col) - likelihood_.centre()[to_size(col)];
    }
    double estimate = 0;
    double variance = 0;
    for (Index i = 0; i < likelihood_.run(); ++i) {
      estimate += raw_origin[to_size(i)] * likelihood_.estimate(first + i);
      variance += raw_origin[to_size(i)] * dot(&covariance_(first + i, first), raw_origin.data(), likelihood_.run());
    }
    return {label, Coefficient::intercept, estimate, std::sqrt(variance)};
  }

  double null_deviance() const {
    const Vector<double> sizes = problem_.class_weights();
    const double total = std::accumulate(sizes.data(), sizes.data() + sizes.size(), 0.0);
    double deviance = 0;
    for (Index k = 0; k < sizes.size(); ++k) {
      deviance += 2 * sizes[k] * std::log(problem_.intercept ? total / sizes[k] : to_double(sizes.size()));
    }
    return deviance;
  }

  const Problem& problem_;
  const std::vector<int>& classes_;
  const InferenceOptions& settings_;
  Likelihood likelihood_;
  Matrix<double> covariance_;
  Index clusters_ = 0;
};

}  // namespace hyperplane::detail
