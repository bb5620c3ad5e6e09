// Times each public function on a table of numbers: functions FOLDER [NAME...]
// Prints a line for each, with its name and its best time in seconds.
#include <hyperplane/hyperplane.hpp>
#include <hyperplane/io/c_export.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/onnx_export.hpp>
#include <hyperplane/pipeline/evaluation.hpp>
#include <hyperplane/pipeline/predict_file.hpp>
#include <hyperplane/pipeline/train.hpp>
#include <hyperplane/plot/plot.hpp>

#include <cstdio>
#include <set>
#include <sstream>
#include <string>

#include "timing.hpp"

namespace hp = hyperplane;

namespace {

class Functions {
 public:
  Functions(const std::filesystem::path& folder, std::set<std::string> wanted)
      : wanted_(std::move(wanted)),
        file_(folder / "data.csv"),
        data_(hp::load_csv(file_)),
        model_(hp::SoftmaxRegression().fit(data_.x, data_.y).model),
        scores_(model_.decision_function(data_.x)),
        p_(model_.predict_proba(data_.x)),
        predicted_(model_.predict(data_.x)) {}

  void kernels() const {
    hp::Matrix<double> out = scores_;
    time("softmax", [&] { return hp::softmax(scores_); });
    time("softmax into out", [&] { return hp::softmax(scores_, out), 0; });
    time("log_softmax", [&] { return hp::log_softmax(scores_); });
    time("logsumexp", [&] { return hp::logsumexp(scores_); });
    time("sigmoid", [&] { return hp::sigmoid(scores_); });
    time("log_sigmoid", [&] { return hp::log_sigmoid(scores_); });
    time("argmax", [&] { return hp::argmax(scores_); });
    time("one_hot", [&] { return hp::one_hot(data_.y, p_.cols()); });
  }

  void predictions() const {
    const hp::Model pairs = hp::OneVsOne().fit(data_.x, data_.y).model;
    time("predict", [&] { return model_.predict(data_.x); });
    time("predict_proba", [&] { return model_.predict_proba(data_.x); });
    time("decision_function", [&] { return model_.decision_function(data_.x); });
    time("signed_distance", [&] { return model_.signed_distance(data_.x); });
    time("one-vs-one predict", [&] { return pairs.predict(data_.x); });
    time("one-vs-one predict_proba", [&] { return pairs.predict_proba(data_.x); });
  }

  void metrics() const {
    const hp::Labels& y = data_.y;
    const hp::Vector<double> first = p_.col(0);
    time("accuracy", [&] { return hp::accuracy(y, predicted_); });
    time("accuracy_interval", [&] { return hp::accuracy_interval(y, predicted_); });
    time("majority_baseline", [&] { return hp::majority_baseline(y); });
    time("log_loss", [&] { return hp::log_loss(y, p_); });
    time("brier_score", [&] { return hp::brier_score(y, p_); });
    time("top_k_accuracy", [&] { return hp::top_k_accuracy(y, p_, 2); });
    time("confusion_matrix", [&] { return hp::confusion_matrix(y, predicted_); });
    time("roc_auc", [&] { return hp::roc_auc(y, first, 0); });
    time("average_precision", [&] { return hp::average_precision(y, first, 0); });
    time("roc_curve", [&] { return hp::roc_curve(y, first, 0); });
    time("precision_recall_curve", [&] { return hp::precision_recall_curve(y, first, 0); });
    time("calibration_bins", [&] { return hp::calibration_bins(y, first, 0); });
  }

  void fits() const {
    const hp::Matrix<double>& x = data_.x;
    const hp::Labels& y = data_.y;
    const hp::Labels is_first = (y.array() == 0).cast<int>();
    const std::vector<int> classes(model_.classes().begin(), model_.classes().end());
    time("split", [&] { return hp::split(data_); });
    time("stratified_folds", [&] { return hp::stratified_folds(y, 5); });
    time("pca", [&] { return hp::pca(x).transform(x); });
    time("SoftmaxRegression", [&] { return hp::SoftmaxRegression().fit(x, y); });
    time("OneVsRest", [&] { return hp::OneVsRest().fit(x, y); });
    time("OneVsOne", [&] { return hp::OneVsOne().fit(x, y); });
    time("Sgd", [&] { return hp::SoftmaxRegression({.solver = hp::Sgd{.epochs = 5}}).fit(x, y); });
    time("GradientDescent", [&] { return hp::SoftmaxRegression({.solver = hp::GradientDescent{20, 0.1}}).fit(x, y); });
    time("OnlineLearner", [&] {
      hp::OnlineLearner learner(hp::Rule::softmax, {}, {classes, x.cols(), x.rows()});
      for (hp::Index first = 0; first < x.rows(); first += 100) {
        learner.learn(x.middleRows(first, 100), y.segment(first, 100));
      }
      return learner.model();
    });
    time("cross_validate", [&] { return hp::cross_validate(hp::SoftmaxRegression(), x, y); });
    time("infer", [&] { return hp::infer(hp::LogisticRegression({.l2 = 0}), x, is_first); });
  }

  void files() const {
    const hp::Table table = hp::read_table(file_);
    const hp::Pipeline pipeline = hp::train(table).pipeline;
    const std::string saved = hp::to_json_text(pipeline);
    hp::Record record;
    for (const std::string& name : data_.feature_names) record.emplace_back(name, 0.25);
    time("load_csv", [&] { return hp::load_csv(file_); });
    time("read_table", [&] { return hp::read_table(file_); });
    time("train", [&] { return hp::train(table); });
    time("predict a table", [&] { return pipeline.predict(table); });
    time("predict a record", [&] { return pipeline.predict(record); });
    time("predict_file", [&] { return hp::predict_file(pipeline, file_, [](std::string_view) {}, {true}); });
    time("evaluate", [&] { return hp::evaluate(pipeline, file_).log_loss(); });
    time("to_json_text", [&] { return hp::to_json_text(pipeline); });
    time("load_pipeline", [&] {
      std::istringstream text(saved);
      return hp::load_pipeline(text, "saved");
    });
    time("to_c_header", [&] { return hp::to_c_header(pipeline); });
    time("to_onnx", [&] { return hp::to_onnx(pipeline); });
  }

  void figures() const {
    time("pca_plot", [&] { return hp::pca_plot(data_.x, data_.y, predicted_).svg(); });
    time("region_plot", [&] { return hp::region_plot(model_, data_.x, data_.y).svg(); });
    time("coefficient_plot", [&] { return hp::coefficient_plot(model_, data_.x).svg(); });
    time("html_report", [&] { return hp::html_report(model_, data_.x, data_.y); });
  }

 private:
  template <class Work>
  void time(const char* name, const Work& work) const {
    if (!wanted_.empty() && !wanted_.contains(name)) return;
    const double best = benchmark::seconds([&] {
      const auto result = work();
      asm volatile("" : : "r"(&result) : "memory");  // keeps the compiler from dropping the work
    });
    std::printf("%s\t%g\n", name, best);
  }

  std::set<std::string> wanted_;
  std::filesystem::path file_;
  hp::Dataset data_;
  hp::Model<double> model_;
  hp::Matrix<double> scores_;
  hp::Matrix<double> p_;
  hp::Labels predicted_;
};

}  // namespace

int main(int count, char** arguments) {
  const Functions functions(arguments[1], {arguments + 2, arguments + count});
  functions.kernels();
  functions.predictions();
  functions.metrics();
  functions.fits();
  functions.files();
  functions.figures();
}
