// Iris by one-vs-one voting and by per-sample softmax SGD, each first as textbooks do it and then with the defaults.
#include <iomanip>
#include <iostream>

#include <hyperplane/hyperplane.hpp>

namespace hp = hyperplane;

/// A random start, and neither a penalty nor an intercept.
hp::Options textbook(const hp::Solver& solver) {
  return {.l2 = 0, .intercept = false, .solver = solver, .start = hp::RandomStart{.seed = 1}};
}

int main() {
  const hp::Dataset iris = hp::load_csv(HYPERPLANE_DATA_DIR "/iris.csv", {.label = "species"});
  const auto rows = hp::split(iris, {.test_fraction = 0.2});

  const auto show = [&](const char* name, const auto& trainer) {
    const auto [model, report] = trainer.fit(rows.train.x, rows.train.y);
    std::cout << name << ": held-out accuracy " << std::fixed << std::setprecision(3)
              << hp::accuracy(rows.test.y, model.predict(rows.test.x)) << ", log-loss "
              << hp::log_loss(rows.test.y, model.predict_proba(rows.test.x)) << ", after " << report.passes
              << " passes\n";
  };

  show("One-vs-one, textbook", hp::OneVsOne(textbook(hp::GradientDescent{.epochs = 1000, .learning_rate = 0.02})));
  show("One-vs-one, defaults", hp::OneVsOne());

  const hp::Sgd in_file_order{.epochs = 100, .learning_rate = 0.01, .shuffle = false};
  show("Softmax SGD, textbook", hp::SoftmaxRegression(textbook(in_file_order)));
  show("Softmax SGD, defaults", hp::SoftmaxRegression({.solver = hp::Sgd{}}));
}
