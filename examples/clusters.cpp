// Three Gaussian clusters, with the lines that one-vs-rest draws and the regions that softmax gives them.
#include <iostream>

#include <hyperplane/hyperplane.hpp>
#include <hyperplane/plot/plot.hpp>

namespace hp = hyperplane;

int main() {
  const hp::Matrix<double> centres{{3, 5}, {1, 1}, {5, 2}};
  hp::Random random(1);
  hp::Matrix<double> x(150, 2);
  hp::Labels y(150);
  for (int row = 0; row < 150; ++row) {
    y[row] = row % 3;
    for (const int column : {0, 1}) x(row, column) = centres(y[row], column) + 0.8 * random.normal();
  }

  const hp::Names classes{"(3, 5)", "(1, 1)", "(5, 2)"};
  const hp::Names features{"x", "y"};
  hp::side_by_side({hp::region_plot(hp::OneVsRest().fit(x, y).model, x, y, {"One-vs-rest", classes, features}),
                    hp::region_plot(hp::SoftmaxRegression().fit(x, y).model, x, y, {"Softmax", classes, features})})
      .save("clusters.svg");
  std::cout << "Wrote clusters.svg\n";
}
