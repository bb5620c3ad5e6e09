// What the fuzzer runs. Any input may be refused with hp::Error; all else that goes wrong is a finding.
#pragma once

#include <sstream>
#include <stdexcept>

#include <hyperplane/data/detail/encoding/encoding_learner.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/evaluation.hpp>
#include <hyperplane/pipeline/predict_file.hpp>

namespace fuzz {

namespace hp = hyperplane;

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

inline hp::Model<double> model_of_ones(hp::Index features) {
  return {hp::Rule::logistic, hp::Matrix<double>::Ones(1, features), hp::Vector<double>::Zero(1), hp::Labels{{0, 1}}};
}

inline hp::Index predicted_rows(const hp::Pipeline& pipeline, const std::string& text) {
  std::istringstream stream(text);
  hp::Index lines = -1;
  hp::predict_file(pipeline, {stream, "input"},
                   [&](std::string_view csv) { lines += hp::detail::count_line_ends(csv); });
  return lines;
}

/// What was saved must load, and save again to the same text.
inline void check_round_trip(const hp::Pipeline& pipeline) {
  try {
    std::istringstream saved(hp::to_json_text(pipeline));
    require(hp::to_json_text(hp::load_pipeline(saved, "saved")) == saved.str(), "the model changed on the way");
  } catch (const hp::Error& error) {
    throw std::logic_error(error.what());
  }
}

inline void csv(const std::string& text) {
  std::istringstream stream(text);
  const hp::Table table = hp::read_table({stream, "input"});
  const hp::ColumnOptions options{.text = text.size() % 4 == 0 ? hp::Names{"1"} : hp::Names(),
                                  .multi_label = text.find("tags") == std::string::npos ? "" : ","};
  hp::detail::EncodingLearner learner(
      table.layout(), hp::detail::find_label(table.layout(), options, [&](const auto& visit) { visit(table); }),
      options);
  learner.add(table);
  hp::Remarks remarks;
  const hp::Encoding encoding = learner.finish({}, remarks);
  const hp::Pipeline pipeline(model_of_ones(encoding.features()), {"0", "1"}, encoding);
  check_round_trip(pipeline);
  require(pipeline.predict(table).classes.size() == table.rows(), "rows were lost");
  predicted_rows(pipeline, text);
  if (options.multi_label.empty()) {
    learner.class_names();
    return;
  }
  hp::detail::LabelCollector lists(learner.label().missing_rule);
  lists.add(table, learner.label().position);
  hp::Names labels =
      hp::detail::label_names_of(table.layout(), learner.label().position, lists.summary(), ",", remarks.notes);
  const hp::Index known = std::ssize(labels);
  require(lists.sets(labels, ",", "input", remarks.notes).cols() == known, "a label of the file is not among its own");
}

inline void label_lists(const hp::MultiLabelDataset& data) {
  require(data.x.rows() == data.y.rows() && data.y.cols() == std::ssize(data.class_names), "rows and labels differ");
  for (hp::Index row = 0; row < data.y.rows(); ++row) {
    const auto labels = hp::detail::labels_of_row(data.y, row);
    require(std::adjacent_find(labels.begin(), labels.end(), std::greater_equal()) == labels.end() &&
                (labels.empty() || labels.back() < data.y.cols()),
            "a bad label");
  }
}

inline void libsvm(const std::string& text) {
  predicted_rows(model_of_ones(5), text);
  std::istringstream stream(text);
  if (text.find(',') != std::string::npos) return label_lists(hp::load_multi_label_libsvm({stream, "input"}));
  const hp::SparseDataset data = hp::load_libsvm({stream, "input"});
  require(data.x.rows() == data.y.size(), "rows and labels differ");
  for (hp::Index row = 0; row < data.x.rows(); ++row) {
    hp::Index previous = -1;
    for (hp::SparseMatrix<double>::InnerIterator entry(data.x, row); entry; previous = entry.col(), ++entry) {
      require(entry.col() > previous && entry.col() < data.x.cols() && hp::detail::is_finite(entry.value()),
              "a bad entry");
    }
  }
}

inline void model(const std::string& text) {
  std::istringstream stream(text);
  const hp::Pipeline pipeline = hp::load_pipeline(stream, "input");
  check_round_trip(pipeline);
  hp::for_each_coefficient(
      pipeline, [](const hp::NamedCoefficient& row) { require(hp::detail::is_finite(row.weight), "a bad weight"); });
  predicted_rows(pipeline, pipeline.encoding() ? "1,30,Rome,very good,stay\n" : "1 1:1\n");
}

/// The bytes are read as labels if they can be, and then as a matrix.
inline void npy(const std::string& bytes) {
  hp::LabelList labels;
  try {
    labels = hp::detail::npy_labels(bytes, "input");
  } catch (const hp::Error&) {
    labels.file = "no labels";
  }
  const hp::NpyMatrix x(bytes, "input");
  require(x.rows() * x.cols() < std::ssize(bytes), "there are more cells than bytes");
  hp::Index lines = -1;
  hp::predict_file(model_of_ones(x.cols()), x,
                   [&](std::string_view csv) { lines += hp::detail::count_line_ends(csv); });
  require(lines == x.rows(), "rows were lost");
  if (labels.labels.empty()) return;
  hp::Names notes;
  const hp::detail::MatrixLabels matched(labels, x, notes);
  require(matched.numbered(matched.classes(), notes).size() == x.rows(), "labels were lost");
}

/// Whether the target accepted the input.
inline bool run(std::string_view target, const std::string& input) {
  try {
    (target == "csv" ? csv : target == "libsvm" ? libsvm : target == "npy" ? npy : model)(input);
    return true;
  } catch (const hp::Error&) {
    return false;
  }
}

}  // namespace fuzz
