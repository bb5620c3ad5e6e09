// Trains two classifiers on Iris, scores them on rows that they have not seen, and plots the result.
#include <iomanip>
#include <iostream>

#include <hyperplane/hyperplane.hpp>
#include <hyperplane/plot/plot.hpp>

namespace hp = hyperplane;

void print_scores(const char* name, const hp::Model<double>& model, const hp::Dataset& test) {
  const hp::Labels predicted = model.predict(test.x);
  std::cout << name << ": accuracy " << std::fixed << std::setprecision(3) << hp::accuracy(test.y, predicted) << " on "
            << test.y.size() << " held-out rows\n"
            << hp::to_text(hp::confusion_matrix(test.y, predicted), test.class_names) << '\n';
}

int main() {
  const hp::Dataset iris = hp::load_csv(HYPERPLANE_DATA_DIR "/iris.csv", {.label = "species"});
  const auto [train, test] = hp::split(iris, {.test_fraction = 0.2});

  const hp::Model softmax = hp::SoftmaxRegression().fit(train.x, train.y).model;
  const hp::Model pairs = hp::OneVsOne().fit(train.x, train.y).model;
  print_scores("Softmax", softmax, test);
  print_scores("One-vs-one", pairs, test);

  hp::pca_plot(iris.x, iris.y, softmax.predict(iris.x),
               {.title = "All 150 irises, and what softmax makes of them", .class_names = iris.class_names})
      .save("iris.svg");
  std::cout << "Wrote iris.svg\n";
}
