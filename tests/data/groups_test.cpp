#include <atomic>
#include <set>

#include <hyperplane/data/split.hpp>
#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include "support/checks.hpp"

namespace groups_test {

using hp::Index;

/// Subjects of 1 to 12 rows, in mixed order. Their features tell who they are, and nothing of their classes.
struct Subjects {
  Subjects(int count, int classes, std::uint64_t seed) {
    hp::Random random(seed);
    std::vector<int> subject_of_row;
    for (int subject = 0; subject < count; ++subject) {
      subject_of_row.insert(subject_of_row.end(), hp::detail::to_size(1 + random.below(12)), subject);
    }
    random.shuffle(subject_of_row);
    const hp::Matrix<double> traits = hp::Matrix<double>::NullaryExpr(count, 40, [&] { return random.normal(); });
    const Index rows = std::ssize(subject_of_row);
    data = {hp::Matrix<double>(rows, 40), hp::Labels(rows)};
    groups.resize(rows);
    for (Index row = 0; row < rows; ++row) {
      const int subject = subject_of_row[hp::detail::to_size(row)];
      data.x.row(row) = traits.row(subject);
      data.y[row] = subject % classes;
      groups[row] = 1000 * subject - 7;
    }
  }

  hp::Dataset data;
  hp::Labels groups;
};

std::set<int> values_at(const hp::Labels& values, const hp::RowNumbers& rows) {
  std::set<int> seen;
  for (const Index row : rows) seen.insert(values[row]);
  return seen;
}

TEST_CASE("a split keeps each group on one side, every class in training, and about its share") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const int count = 40 + 10 * static_cast<int>(seed);
    const auto [data, groups] = Subjects(count, 2 + static_cast<int>(seed % 4), seed);
    for (const bool shuffle : {true, false}) {
      const auto [train, test] = hp::split_rows(data.y, {.seed = seed, .shuffle = shuffle, .groups = groups});
      CHECK(std::ssize(train) + std::ssize(test) == data.y.size());
      CHECK(std::ssize(values_at(groups, train)) + std::ssize(values_at(groups, test)) == count);
      CHECK(values_at(data.y, train).size() == 2 + seed % 4);
      CHECK(std::abs(5 * std::ssize(test) - data.y.size()) <= 5 * 15);
    }
  }
  const hp::Labels y{{0, 0, 1, 1, 0, 0, 0, 0}};
  const hp::Labels groups{{1, 1, 2, 2, 3, 3, 4, 4}};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CHECK(values_at(y, hp::split_rows(y, {.test_fraction = 0.6, .seed = seed, .groups = groups}).test) == std::set{0});
  }
  CHECK(hp::split_rows(y, {.test_fraction = 0.3, .shuffle = false, .groups = groups}).test == hp::RowNumbers{6, 7});
  CHECK_ERROR("groups has 2 values for 8 rows", hp::split_rows(y, {.groups = hp::Labels{{1, 2}}}));
  CHECK_ERROR("class 1 has one group", hp::stratified_folds(y, 2, 0, {}, groups));
  CHECK_ERROR("number of groups, 4", hp::stratified_folds(y, 5, 0, {}, groups));
}

TEST_CASE("training, validation and test rows share no group") {
  const auto [data, groups] = Subjects(50, 2, 1);
  const auto [train, validation, test] = hp::split_with_validation(data, {.groups = groups});
  std::size_t subjects = 0;
  for (const hp::Dataset* part : {&train, &validation, &test}) {
    subjects += std::set<double>(part->x.col(0).begin(), part->x.col(0).end()).size();
  }
  CHECK(subjects == 50);
}

TEST_CASE("folds keep each group whole, and are nearly even in each class") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto [data, groups] = Subjects(90, 3, seed);
    const int folds = 2 + static_cast<int>(seed % 5);
    const hp::Labels fold = hp::stratified_folds(data.y, folds, seed, {}, groups);
    std::set<std::pair<int, int>> places;
    Eigen::ArrayXXi sizes = Eigen::ArrayXXi::Zero(folds, 3);
    for (Index row = 0; row < fold.size(); ++row) {
      places.emplace(groups[row], fold[row]);
      ++sizes(fold[row], data.y[row]);
    }
    CHECK(places.size() == 90);
    CHECK((sizes.colwise().maxCoeff() - sizes.colwise().minCoeff()).maxCoeff() <= 18);
  }
}

TEST_CASE("with groups, cross-validation and the choice of penalty do not reward knowing the subjects") {
  const auto [data, groups] = Subjects(60, 2, 3);
  const hp::LogisticRegression trainer;
  CHECK(hp::cross_validate(trainer, data.x, data.y).accuracy > 0.9);
  CHECK(hp::cross_validate(trainer, data.x, data.y, {.groups = groups}).accuracy < 0.7);
  CHECK(hp::choose_penalty(trainer, data.x, data.y).chosen < 2);
  CHECK(hp::choose_penalty(trainer, data.x, data.y, {.folds = {.groups = groups}}).chosen > 50);
}

TEST_CASE("copies of a row within its group do not narrow the accuracy's interval") {
  hp::Random random(5);
  const hp::Labels right = hp::Labels::NullaryExpr(200, [&] { return random.uniform() < 0.7 ? 1 : 0; });
  const hp::Labels subjects = hp::Labels::LinSpaced(200, 0, 199);
  const hp::Interval plain = hp::accuracy_interval(hp::Labels(hp::Labels::Ones(200)), right);
  const hp::Interval copied = hp::grouped_accuracy_interval(
      hp::Labels(hp::Labels::Ones(1000)), hp::Labels(right.replicate(5, 1)), hp::Labels(subjects.replicate(5, 1)));
  CHECK(copied.low == support::near(plain.low, 1e-3));
  CHECK(copied.high == support::near(plain.high, 1e-3));
}

TEST_CASE("a progress callback that throws or stops, in folds or in tuning, is not called again") {
  const hp::Dataset data = Subjects(60, 3, 4).data;
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one}) {
    for (const int last_call : {1, 7}) {
      for (const bool throws : {true, false}) {
        std::atomic<int> calls = 0;
        const auto progress = [&](const hp::Progress& /*progress*/) {
          if (++calls >= last_call && throws) throw hp::Error("the callback gave up");
          return calls < last_call;
        };
        const hp::AnyTrainer trainer{rule, {.threads = 3, .progress = progress}};
        CHECK_ERROR("callback", hp::cross_validate(trainer, data.x, data.y, {.count = 9}));
        CHECK(calls.exchange(0) == last_call);
        CHECK_ERROR("callback",
                    hp::choose_penalty(trainer, data.x, data.y, {.penalties = {1, 2}, .folds = {.count = 9}}));
        CHECK(calls == last_call);
      }
    }
  }
}

}  // namespace groups_test
