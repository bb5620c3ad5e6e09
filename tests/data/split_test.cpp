#include <hyperplane/data/iris.hpp>
#include <hyperplane/data/split.hpp>

#include <set>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace split_test {

hp::Labels labels_with_counts(const std::vector<int>& counts) {
  std::vector<int> labels;
  for (std::size_t i = 0; i < counts.size(); ++i) labels.insert(labels.end(), hp::detail::to_size(counts[i]), int(i));
  return hp::Labels::Map(labels.data(), std::ssize(labels));
}

std::vector<int> random_counts(hp::Random& random) {
  std::vector<int> counts(hp::detail::to_size(2 + random.below(8)));
  for (int& count : counts) count = 3 + static_cast<int>(random.below(40));
  return counts;
}

TEST_CASE("Iris has Fisher's measurements") {
  const hp::Dataset iris = hp::load_iris();
  CHECK(support::distance(iris.x.colwise().sum(), Eigen::RowVector4d(876.5, 458.6, 563.7, 179.9)) < 1e-9);
  CHECK(iris.y == labels_with_counts({50, 50, 50}));
}

TEST_CASE("a split is seeded and keeps the names") {
  const hp::Dataset iris = hp::load_iris();
  const auto [train, test] = hp::split(iris, {.test_fraction = 0.2, .seed = 7});
  CHECK(train.x.rows() == 120);
  CHECK(test.class_names == iris.class_names);
  CHECK(test.x == hp::split(iris, {.seed = 7}).test.x);
  CHECK(test.x != hp::split(iris, {.seed = 8}).test.x);
}

TEST_CASE("a split puts each row on one side, and each class in proportion") {
  hp::Random random(1);
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto counts = random_counts(random);
    const hp::Labels y = labels_with_counts(counts);
    const double fraction = 0.2 + 0.4 * random.uniform();
    const auto [train, test] = hp::split_rows(y, {fraction, seed});
    std::set<hp::Index> seen(train.begin(), train.end());
    seen.insert(test.begin(), test.end());
    CHECK(std::ssize(seen) == y.size());
    CHECK(seen.size() == train.size() + test.size());
    for (std::size_t label = 0; label < counts.size(); ++label) {
      CHECK(std::abs(double((y(test).array() == int(label)).count()) - fraction * counts[label]) <= 1);
    }
  }
}

TEST_CASE("a class with one row stays in training") {
  const auto [train, test] = hp::split_rows(labels_with_counts({1, 10}), {.test_fraction = 0.9});
  CHECK(std::count(train.begin(), train.end(), 0) == 1);
}

TEST_CASE("without shuffling, the last rows are held out") {
  CHECK(hp::split_rows(labels_with_counts({5, 5}), {.shuffle = false}).test == hp::RowNumbers{8, 9});
}

TEST_CASE("sparse rows split as dense rows do, also three ways") {
  const hp::Dataset iris = hp::load_iris();
  const auto dense = hp::split_with_validation(iris, {.validation_fraction = 0.1});
  const auto sparse = hp::split_with_validation(hp::SparseDataset{iris.x.sparseView(), iris.y}, {0.1});
  CHECK(dense.train.y.size() == 105);
  CHECK((dense.validation.y.array() == 1).count() == 5);
  CHECK(dense.test.x == hp::split(iris).test.x);
  CHECK(support::distance(sparse.validation.x.toDense(), dense.validation.x) == 0);
}

TEST_CASE("a senseless split is refused") {
  const hp::Dataset iris = hp::load_iris();
  CHECK_ERROR("test_fraction is 1", hp::split(iris, {.test_fraction = 1}));
  CHECK_ERROR("no test rows", hp::split(iris, {.test_fraction = 0.001}));
  CHECK_ERROR("plus test_fraction", hp::split_with_validation(iris, {0.5, 0.5}));
  CHECK_ERROR("no row 150", hp::subset(iris, hp::RowNumbers{150}));
}

TEST_CASE("a subset holds the rows asked for, dense or sparse") {
  const auto problem = support::random_problem(3000, 40, 3, 4, 0.8);
  hp::Random random(5);
  hp::RowNumbers rows(4000);
  for (hp::Index& row : rows) row = random.below(3000);
  const hp::Matrix<double> expected = problem.x(rows, Eigen::seqN(0, 40));
  const hp::SparseDataset sparse = hp::subset(hp::SparseDataset{problem.x.sparseView(), problem.y}, rows);
  CHECK(hp::subset(hp::Dataset{problem.x, problem.y}, rows).x == expected);
  CHECK(hp::Matrix<double>(sparse.x) == expected);
  CHECK(sparse.y == problem.y(rows));
}

TEST_CASE("a subset with too many non-zeros is refused before it is copied") {
  const hp::SparseDataset wide{hp::Matrix<double>::Ones(1, 50'000).sparseView(), hp::Labels::Zero(1)};
  CHECK_ERROR("too many non-zeros", hp::subset(wide, hp::RowNumbers(50'000, 0)));
}

TEST_CASE("folds are even in size and in every class") {
  hp::Random random(2);
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto counts = random_counts(random);
    const hp::Labels y = labels_with_counts(counts);
    const int folds = 2 + static_cast<int>(random.below(5));
    const hp::Labels fold = hp::stratified_folds(y, folds, seed);
    Eigen::ArrayXXi table = Eigen::ArrayXXi::Zero(folds, std::ssize(counts));
    for (hp::Index row = 0; row < y.size(); ++row) ++table(fold[row], y[row]);
    CHECK((table.colwise().maxCoeff() - table.colwise().minCoeff()).maxCoeff() <= 1);
    CHECK(table.rowwise().sum().maxCoeff() - table.rowwise().sum().minCoeff() <= 1);
  }
}

TEST_CASE("folds name a class that one of them would lack") {
  const hp::Labels y = labels_with_counts({5, 4, 1});
  CHECK_ERROR("class 2 has one row", hp::stratified_folds(y, 5));
  CHECK_ERROR("class \"rare\"", hp::stratified_folds(y, 5, 0, {"a", "b", "rare"}));
  CHECK_ERROR("folds is 1", hp::stratified_folds(y, 1));
}

}  // namespace split_test
