// Dense rows with many classes: products in `float`, pooled blocks, and groups of classes.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/solvers/detail/newton/class_groups.hpp>

#include "support/checks.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"
#include "support/reference.hpp"

namespace embeddings_test {

namespace detail = hp::detail;
using support::Method;
using support::near;

/// Rows around class centres that lie `apart` spreads from each other, with a falling spectrum and a common mean. Every
/// cell is a `float`. Class k of K has about K - k shares of the rows.
support::Problem embeddings(hp::Index rows, hp::Index cols, int classes, double apart) {
  hp::Random random(31);
  const auto centres = support::normal_matrix(classes, cols, random);
  support::Problem problem{support::normal_matrix(rows, cols, random), hp::Labels(rows)};
  for (hp::Index row = 0; row < rows; ++row) {
    const double lot = std::min(random.uniform(), random.uniform());
    problem.y[row] = row < classes ? static_cast<int>(row) : static_cast<int>(lot * classes);
    for (hp::Index col = 0; col < cols; ++col) {
      const double cell = problem.x(row, col) + apart * centres(problem.y[row], col) + 1;
      problem.x(row, col) = static_cast<float>(4 * cell / std::sqrt(3.0 + static_cast<double>(col)));
    }
  }
  return problem;
}

double objective_of(const support::Problem& problem, double l2, const hp::Model<double>& model) {
  return support::Reference(problem.x, problem.y, Eigen::VectorXd::Ones(problem.y.size()), l2, 0, true, model).value();
}

TEST_CASE("products in float give the gradient to their precision, however the rows are stored") {
  const auto data = embeddings(203, 37, 7, 0.3);
  const hp::Matrix<float> floats = data.x.cast<float>();
  const Eigen::MatrixXf float_columns = floats;
  const Eigen::MatrixXd columns = data.x;
  const auto design_of = [](const auto& x) { return detail::Design(detail::strided(x)); };
  detail::Buffer<float> copies[2];
  const detail::Design designs[] = {design_of(data.x),
                                    design_of(floats),
                                    design_of(columns),
                                    design_of(float_columns),
                                    design_of(data.x).with_floats(copies[0], 2),
                                    design_of(columns).with_floats(copies[1], 2)};
  const std::vector<detail::Shift> shifts{{1, 2.5}};
  for (const detail::Design& whole : designs) {
    for (const detail::Design& design : {whole, whole.select(detail::spread_rows(203, 70))}) {
      detail::Problem problem{.design = design, .planes = 7, .penalty = {0.3, 0}};
      for (hp::Index row = 0; row < design.rows(); ++row) {
        problem.targets.push_back(static_cast<float>(data.y[design.source_row(row)]));
      }
      detail::Monitor monitor;
      detail::Objective objective(problem, monitor, shifts);
      detail::Point precise{Eigen::VectorXd::LinSpaced(problem.size(), 0, 90).array().sin() / 4};
      detail::Point rough = precise;
      objective.evaluate(precise);
      objective.set_rough(true);
      objective.evaluate(rough);
      CHECK((rough.rough && !precise.rough));
      CHECK(rough.value == near(precise.value, 1e-6));
      CHECK((rough.gradient - precise.gradient).norm() < 1e-5 * precise.gradient.norm());
      CHECK(objective.value(rough.parameters) == precise.value);
    }
  }
}

TEST_CASE("each method proves the optimum of float rows in double, with the same bits on any threads") {
  const auto data = embeddings(1200, 130, 24, 0.3);
  const hp::Matrix<float> floats = data.x.cast<float>();
  const double optimum =
      hp::SoftmaxRegression({.l2 = 30, .solver = hp::Exact{1e-12}}).fit(data.x, data.y).report.objective;
  for (const Method method : {Method::dual_ascent, Method::pooled_lbfgs, Method::block_lbfgs}) {
    CAPTURE(std::string(name_of(method)));
    const auto fit = support::fit_by_plan({method}, {.l2 = 30, .threads = 1}, floats, data.y);
    CHECK(fit.report.converged);
    CHECK(fit.report.objective == near(objective_of(data, 30, fit.model), 1e-12));
    CHECK(fit.report.objective / optimum - 1 <= fit.report.gap.value_or(-1));
    CHECK(fit.model.weights() ==
          support::fit_by_plan({method}, {.l2 = 30, .threads = 3}, floats, data.y).model.weights());
  }
}

TEST_CASE("a fit that is cut short reports its objective in double") {
  const auto data = embeddings(600, 60, 12, 0.3);
  const auto fit = support::fit_by_plan({Method::pooled_lbfgs}, {.solver = hp::Exact{.max_passes = 6}}, data.x, data.y);
  CHECK(fit.report.stop == hp::Stop::pass_limit);
  CHECK(fit.report.objective == near(objective_of(data, 1, fit.model), 1e-12));
}

TEST_CASE("columns that float cannot hold cost no digits") {
  const auto data = embeddings(600, 60, 12, 0.3);
  const double optimum = hp::SoftmaxRegression({.solver = hp::Exact{1e-12}}).fit(data.x, data.y).report.objective;
  for (const auto& [scale, offset] : {std::pair{1e-30, 0.0}, {1e-7, 0.0}, {1e7, 0.0}, {1e30, 0.0}, {1.0, 2e3}}) {
    const hp::Matrix<double> x = scale * data.x.array() + offset;
    const hp::Report report = support::fit_by_plan({Method::pooled_lbfgs}, {.l2 = scale * scale}, x, data.y).report;
    CHECK(report.converged);
    CHECK(report.objective == near(optimum, 1e-6));
  }
}

TEST_CASE("dual ascent leaves long rows of overlapping classes to pooled blocks, which need few passes") {
  const auto data = embeddings(2000, 100, 40, 0.1);
  const hp::Report report = support::fit_by_plan({Method::dual_ascent}, {}, data.x, data.y).report;
  CHECK(report.converged);
  CHECK(support::ran(report, "pooled L-BFGS"));
  CHECK(report.passes < 60);
}

TEST_CASE("classes form a group if they are mistaken for each other and not for the rest") {
  hp::Matrix<double> edges = hp::Matrix<double>::Ones(9, 9);
  edges.diagonal().setZero();
  CHECK(detail::loose_groups(edges, 3).empty());
  for (hp::Index k = 0; k < 9; ++k) {
    for (hp::Index l = 0; l < 9; ++l) edges(k, l) *= k % 3 == l % 3 ? 100 : 1;
  }
  const detail::ClassGroups groups = detail::loose_groups(edges, 3);
  REQUIRE(groups.size() == 3);
  for (const std::vector<int>& group : groups) {
    REQUIRE(group.size() == 3);
    CHECK((group[0] % 3 == group[1] % 3 && group[1] % 3 == group[2] % 3));
  }
  CHECK(detail::loose_groups(edges, 1).size() == 1);
}

}  // namespace embeddings_test
