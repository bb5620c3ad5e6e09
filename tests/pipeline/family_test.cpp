// Support vector machines and multi-label models, from raw rows to saved pipelines.
#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/pipeline/predict_file.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"
#include "support/npy.hpp"
#include "support/problems.hpp"

namespace family_test {

using hp::detail::concat;
using support::distance;
using support::near;

/// Rows with any of three labels, as each kind of file holds them.
struct Tagged {
  explicit Tagged(int rows = 120) : sets(rows, 3) {
    hp::Random random(7);
    x = (100 * support::normal_matrix(rows, 3, random)).array().round() / 100;
    for (int row = 0; row < rows; ++row) {
      std::string names;
      std::string numbers;
      for (int label = 0; label < 3; ++label) {
        sets(row, label) = row + 1 < rows && x(row, label) + 0.7 * random.normal() > 0.6;
        if (sets(row, label) == 0) continue;
        names += concat(names.empty() ? "" : "|", hp::Names{"cat", "dog", "eel"}[hp::detail::to_size(label)]);
        numbers += concat(numbers.empty() ? "" : ",", 1 + 4 * label);
      }
      table += concat(x(row, 0), ',', x(row, 1), ',', names, ',', x(row, 2), '\n');
      libsvm += concat(numbers, " 1:", x(row, 0), " 2:", x(row, 1), " 3:", x(row, 2), '\n');
      lines += names + '\n';
    }
  }

