// hyperplane._core, whose names _core.pyi lists.
#include <nanobind/eigen/dense.h>
#include <nanobind/eigen/sparse.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <exception>
#include <sstream>

#include <hyperplane/io/model_file.hpp>

#include "fitting.hpp"
#include "pipelines.hpp"

namespace {

namespace hp = hyperplane;
namespace nb = nanobind;
using binding::Rows;
using Model = hp::Model<double>;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void raise_as_value_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const hp::Error& error) {
    // A message can quote bytes that are not UTF-8.
    const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
    PyErr_SetObject(PyExc_ValueError, nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "replace")).ptr());
  }
}

void bind_fitting(nb::module_& core) {
  nb::enum_<hp::Rule>(core, "Rule")
      .value("logistic", hp::Rule::logistic)
      .value("softmax", hp::Rule::softmax)
      .value("one_vs_one", hp::Rule::one_vs_one)
      .value("one_vs_rest", hp::Rule::one_vs_rest)
      .value("multi_label", hp::Rule::multi_label);
  nb::enum_<hp::Loss>(core, "Loss")
      .value("log", hp::Loss::log)
      .value("squared_hinge", hp::Loss::squared_hinge)
      .value("hinge", hp::Loss::hinge);
  nb::enum_<hp::Penalty>(core, "Penalty").value("l2", hp::Penalty::l2).value("l1", hp::Penalty::l1);

  nb::class_<hp::Exact>(core, "Exact").def("__init__", [](hp::Exact* self, double tolerance, bool full_precision) {
    new (self) hp::Exact{.tolerance = tolerance, .full_precision = full_precision};
  });
  nb::class_<hp::AnyTrainer>(core, "Trainer")
      .def("__init__",
           [](hp::AnyTrainer* self, hp::Rule rule, hp::Loss loss, double l2, double l1, bool intercept,
              hp::Exact solver, int threads) {
             new (self) hp::AnyTrainer(
                 rule,
                 {.l2 = l2, .l1 = l1, .intercept = intercept, .solver = solver, .threads = threads, .loss = loss});
           })
      .def("fit", &binding::fit)
      .def("path", &binding::path)
      .def("search", &binding::search);
}

/// A method of `Model` that gives `predict(model, x, threads)` as a `Result`.
template <class Result, class Predict>
auto prediction(Predict predict) {
  return [predict](const Model& model, const Rows& rows, int threads) {
    Result result;
    binding::with_rows(rows, [&](const auto& x) { result = predict(model, x, threads); });
    return result;
  };
}

void bind_model(nb::module_& core) {
  using Scores = hp::Matrix<double>;
  nb::class_<Model>(core, "Model")
      .def(nb::init<hp::Rule, Scores, hp::Vector<double>, hp::Labels, double, hp::Loss>())
      .def_prop_ro("rule", &Model::rule)
      .def_prop_ro("labels", &Model::classes)
      .def("predict", prediction<hp::Labels>([](auto& model, auto& x, int n) { return model.predict(x, n); }))
      .def("predict_sets",
           prediction<hp::LabelSets>([](auto& model, auto& x, int n) { return model.predict_sets(x, n); }))
      .def("predict_proba", prediction<Scores>([](auto& model, auto& x, int n) { return model.predict_proba(x, n); }))
      .def("decision_function",
           prediction<Scores>([](auto& model, auto& x, int n) { return model.decision_function(x, n); }));
}

void bind_pipeline(nb::module_& core) {
  nb::class_<hp::Pipeline>(core, "Pipeline")
      .def_static("of", &binding::pipeline_of)
      .def_static("parse",
                  [](const nb::bytes& bytes, const std::string& name) {
                    std::istringstream text(std::string(bytes.c_str(), bytes.size()));
                    return hp::load_pipeline(text, name);
                  })
      .def("text", &hp::to_json_text, Unlocked())
      .def("save", &hp::save, Unlocked())
      .def_prop_ro("model", &hp::Pipeline::model)
      .def_prop_ro("class_names", &hp::Pipeline::class_names)
      .def_prop_ro("has_encoding", [](const hp::Pipeline& pipeline) { return pipeline.encoding() != nullptr; })
      .def("model_of_all_indices", &hp::Pipeline::model_of_all_indices)
      .def("encode_file", &binding::encode_file, Unlocked())
      .def("encode_columns", &binding::encode_columns, Unlocked());
}

}  // namespace

NB_MODULE(_core, core) {
  // Daemon threads and cycles keep objects alive at exit, which is no fault of the user's.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_as_value_error);
  bind_fitting(core);
  bind_model(core);
  bind_pipeline(core);
}
