// Chooses an L1 penalty by cross-validation, on data in which only three of thirty features matter.
#include <iostream>

#include <hyperplane/evaluation/tuning.hpp>
#include <hyperplane/hyperplane.hpp>
#include <hyperplane/plot/plot.hpp>

namespace hp = hyperplane;

int main() {
  hp::Random random(1);
  const hp::Matrix<double> x = hp::Matrix<double>::NullaryExpr(300, 30, [&] { return random.normal(); });
  hp::Labels y(x.rows());
  for (hp::Index row = 0; row < x.rows(); ++row) {
    y[row] = random.uniform() < hp::sigmoid(2 * x(row, 0) - 1.5 * x(row, 1) + x(row, 2));
  }

  const hp::LogisticRegression trainer;
  const auto [model, report, choice] = hp::fit_tuned(trainer, x, y, {.penalty = hp::Penalty::l1});
  std::cout << "l1 = " << choice.chosen << " keeps " << (model.weights().array() != 0).count() << " of " << x.cols()
            << " features\nThe first five weights: " << model.weights().leftCols(5) << '\n';

  const auto path = hp::penalty_path(trainer, x, y);
  hp::side_by_side({hp::penalty_plot({"l1", choice.penalties, choice.losses, choice.chosen}),
                    hp::path_plot(path.penalties, path.weights())})
      .save("penalty.svg");
  std::cout << "Wrote penalty.svg\n";
}
