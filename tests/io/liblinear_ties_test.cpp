#include <hyperplane/io/model_file.hpp>

#include "support/files.hpp"

namespace liblinear_ties_test {

using hp::detail::concat;

/// As LIBLINEAR decides: the first of the greatest scores or, with one score, the first label only if that is positive.
int liblinear_label(const std::vector<int>& labels, const hp::Vector<double>& scores) {
  if (labels.size() == 2) return labels[scores[0] > 0 ? 0 : 1];
  return labels[hp::detail::to_size(std::max_element(scores.begin(), scores.end()) - scores.begin())];
}

TEST_CASE("an imported model settles ties as LIBLINEAR does, for any order of the labels, and after saving") {
  hp::Random random(1);
  const auto few_values = [&] { return hp::detail::to_double(random.below(3) - 1); };
  support::Folder folder;
  for (int round = 0; round < 30; ++round) {
    std::vector<int> labels(hp::detail::to_size(2 + round % 3));
    std::iota(labels.begin(), labels.end(), -1);
    random.shuffle(labels);
    const hp::Index planes = labels.size() == 2 ? 1 : std::ssize(labels);
    const hp::Matrix<double> lines = 0.75 * hp::Matrix<double>::NullaryExpr(5, planes, few_values);
    std::string text = concat("solver_type L1R_LR\nnr_class ", labels.size(), "\nlabel");
    for (const int label : labels) text += concat(' ', label);
    text += concat("\nnr_feature 4\nbias 1\nw\n", lines, '\n');
    hp::save(hp::load_pipeline(folder.file(text)), folder / "saved");
    const hp::Matrix<double> x = hp::Matrix<double>::NullaryExpr(40, 4, few_values);
    const hp::Labels predicted = hp::load_model(folder / "saved").predict(x);
    for (hp::Index row = 0; row < x.rows(); ++row) {
      CHECK(predicted[row] == liblinear_label(labels, (x.row(row) * lines.topRows(4) + lines.row(4)).transpose()));
    }
  }
}

}  // namespace liblinear_ties_test
