#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/predict_file.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"
#include "support/npy.hpp"

namespace matrix_test {

/// Three classes that overlap, in columns of very different scales.
struct Sample {
  explicit Sample(int rows = 90) : x(rows, 3), y(rows) {
    hp::Random random(3);
    for (int row = 0; row < rows; ++row) {
      y[row] = row % 3;
      list.labels.emplace_back(1, "abc"[row % 3]);
      for (int col = 0; col < 3; ++col) {
        x(row, col) = static_cast<float>((random.normal() + 2 * (col == y[row])) * (col == 0 ? 20 : 1));
      }
    }
  }

  hp::NpyMatrix mapped() { return hp::load_npy(folder.file(support::npy(x))); }

  support::Folder folder;
  hp::Matrix<float> x;
  hp::Labels y;
  hp::LabelList list;
};

TEST_CASE("a matrix is fitted as it is, in either order, with a penalty that is given or else chosen") {
  Sample sample;
  const auto expected = hp::SoftmaxRegression({.l2 = 3}).fit(sample.x.cast<double>().eval(), sample.y);
  for (const auto& x : {sample.mapped(), hp::load_npy(sample.folder.file(support::npy(Eigen::MatrixXf(sample.x))))}) {
    const auto trained = hp::train(x, sample.list, {.fit = {.l2 = 3}});
    CHECK(!trained.penalty_choice);
    CHECK(std::abs(trained.report.objective / expected.report.objective - 1) < 2e-6);
    CHECK((trained.pipeline.model().weights() - expected.model.weights()).norm() < 0.01);
    CHECK(trained.evaluation.scored_rows == "18 held-out rows");
  }
  CHECK(hp::train(sample.mapped(), sample.list).penalty_choice.has_value());
  CHECK(!hp::train(sample.mapped(), sample.list, {.fit = {.l1 = 1}}).penalty_choice);
  CHECK(hp::train(sample.mapped(), sample.list, {.fit = {.l2 = 0}}).pipeline.inference() != nullptr);
}

TEST_CASE("a saved model predicts and scores a matrix of several blocks, row for row") {
  Sample sample(4200);
  const hp::NpyMatrix x = sample.mapped();
  const auto trained = hp::train(x, sample.list, {.fit = {.l2 = 1}, .split = {.test_fraction = 0}});
  std::istringstream saved(hp::to_json_text(trained.pipeline));
  const hp::Pipeline pipeline = hp::load_pipeline(saved, "saved");
  const hp::Labels expected = pipeline.model().predict(sample.x);
  const hp::Evaluation scores = hp::evaluate(pipeline, x, sample.list, 0, true);
  CHECK(trained.evaluation.predicted == expected);
  CHECK(scores.predicted == expected);
  CHECK(scores.truth == sample.y);
  CHECK(std::get<hp::Matrix<double>>(scores.features) == sample.x.cast<double>());
  std::string csv;
  hp::predict_file(pipeline, x, [&](std::string_view lines) { csv += lines; });
  CHECK(csv == support::lines("prediction", 4200, [&](int row) { return std::string(1, "abc"[expected[row]]); }));
}

TEST_CASE("what does not suit a matrix is refused") {
  Sample sample;
  const hp::NpyMatrix x = sample.mapped();
  CHECK_ERROR("`.drop`", hp::train(x, sample.list, {.columns = {.drop = {"1"}}}));
  CHECK_ERROR("`.missing`", hp::train(x, sample.list, {.format = {.missing = {"-999"}}}));
  CHECK_ERROR("`.group`", hp::train(x, sample.list, {.group = "id"}));
  CHECK_ERROR("has 2 labels", hp::train(x, {{"a", "b"}}));
  const hp::Model<double> narrow(hp::Rule::logistic, hp::Matrix<double>{{1, 2}}, hp::Vector<double>::Zero(1),
                                 hp::Labels{{0, 1}});
  CHECK_ERROR("3 columns, but the model has 2", hp::evaluate(narrow, x, sample.list));

  hp::LabelList other = sample.list;
  other.labels[4] = "";
  CHECK_ERROR("no label for row 5", hp::train(x, other));
  for (std::size_t row = 0; row < other.labels.size(); ++row) other.labels[row] = std::to_string(row) + ",a";
  CHECK_ERROR("needs classes", hp::train(x, other));
  sample.x(7, 2) = std::numeric_limits<float>::quiet_NaN();
  CHECK_ERROR("NaN at [7, 2]", hp::train(sample.mapped(), sample.list));
}

TEST_CASE("a file of labels may have a header, empty lines and quotes, but not a row too many") {
  Sample sample;
  const auto train_under = [&](const std::string& first_line) {
    const auto text = support::lines(first_line, 90, [](int row) {
      return hp::Names{"a", "\"b, \"\"c\"\"\""}[row % 2 != 0];
    });
    return hp::train(sample.mapped(), hp::load_labels(sample.folder.file(text)), {.fit = {.l2 = 1}});
  };
  const auto trained = train_under("kind");
  CHECK(trained.pipeline.class_names() == hp::Names{"a", "b, \"c\""});
  CHECK_SAYS("as a header", trained.evaluation.remarks.notes);
  CHECK(train_under("0\n \n").report.objective == trained.report.objective);
  CHECK_ERROR("several columns", train_under("id,kind"));
  CHECK_ERROR("has 91 lines", train_under("a"));
}

}  // namespace matrix_test
