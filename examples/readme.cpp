#include <hyperplane/hyperplane.hpp>

#include <iostream>

namespace hp = hyperplane;

int main() {
  const auto [train, test] = hp::split(hp::load_iris(), {.test_fraction = 0.2, .seed = 7});
  const auto [model, report] = hp::SoftmaxRegression().fit(train.x, train.y);
  std::cout << "accuracy " << hp::accuracy(test.y, model.predict(test.x)) << '\n';
}
