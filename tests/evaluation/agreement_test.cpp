// Compares metrics with scikit-learn and inference with statsmodels. The build defines HYPERPLANE_PEER_ANSWERS, the
// file that agreement.py writes, only with HYPERPLANE_TOOL_TESTS.
#ifdef HYPERPLANE_PEER_ANSWERS

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/inference.hpp>

#include "support/checks.hpp"

namespace agreement_test {

class PeerAnswers {
 public:
  explicit PeerAnswers(const std::string& data_set) : prefix_(data_set + '.') {
    std::ifstream file(HYPERPLANE_PEER_ANSWERS);
    hp::Index rows = 0, cols = 0;
    for (std::string name; file >> name >> rows >> cols;) {
      hp::Matrix<double>& table = tables_[name] = hp::Matrix<double>(rows, cols);
      for (hp::Index i = 0; i < table.size(); ++i) file >> table.data()[i];
    }
  }

  const hp::Matrix<double>& operator[](const std::string& key) const { return tables_.at(prefix_ + key); }

  /// Takes our numbers row by row.
  void check(const std::string& key, const hp::NumbersView& ours) const {
    const hp::Matrix<double>& theirs = (*this)[key];
    CAPTURE(prefix_ + key);
    REQUIRE(ours.size() == theirs.size());
    for (hp::Index i = 0; i < ours.size(); ++i) CHECK(ours[i] == support::near(theirs.data()[i], 1e-6));
  }

 private:
  std::string prefix_;
  std::map<std::string, hp::Matrix<double>> tables_;
};

std::vector<double> coordinates(const hp::Curve& curve) {
  std::vector<double> numbers;
  for (const hp::CurvePoint& point : curve.points) numbers.insert(numbers.end(), {point.x, point.y});
  return numbers;
}

TEST_CASE("metrics agree with scikit-learn") {
  for (const char* data_set : {"cancer", "wine", "digits"}) {
    const PeerAnswers peer(data_set);
    const hp::Labels truth = peer["truth"].cast<int>();
    const hp::Labels predicted = peer["predicted"].cast<int>();
    const hp::Matrix<double>& p = peer["probabilities"];
    const hp::NumbersView weights = peer["weights"];

    const hp::Interval interval = hp::accuracy_interval(truth, predicted);
    peer.check("accuracy", {hp::accuracy(truth, predicted, weights)});
    peer.check("interval", {interval.low, interval.high});
    peer.check("log_loss", {hp::log_loss(truth, p, {}, weights)});
    peer.check("brier", {hp::brier_score(truth, p, {}, weights)});
    peer.check("top_2", {hp::top_k_accuracy(truth, p, 2, {}, weights)});

    const auto confusion = hp::confusion_matrix(truth, predicted, {}, weights);
    peer.check("confusion", confusion.counts().reshaped<Eigen::RowMajor>());
    peer.check("balanced", {confusion.balanced_accuracy().value()});
    std::vector<double> table;
    const auto add = [&](auto which) {
      table.insert(table.end(),
                   {confusion.precision(which).value(), confusion.recall(which).value(), confusion.f1(which).value()});
    };
    for (hp::Index k = 0; k < confusion.size(); ++k) add(k);
    for (const auto average : {hp::Average::macro, hp::Average::weighted, hp::Average::micro}) add(average);
    peer.check("precision_recall_f1", table);

    peer.check("roc_auc", {hp::roc_auc(truth, p.col(1), 1, weights).value()});
    peer.check("average_precision", {hp::average_precision(truth, p.col(1), 1, weights).value()});
    peer.check("roc", coordinates(hp::roc_curve(truth, p.col(1), 1, weights)));
    peer.check("precision_recall", coordinates(hp::precision_recall_curve(truth, p.col(1), 1, weights)));
    std::vector<double> bins;
    for (const auto& bin : hp::calibration_bins(truth, p.col(1), 1)) {
      bins.insert(bins.end(), {bin.observed, bin.predicted});
    }
    peer.check("calibration", bins);
  }
}

TEST_CASE("inference agrees with statsmodels") {
  for (const char* data_set : {"spector", "fair", "election", "tumours"}) {
    const PeerAnswers peer(data_set);
    const hp::Labels y = peer["y"].cast<int>();
    const hp::Rule rule = y.maxCoeff() == 1 ? hp::Rule::logistic : hp::Rule::softmax;
    const hp::Inference inference = hp::infer({rule, {.l2 = 0}}, peer["x"], y).inference;
    std::vector<double> table;
    for (const hp::Coefficient& row : inference.coefficients) {
      table.insert(table.end(),
                   {row.estimate, row.std_error, row.z(), row.p_value(), row.interval().low, row.interval().high});
    }
    peer.check("table", table);
    peer.check("deviances_and_aic", {inference.deviance, inference.null_deviance, inference.aic()});
  }
}

TEST_CASE("clustered standard errors agree with statsmodels") {
  for (const char* data_set : {"fair_by_job", "election_by_age"}) {
    const PeerAnswers peer(data_set);
    const hp::Labels y = peer["y"].cast<int>();
    const hp::AnyTrainer trainer(y.maxCoeff() == 1 ? hp::Rule::logistic : hp::Rule::softmax, {.l2 = 0});
    const auto errors = [&](const auto& x, const hp::NumbersView& weights) {
      const hp::InferredFit fit = hp::infer(trainer, x, y, weights, {.groups = peer["groups"].cast<int>()});
      std::vector<double> all;
      all.reserve(fit.inference.coefficients.size());
      for (const hp::Coefficient& row : fit.inference.coefficients) all.push_back(row.std_error);
      return all;
    };
    peer.check("errors", errors(peer["x"], {}));
    peer.check("weighted_errors", errors(hp::SparseMatrix<double>(peer["x"].sparseView()), peer["weights"]));
  }
}

}  // namespace agreement_test

#endif