  support::Folder folder;
  hp::Matrix<double> x;
  Eigen::MatrixXi sets;
  std::string table = "a,b,tags,c\n";
  std::string libsvm;
  std::string lines;
};

hp::TrainingOptions as_given(hp::Loss loss = hp::Loss::log) {
  return {.columns = {.multi_label = "|"}, .fit = {.l2 = 1, .loss = loss}, .standardize = false};
}

std::string predicted(const hp::Pipeline& pipeline, const std::filesystem::path& path) {
  std::string csv;
  hp::predict_file(pipeline, path, [&](std::string_view lines) { csv += lines; });
  return csv;
}

TEST_CASE("a table, a LIBSVM file and a matrix with the same label sets give MultiLabel's model, and its scores") {
  Tagged data;
  const auto table = data.folder.file(data.table);
  const auto libsvm = data.folder.file(data.libsvm);
  const hp::NpyMatrix matrix = hp::load_npy(data.folder.file(support::npy(data.x)));
  const hp::LabelList lines = hp::load_labels(data.folder.file(data.lines));
  for (const hp::Loss loss : {hp::Loss::log, hp::Loss::squared_hinge}) {
    const hp::TrainingOptions options = as_given(loss);
    const auto model = hp::MultiLabel(options.fit).fit(data.x, data.sets).model;
    const std::vector all{hp::train(table, options), hp::train(libsvm, {.fit = options.fit}),
                          hp::train(matrix, lines, options)};
    for (std::size_t i = 0; i < all.size(); ++i) {
      hp::save(all[i].pipeline, data.folder / "model");
      const hp::Pipeline saved = hp::load_pipeline(data.folder / "model");
      CHECK(saved.model().loss() == loss);
      CHECK(distance(saved.model().weights(), model.weights()) < 1e-2);
      CHECK(all[i].evaluation.rows() == 24);
      const hp::Evaluation rows =
          i == 2 ? hp::evaluate(saved, matrix, lines) : hp::evaluate(saved, i == 0 ? table : libsvm);
      CHECK(rows.label_sets->truth.toDense() == data.sets);
      CHECK(rows.label_sets->predicted.toDense() == saved.model().predict_sets(data.x).toDense());
      CHECK(nlohmann::json::parse(hp::summary_json(rows, saved.class_names()))["micro_f1"].get<double>() ==
            hp::micro_f1(data.sets, rows.label_sets->predicted).value());
      CHECK_ERROR("several labels", rows.accuracy());
    }
  }
}

TEST_CASE("a multi-label pipeline lists the labels that pass its threshold, with its own separator") {
  Tagged data;
  hp::TrainingOptions options = as_given();
  options.keep_features = true;
  const hp::TrainedPipeline trained = hp::train(data.folder.file(data.table), options);
  const auto rows = data.folder.file("a,b,c\n3,-3,3\n-3,-3,-3\n");
  CHECK(predicted(trained.pipeline, rows) == "prediction\ncat|eel\n\"\"\n");
  CHECK(predicted(trained.pipeline.with_threshold(1e-9), rows) == "prediction\ncat|dog|eel\ncat|dog|eel\n");
  const hp::Prediction one = trained.pipeline.predict({{"a", 3}, {"b", 3}, {"c", -3}});
  CHECK(one.labels == hp::Names{"cat", "dog"});
  CHECK(one.probabilities.sum() > 1.9);
  support::check_mentions(hp::html_report(trained), "micro F1");
  const hp::Evaluation later =
      hp::evaluate(trained.pipeline, data.folder.file("a,b,c,tags\n3,-3,-3,Cat | fox\n0,0,0,?\n"));
  CHECK(hp::micro_f1(later.label_sets->truth, later.label_sets->predicted).value() == near(2. / 3));
  CHECK_SAYS("no row can get: \"fox\"", later.remarks.warnings);
  CHECK_SAYS("1 row whose labels are marked as missing", later.remarks.warnings);
}

TEST_CASE("folds score each row's label set by a model that has not seen it") {
  Tagged data;
  hp::TrainingOptions options = as_given();
  options.folds = 3;
  const hp::Evaluation rows = hp::train(data.folder.file(data.table), options).evaluation;
  const hp::MultiLabelValidation expected = hp::cross_validate(hp::MultiLabel(), data.x, data.sets, {.count = 3});
  CHECK(rows.label_sets->truth.toDense() == data.sets);
  CHECK(rows.label_sets->predicted.toDense() == expected.rows.predicted.toDense());
}

TEST_CASE("a chosen threshold gives its goal on the pooled labels, and a weight counts like copies of its row") {
  Tagged data(300);
  hp::TrainingOptions options = as_given();
  options.threshold_for = hp::RecallAtLeast{0.95};
  options.split.test_fraction = 0;
  const hp::TrainedPipeline trained = hp::train(data.folder.file(data.table), options);
  const hp::LabelSetScores scores(data.sets, trained.evaluation.label_sets->predicted);
  CHECK(trained.pipeline.model().threshold() < 0.3);
  CHECK(scores.recall(hp::Average::micro).value() == near(0.95, 0.03));

  options = as_given();
  const auto copies = hp::train(data.folder.file("x,tags\n1,a|b\n1,a|b\n2,a\n3,\n3,\n3,\n4,b\n"), options);
  options.columns.weight = "n";
  const auto weighted = hp::train(data.folder.file("x,tags,n\n1,a|b,2\n2,a,1\n9,c,0\n3,,3\n4,b,1\n"), options);
  CHECK(distance(weighted.pipeline.model().weights(), copies.pipeline.model().weights()) < 1e-3);
}

TEST_CASE("lists of labels are pointed out, and what does not suit them is refused") {
  Tagged data;
  const auto table = data.folder.file(data.table);
  CHECK_SAYS("`.multi_label` \"|\"", hp::train(table, {.columns = {.label = "tags"}}).evaluation.remarks.warnings);
  CHECK_SAYS("no row has several", hp::train(table, {.columns = {.multi_label = ";"}}).evaluation.remarks.warnings);
  const auto codes = hp::train(data.folder.file("x,tags\n1,EU|NA\n2,NA\n3,AS|NA\n4,NA\n"), as_given());
  CHECK(codes.rows == 4);
  CHECK_SAYS("every row has the label \"NA\"", codes.evaluation.remarks.notes);
  CHECK_ERROR("leave out `.rule`", hp::train(table, {.columns = {.multi_label = "|"}, .rule = hp::Rule::softmax}));
  CHECK_ERROR("leave out `.positive`", hp::train(data.folder.file(data.libsvm), {.positive = "1"}));
  CHECK_ERROR("one label each", hp::train(data.folder.file(data.libsvm), {.calibrate = true}));
  CHECK_ERROR("`.multi_label`", hp::train(table, {.columns = {.label = "tags"}, .rule = hp::Rule::multi_label}));
  CHECK_ERROR("which column lists", hp::train(data.folder.file("a,b\n1,x|y\n2,y\n"), as_given()));
  CHECK_ERROR("memory of one process", hp::train_streaming(table, as_given()));
  CHECK_ERROR("memory of one process", hp::train_streaming(data.folder.file(data.libsvm), {}));
}

TEST_CASE("the commas between labels and those in numbers are told apart") {
  support::Folder folder;
  const auto weights = [&](const char* separator, const char* row_with_one, const char* row_with_two) {
    const auto row = [&](int i) { return concat(i % 7, i % 2 == 0 ? row_with_one : row_with_two); };
    const auto path = folder.file(support::lines(concat("size", separator, "way", separator, "tags"), 40, row));
    const hp::Pipeline pipeline = hp::train(path, {.columns = {.multi_label = ","}}).pipeline;
    CHECK(pipeline.class_names().size() == 2);
    CHECK(hp::evaluate(pipeline, path).label_sets->truth.nonZeros() == 60);
    return pipeline.model().weights();
  };
  const hp::Matrix<double> expected = weights(",", ".5,up,1", ".25,down,\"1,5\"");
  CHECK(weights(";", ".5;up;1", ".25;down;1,5") == expected);
  CHECK(weights(";", ",5;up;1", ",25;down;1,5") == expected);
  const auto row = [](int i) { return concat(i, ",5;up;", i % 2 == 0 ? "cat" : "dog"); };
  CHECK(support::table_of(support::lines("size;way;kind", 40, row)).width() == 3);
}

TEST_CASE("an SVM's pipeline gives scores, and streaming comes close to its optimum") {
  support::Folder folder;
  hp::Random random(2);
  const auto row = [&](int i) {
    return concat(random.normal() + i % 3, ',', random.normal() + (i % 3 == 1), ',', "abc"[i % 3]);
  };
  const auto path = folder.file(support::lines("x,z,label", 300, row));
  for (const hp::Loss loss : {hp::Loss::squared_hinge, hp::Loss::hinge}) {
    const hp::TrainingOptions options{.fit = {.loss = loss}, .keep_features = true};
    const hp::TrainedPipeline exact = hp::train(path, options);
    CHECK(exact.pipeline.model().rule() == hp::Rule::one_vs_rest);
    CHECK(exact.evaluation.accuracy() > 0.5);
    CHECK_ERROR("only scores", exact.evaluation.log_loss());
    CHECK(hp::summary_json(exact).find("log_loss") == std::string::npos);
    support::check_mentions(hp::html_report(exact), "ROC area");
    support::check_mentions(std::get<std::string>(exact.pipeline.standard_errors()), "support vector machine");
    const hp::Prediction one = exact.pipeline.predict({{"x", 5}, {"z", -1}});
    CHECK((one.label == "c" && one.probabilities.size() == 0 && hp::argmax(one.class_scores) == 2));
    const hp::TrainedPipeline streamed = hp::train_streaming(path, options);
    CHECK(streamed.pipeline.model().loss() == loss);
    CHECK(streamed.report.objective == near(exact.report.objective, 0.02));
  }
  CHECK_ERROR("softmax has the log-loss",
              hp::train(path, {.rule = hp::Rule::softmax, .fit = {.loss = hp::Loss::hinge}}));
}

}  // namespace family_test
