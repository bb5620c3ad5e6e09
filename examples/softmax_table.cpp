// From scores to probabilities, to the most probable class, to its one-hot row.
#include <iostream>

#include <hyperplane/math/argmax.hpp>
#include <hyperplane/math/softmax.hpp>

namespace hp = hyperplane;

int main() {
  const hp::Matrix<double> scores{{0.717855, 0.620096, 0.505516, 0.541942, 0.958234},
                                  {2, 1, 0, -1, -2},
                                  {1000, 1001, 1002, 999, 0}};  // exp(1000) overflows, but softmax does not.

  const auto probabilities = hp::softmax(scores);
  const auto winners = hp::argmax(probabilities);
  const auto one_hot = hp::one_hot(winners, scores.cols());

  for (hp::Index row = 0; row < scores.rows(); ++row) {
    std::cout << "scores   " << scores.row(row) << "\nsoftmax  " << probabilities.row(row) << "\nargmax   "
              << winners[row] << "\none-hot  " << one_hot.row(row) << "\n\n";
  }
}
