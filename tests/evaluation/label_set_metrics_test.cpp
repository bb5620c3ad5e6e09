#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/multi_label.hpp>
#include <hyperplane/math/argmax.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace label_set_metrics_test {

using support::near;

TEST_CASE("multi-label metrics have the values that a count by hand gives") {
  const Eigen::MatrixXi truth{{1, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 0}, {1, 0, 1, 0}};
  const Eigen::MatrixXd predicted{{1, 1, 0, 0}, {1, 1, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}};
  const hp::LabelSetScores scores(truth, predicted.sparseView());
  CHECK(scores.precision(hp::Average::micro).value() == near(3. / 4));
  CHECK(scores.recall(hp::Average::micro).value() == near(3. / 5));
  CHECK(scores.exact_match() == 0.5);
  CHECK(hp::micro_f1(truth, predicted).value() == near(6. / 9));
  CHECK(hp::macro_f1(truth, predicted).value() == near((0.5 + 1 + 0) / 3));
  CHECK(hp::macro_f1(truth, predicted.leftCols(2)).value() == near(0.5));
  CHECK(hp::micro_f1(truth, predicted, {2, 0, 1, 1}).value() == near(8. / 10));
  const hp::Matrix<int> ranked{{1, 0}, {0, 1}, {3, 2}, {2, 1}};
  CHECK(hp::precision_at_k(truth, ranked, 1) == near(2. / 4));
  CHECK(hp::precision_at_k(truth, ranked, 2, {1, 1, 0, 2}) == near(2.5 / 4));
  CHECK(!hp::micro_f1(0 * truth, 0 * truth).defined());
  CHECK_ERROR("from 1 to the 2", hp::precision_at_k(truth, ranked, 3));
  CHECK_ERROR("row 0, column 0 is 0.5", hp::micro_f1(truth, predicted / 2));
  CHECK_ERROR("predicted has 3", hp::micro_f1(truth, predicted.topRows(3)));
}

TEST_CASE("with one label a row, the multi-label metrics are those of the confusion matrix") {
  hp::Random random(4);
  const auto draw = [&] { return static_cast<int>(random.below(5)); };
  const hp::Labels truth = hp::Labels::NullaryExpr(80, draw);
  const hp::Labels predicted = hp::Labels::NullaryExpr(80, draw);
  const hp::LabelSetScores scores(hp::one_hot(truth, 5), hp::one_hot(predicted, 5));
  CHECK(scores.f1(hp::Average::micro).value() == near(hp::accuracy(truth, predicted)));
  CHECK(scores.f1(hp::Average::macro).value() ==
        near(hp::confusion_matrix(truth, predicted).f1(hp::Average::macro).value()));
}

}  // namespace label_set_metrics_test
