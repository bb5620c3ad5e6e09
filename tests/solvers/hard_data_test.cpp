// Data on which a solver that trusts its own estimates goes wrong.
#include <atomic>
#include <stdexcept>

#include "support/checks.hpp"
#include "support/line_descent.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"
#include "support/reference.hpp"

namespace hard_data_test {

using support::near;

/// Two large columns whose difference decides the label, and then indicators or small dense columns.
struct Valley {
  hp::Matrix<double> x;
  hp::Labels y;

  Valley(hp::Index rows, hp::Index others, int classes, bool indicators, double origin, double span, double unit)
      : x(hp::Matrix<double>::Zero(rows, 2 + others)), y(rows) {
    hp::Random random(31);
    if (!indicators) x = 0.1 * support::normal_matrix(rows, 2 + others, random);
    for (hp::Index row = 0; row < rows; ++row) {
      const double share = random.uniform();
      x(row, 0) = std::round(origin + span * random.uniform());
      x(row, 1) = x(row, 0) + std::round(600 * unit * share);
      if (indicators) x(row, 2 + random.below(others)) = 1;
      y[row] = std::clamp(static_cast<int>(classes * (share + 0.2 * random.normal())), 0, classes - 1);
    }
  }
};

TEST_CASE("nearly dependent columns converge in about the passes that their difference takes") {
  struct Case {
    const char* name;
    double origin;
    double span;
    double unit;
  };
  for (const Case& each : {Case{"seconds", 1.7e9, 3e7, 1}, Case{"milliseconds", 1.7e12, 3e10, 1e3},
                           Case{"brief spans in milliseconds", 1.7e12, 3e10, 1}, Case{"balances", 0, 1e9, 1}}) {
    for (const int classes : {2, 4}) {
      for (const bool sparse : {true, false}) {
        for (const double l1 : {0.0, 1.0}) {
          CAPTURE(std::string(each.name));
          CAPTURE(classes);
          CAPTURE(sparse);
          CAPTURE(l1);
          Valley valley(sparse ? 2500 : 400, sparse ? 800 : 200, classes, sparse, each.origin, each.span, each.unit);
          const hp::Options options{.l1 = l1};
          const auto fit = [&] {
            const hp::Rule rule = classes == 2 ? hp::Rule::logistic : hp::Rule::softmax;
            return sparse ? hp::fit(rule, options, hp::SparseMatrix<double>(valley.x.sparseView()), valley.y)
                          : hp::fit(rule, options, valley.x, valley.y);
          };
          const auto [model, report] = fit();
          CHECK(report.converged);
          support::LineDescent descent(valley.x.sparseView(), valley.y, 2, options.effective_l2(), l1, true, model);
          CHECK(descent.excess() <= report.gap.value_or(-1));

          valley.x.col(1) -= valley.x.col(0);
          const hp::Report plain = fit().report;
          CHECK(report.objective == near(plain.objective, 1e-3));  // the penalty differs a little
          CHECK(report.passes <= 2 * plain.passes + 5);
        }
      }
    }
  }
}

TEST_CASE("unscaled amounts beside many indicators take about the passes of scaled ones") {
  constexpr hp::Index rows = 6000;
  hp::Random random(32);
  const auto amounts = support::random_problem(rows, 3, 2, 33);
  std::vector<hp::Index> levels(rows);
  for (hp::Index& level : levels) level = random.below(3000);
  const auto passes = [&](double unit) {
    std::vector<Eigen::Triplet<double, hp::Index>> cells;
    for (hp::Index row = 0; row < rows; ++row) {
      for (hp::Index col = 0; col < 3; ++col) cells.emplace_back(row, col, unit * std::exp(amounts.x(row, col)));
      cells.emplace_back(row, 3 + levels[static_cast<std::size_t>(row)], 1);
    }
    hp::SparseMatrix<double> x(rows, 3003);
    x.setFromTriplets(cells.begin(), cells.end());
    const hp::Report report = hp::LogisticRegression().fit(x, amounts.y).report;
    CHECK(report.converged);
    return report.passes;
  };
  const hp::Index scaled = passes(1);
  for (const double unit : {30.0, 1e4, 1e9}) CHECK(passes(unit) <= 2 * scaled);
}

TEST_CASE("one huge cell does not make noisy data separable") {
  for (const int classes : {2, 3}) {
    for (const double cell : {9999999.0, -9999999.0, 1e12, -1e12}) {
      CAPTURE(cell);
      auto problem = support::random_problem(1000, 3, classes, 34, 1, 1);
      problem.x(0, 0) = cell;
      const auto [model, report] = hp::SoftmaxRegression({.l2 = 0}).fit(problem.x, problem.y);
      CHECK(report.stop == hp::Stop::converged);
      CHECK_FALSE(report.gap);
      CHECK(support::Reference(problem.x, problem.y, Eigen::VectorXd::Ones(1000), 0, 0, true, model).excess() < 1e-10);
    }
  }
}

TEST_CASE("rows that only a combination of columns separates are found") {
  auto problem = support::random_problem(500, 4, 2, 35, 1, 1);
  problem.x.col(3) = problem.x.col(0) + problem.x.col(1);
  for (hp::Index row = 0; row < 20; ++row) problem.x(row, 3) += problem.y[row] == 1 ? 0.5 : -0.25;
  const auto fit = support::fit_by_plan({support::Method::newton}, {.l2 = 0}, problem.x, problem.y);
  REQUIRE(fit.report.stop == hp::Stop::separable);
  const Eigen::RowVectorXd expected{{-1, -1, 0, 1, 0}};
  CHECK(support::distance(fit.separating_direction / fit.separating_direction(0, 3), expected) < 1e-9);
}

TEST_CASE("L1 on strongly correlated columns converges, and hears a cancel within a step") {
  auto problem = support::random_problem(600, 150, 3, 36);
  for (hp::Index col = 1; col < 150; ++col) {
    problem.x.col(col) = 0.99 * problem.x.col(col - 1) + 0.14 * problem.x.col(col);
  }
  const auto [model, report] = hp::SoftmaxRegression({.l1 = 0.1}).fit(problem.x, problem.y);
  CHECK(report.converged);
  CHECK(report.passes < 40);
  CHECK(support::Reference(problem.x, problem.y, Eigen::VectorXd::Ones(600), 0, 0.1, true, model).violation() < 1e-3);

  int calls = 0;
  hp::detail::Monitor monitor([&](const hp::Progress&) { return ++calls < 2; });
  CHECK(monitor.poll(1e6));
  CHECK(calls == 0);
  CHECK(monitor.poll(1e9));
  CHECK_FALSE(monitor.poll(1e9));
  CHECK_FALSE(monitor.record(1));
  CHECK(calls == 2);
}

TEST_CASE("columns that never occur do not change a fit") {
  const auto problem = support::random_problem(40, 6, 3, 37, 0.5);
  const hp::SparseMatrix<double> narrow = problem.x.sparseView();
  hp::SparseMatrix<double> wide = narrow;
  wide.conservativeResize(40, 500'001);
  for (hp::Index i = 0; i < wide.nonZeros(); ++i) wide.innerIndexPtr()[i] *= 100'000;
  for (const double l1 : {0.0, 0.5}) {
    const hp::SoftmaxRegression trainer({.l1 = l1});
    const auto [model, report] = trainer.fit(wide, problem.y);
    const auto expected = trainer.fit(narrow, problem.y);
    CHECK(report.history == expected.report.history);
    CHECK(model.decision_function(wide) == expected.model.decision_function(narrow));
  }
}

TEST_CASE("an index that stands twice in a row counts as the sum of its cells") {
  const auto problem = support::random_problem(200, 30, 2, 38, 0.2);
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (hp::Index row = 0; row < 200; ++row) {
    for (const double share : {0.25, 0.75}) {
      for (int col = 0; col < 30; ++col) {
        if (problem.x(row, col) == 0) continue;
        columns.push_back(col);
        values.push_back(share * problem.x(row, col));
      }
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  const Eigen::Map<const hp::SparseMatrix<double>> twice(200, 30, starts.back(), starts.data(), columns.data(),
                                                         values.data());
  for (const double l1 : {0.0, 1.0}) {
    const hp::LogisticRegression trainer({.l1 = l1});
    const hp::Report report = trainer.fit(twice, problem.y).report;
    CHECK(report.converged);
    CHECK(report.objective == near(trainer.fit(problem.x, problem.y).report.objective, 1e-6));
  }
}

TEST_CASE("a progress callback that throws is not called again") {
  const auto problem = support::random_problem(3000, 5, 12, 39);
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one, hp::Rule::one_vs_rest}) {
    std::atomic<int> calls = 0;
    const auto progress = [&](const hp::Progress&) { return ++calls < 3 ? true : throw std::logic_error("stop"); };
    CHECK_THROWS_AS(hp::fit(rule, {.threads = 3, .progress = progress}, problem.x, problem.y), std::logic_error);
    CHECK(calls == 3);
  }
}

TEST_CASE("an ensemble's gap bounds its summed objective") {
  const auto problem = support::random_problem(500, 6, 4, 40);
  const hp::Report loose = hp::OneVsRest({.solver = hp::Exact{1e-2}}).fit(problem.x, problem.y).report;
  const hp::Report tight = hp::OneVsRest({.solver = hp::Exact{1e-12}}).fit(problem.x, problem.y).report;
  REQUIRE(loose.gap);
  CHECK(*loose.gap <= 1e-2);
  CHECK(*loose.gap >= loose.objective / tight.objective - 1);
  CHECK(loose.methods == std::vector<std::string>{"Newton"});
}

}  // namespace hard_data_test
