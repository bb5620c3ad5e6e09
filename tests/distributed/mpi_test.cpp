// Every rank runs every test; start it with mpirun.
#define DOCTEST_CONFIG_IMPLEMENT
#include <hyperplane/distributed/mpi.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace {

using hp::Index;
using hp::Rule;
using Rows = hp::Matrix<double>;

int rank = 0;
int ranks = 1;

/// The rows are sorted by class, so that ranks lack classes; with more than two ranks, the first has no rows.
struct Spread {
  Spread(Index rows, Index cols, int classes, double density = 1) {
    const auto data = support::random_problem(rows, cols, classes, 1, density);
    hp::RowNumbers order(hp::detail::to_size(rows));
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return data.y[a] < data.y[b]; });
    all = hp::subset(hp::Dataset{data.x, 5 * data.y}, order);
    if (density == 1) all.x.col(0) = 1e3 * all.x.col(0).array() + 1e6;
    const int idle = ranks > 2;
    if (rank >= idle) range = hp::detail::part_of(rows, rank - idle, ranks - idle);
    x = all.x.middleRows(range.begin, range.size());
    y = all.y.segment(range.begin, range.size());
  }

  hp::Dataset all;
  hp::detail::Range range;
  Rows x;
  hp::Labels y;
};

void check_optimum(const hp::Fit<double>& fit, const hp::Report& alone) {
  CHECK(fit.report.converged);
  CHECK(fit.report.objective == support::near(alone.objective, 1e-6));
  Rows first = fit.model.weights();
  MPI_Bcast(first.data(), static_cast<int>(first.size()), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  CHECK(fit.model.weights() == first);
}

TEST_CASE("every rule and penalty reaches the optimum of one process") {
  for (const Rule rule : {Rule::logistic, Rule::softmax, Rule::one_vs_one, Rule::one_vs_rest}) {
    for (const auto& [rows, cols, density] : {std::tuple(600, 8, 1.0), {90, 200, 1.0}, {3000, 300, 0.03}}) {
      const Spread data(rows, cols, rule == Rule::logistic ? 2 : 4, density);
      for (const hp::Options& options : {hp::Options{}, hp::Options{.l1 = 2, .class_weights = hp::Balanced{}}}) {
        CAPTURE(static_cast<int>(rule));
        CAPTURE(data.all.x.cols());
        CAPTURE(options.l1);
        hp::Options precise = options;
        precise.solver = hp::Exact{.tolerance = 1e-9};
        check_optimum(density == 1 ? hp::fit(MPI_COMM_WORLD, {rule, options}, data.x, data.y)
                                   : hp::fit(MPI_COMM_WORLD, {rule, options},
                                             hp::SparseMatrix<double>(data.x.sparseView()), data.y),
                      hp::fit(rule, precise, data.all.x, data.all.y).report);
      }
    }
  }
}

TEST_CASE("factors and bounds work across ranks, which must agree on them") {
  const Spread data(500, 4, 3);
  for (const Rule rule : {Rule::softmax, Rule::one_vs_one}) {
    for (const double l1 : {0.0, 2.0}) {
      hp::Options options{.l1 = l1, .penalty_factors = {0, 1, 5, 0}};
      check_optimum(hp::fit(MPI_COMM_WORLD, {rule, options}, data.x, data.y),
                    hp::fit(rule, options, data.all.x, data.all.y).report);
      options.lower = {-1, 0, 0.1, -0.2};
      options.upper = {1, 9, 9, 0.2};
      check_optimum(hp::fit(MPI_COMM_WORLD, {rule, options}, data.x, data.y),
                    hp::fit(rule, options, data.all.x, data.all.y).report);
    }
  }
  const hp::Options own{.lower = {0, 0, 0, -1.0 * rank}};
  if (ranks > 1) CHECK_ERROR("lower of checksum", hp::fit(MPI_COMM_WORLD, {Rule::softmax, own}, data.x, data.y));
}

TEST_CASE("row weights, no penalty and gradient descent work across ranks") {
  const Spread data(500, 5, 3);
  const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(500, 0, 3);
  for (const hp::Options& options : {hp::Options{.l2 = 0}, hp::Options{.solver = hp::GradientDescent{}}}) {
    const hp::SoftmaxRegression trainer(options);
    check_optimum(
        hp::fit(MPI_COMM_WORLD, trainer, data.x, data.y, weights.segment(data.range.begin, data.range.size())),
        trainer.fit(data.all.x, data.all.y, weights).report);
  }
}

TEST_CASE("one rank's bad input is an error on all, and the ranks can go on afterwards") {
  const Spread data(200, 4, 3);
  const bool culprit = rank == ranks - 1;
  const auto fit = [&](const Rows& x, const hp::LabelsView& y, const hp::Options& options = {}) {
    return hp::fit(MPI_COMM_WORLD, {Rule::softmax, options}, x, y);
  };
  Rows spoiled = data.x;
  if (culprit) spoiled(7, 2) = std::nan("");
  CHECK_ERROR("NaN in row 7, column 2", fit(spoiled, data.y));
  CHECK_ERROR("y has 3", fit(data.x, data.y.head(culprit ? 3 : data.y.size())));
  CHECK_ERROR("Sgd", fit(data.x, data.y, {.solver = hp::Sgd{}}));
  CHECK_ERROR("no rows", fit(data.x.topRows(0), {}));
  const auto throwing = [&](const hp::Progress& now) {
    return culprit && now.step == 2 ? throw std::runtime_error("mine") : true;
  };
  CHECK_ERROR("mine", fit(data.x, data.y, {.progress = throwing}));
  if (ranks > 1) {
    CHECK_ERROR("3 dense columns", fit(data.x.leftCols(culprit ? 3 : 4), data.y));
    CHECK_ERROR("l2 2", fit(data.x, data.y, {.l2 = culprit ? 2 : 1}));
    CHECK_ERROR("rank " + std::to_string(ranks - 1) + ": ", fit(spoiled, data.y));
  }
  const auto stopping = [](const hp::Progress&) { return false; };
  CHECK(fit(data.x, data.y, {.progress = culprit ? stopping : hp::ProgressCallback()}).report.stop ==
        hp::Stop::cancelled);
  CHECK(fit(data.x, data.y).report.converged);
}

TEST_CASE("a rank outside the communicator gets an error") {
  const Spread data(60, 2, 2);
  CHECK_ERROR("MPI_COMM_NULL", hp::fit(MPI_COMM_NULL, hp::LogisticRegression(), data.all.x, data.all.y));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  return status;
}
