// Which measurements tell Iris virginica from Iris versicolor? A table of coefficients with standard errors.
#include <iostream>

#include <hyperplane/hyperplane.hpp>

namespace hp = hyperplane;

int main() {
  const hp::Dataset iris = hp::load_iris();

  // The first 50 rows are setosa.
  const hp::InferredFit fit = hp::infer(hp::LogisticRegression({.l2 = 0}), iris.x.bottomRows(100), iris.y.tail(100));
  std::cout << hp::to_text(fit.inference, iris.feature_names, iris.class_names);

  try {
    hp::infer(hp::SoftmaxRegression({.l2 = 0}), iris.x, iris.y, {}, {.feature_names = iris.feature_names});
  } catch (const hp::NoInference& reason) {
    std::cout << "\nWith setosa too, " << reason.what() << '\n';
  }
}
