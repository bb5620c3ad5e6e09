// A linear probe on float embeddings in a std::vector. Unit-length rows need large weights, so the default penalty is
// too strong for them, and cross-validation picks a better one.
#include <algorithm>
#include <iostream>
#include <vector>

#include <hyperplane/evaluation/tuning.hpp>
#include <hyperplane/hyperplane.hpp>

namespace hp = hyperplane;

constexpr int dimensions = 128;

struct Embedded {
  std::vector<float> values;
  std::vector<int> labels;
};

/// Stands in for a neural network: noise, a hint of the topic, and a direction that all embeddings share.
Embedded embed(int count, hp::Random& random) {
  Embedded made;
  for (int row = 0; row < count; ++row) {
    Eigen::VectorXd embedding = Eigen::VectorXd::NullaryExpr(dimensions, [&] { return 2 + random.normal(); });
    const int topic = made.labels.emplace_back(std::min(row % 8, 4));  // Half of the rows are of the last topic.
    embedding[topic] += 4;
    for (const double value : embedding.normalized()) made.values.push_back(static_cast<float>(value));
  }
  return made;
}

int main() {
  hp::Random random(1);
  const Embedded train = embed(500, random);
  const Embedded test = embed(500, random);
  const auto x = hp::rows(train.values, dimensions);  // A view: nothing is copied.

  const auto show = [&](double l2, const hp::Model<float>& model) {
    const auto unseen = hp::rows(test.values, dimensions);
    std::cout << "l2 = " << l2 << ": accuracy " << hp::accuracy(test.labels, model.predict(unseen)) << ", log-loss "
              << hp::log_loss(test.labels, model.predict_proba(unseen)) << '\n';
  };
  show(1, hp::SoftmaxRegression().fit(x, train.labels).model);
  const auto tuned = hp::fit_tuned(hp::SoftmaxRegression(), x, train.labels);
  show(tuned.choice.chosen, tuned.model);
}
