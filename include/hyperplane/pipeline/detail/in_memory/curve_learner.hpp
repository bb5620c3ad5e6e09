// From straight lines to curves: the knots from some rows' values, and each curve's bend from a first fit to them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/data/detail/encoding/knots.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>
#include <hyperplane/pipeline/detail/curve_options.hpp>
#include <hyperplane/pipeline/detail/in_memory/bend_evidence.hpp>
#include <hyperplane/pipeline/detail/in_memory/curve_design.hpp>
#include <hyperplane/pipeline/detail/training_file.hpp>
#include <hyperplane/pipeline/learned_curves.hpp>

namespace hyperplane::detail {

/// All that a curve may learn from.
struct TeachingRows {
  RowNumbers in_table;
  Labels y;
  std::vector<double> weights;
};

class CurveLearner {
 public:
  /// It refuses options that do not suit the file's columns or classes.
  CurveLearner(const Table& table, const Placement& placement, const TrainingOptions& options, TrainingFile& file)
      : table_(table),
        placement_(placement),
        classes_(std::ssize(file.class_names)),
        first_fit_{
            .intercept = options.fit.intercept, .threads = options.fit.threads, .progress = options.fit.progress},
        trends_(placement.columns.size()) {
    check_curve_options(options, classes_);
    const Encoding& encoding = file.coding->encoding();
    for (const std::string& name : options.columns.rising) set_trend(encoding, name, Trend::rising);
    for (const std::string& name : options.columns.falling) set_trend(encoding, name, Trend::falling);
    const auto is_number = [](const EncodedColumn& column) { return column.number() != nullptr; };
    if (std::none_of(encoding.columns.begin(), encoding.columns.end(), is_number)) {
      file.remarks.warnings.emplace_back("no column holds numbers or dates, so `.curves` learns none");
    }
  }

  Coding with_curves(const Encoder& straight, const TeachingRows& rows) const {
    Encoding encoding = straight.encoding();
    for_each_number(straight, rows, [&](std::size_t place, const std::vector<double>& values) {
      EncodedColumn& column = encoding.columns[place];
      add_curve(column, values, rows.weights, trends_[place]);
      if (auto& curve = column.number()->curve) curve->bend = BendEvidence::usual;
    });
    check_model_size(classes_ == 2 ? 1 : classes_, encoding.features());
    // Rows that lack a class are refused later, by name.
    if (std::ssize(distinct_labels(LabelsView(rows.y))) == classes_) choose_bends(encoding, rows);
    return std::make_shared<const Encoder>(std::move(encoding));
  }

 private:
  struct FirstFit {
    Model<double> model;
    Matrix<double> probabilities;
  };

  void set_trend(const Encoding& encoding, const std::string& name, Trend trend) {
    const Index position = ColumnFinder(table_.layout())(name);
    const auto& used = placement_.columns;
    const auto place = to_size(std::find(used.begin(), used.end(), position) - used.begin());
    const std::string column = in_quotes(table_.layout().name(position));
    if (place == used.size() || !encoding.columns[place].number()) {
      fail(option_for(trend), " needs a column of numbers or dates, but ", column,
           place == used.size() ? " is not among the features" : " is read as levels or text");
    }
    if (trends_[place] != Trend::any && trends_[place] != trend) {
      fail("the column ", column, " cannot be both `.rising` and `.falling`");
    }
    trends_[place] = trend;
  }

  /// Calls `visit(place, values)` for each column of numbers or dates, side by side.
  template <class Visit>
  void for_each_number(const Encoder& encoder, const TeachingRows& rows, const Visit& visit) const {
    parallel_for(std::ssize(trends_), first_fit_.threads, [&](Index column) {
      const std::size_t place = to_size(column);
      if (!encoder.encoding().columns[place].number()) return;
      visit(place, encoder.numbers(place, table_, placement_, rows.in_table));
    });
  }

  /// Whatever the loss and the penalty of the final model, this is logistic or softmax regression at the usual one.
  FirstFit fit(const Coding& coding, const TeachingRows& rows) const {
    return with_table_design(*coding, table_, placement_, rows.in_table, first_fit_.threads, [&](const Design& x) {
      Fit<double> result = fit_design<double>(classes_ == 2 ? Rule::logistic : Rule::softmax,
                                              with_trends(first_fit_, coding), x, LabelsView(rows.y), rows.weights);
      if (result.report.stop == Stop::cancelled) fail(describe(result.report.stop));
      Matrix<double> probabilities(x.rows(), classes_);
      for_each_block(x, all_rows(x.rows()), [&](Index first, const auto& block) {
        const Matrix<double> own = result.model.predict_proba(block, 1);
        std::copy_n(own.data(), own.size(), &probabilities(first, 0));
      });
      return FirstFit{std::move(result.model), std::move(probabilities)};
    });
  }

  void choose_bends(Encoding& encoding, const TeachingRows& rows) const {
    const Coding usual = std::make_shared<const Encoder>(encoding);
    const FirstFit first = fit(usual, rows);
    for_each_number(*usual, rows, [&](std::size_t place, const std::vector<double>& values) {
      NumberColumn& how = *encoding.columns[place].number();
      if (!how.curve || how.curve->features() == 0) return;
      const BendEvidence evidence = weigh(how, *how.curve, usual->first_feature(place), values, rows, first);
      how.curve = ValueTally(values, rows.weights, how.limits).spline(trends_[place], evidence.useful_segments());
      how.curve->bend = evidence.likeliest();
    });
  }

  /// Each row counts at its nearest knot, and the other columns keep their part of the first fit.
  BendEvidence weigh(const NumberColumn& how, const Spline& spline, Index feature, const std::vector<double>& values,
                     const TeachingRows& rows, const FirstFit& first) const {
    const Matrix<double>& weights = first.model.weights();
    const Index planes = weights.rows();
    std::vector<std::vector<KnotLikelihood>> knots(to_size(planes), std::vector<KnotLikelihood>(spline.knots.size()));
    for (Index row = 0; row < std::ssize(values); ++row) {
      if (is_nan(values[to_size(row)])) continue;
      const auto nearest = static_cast<std::size_t>(std::lround(spline.position(values[to_size(row)])));
      for (Index plane = 0; plane < planes; ++plane) {
        const Index label = planes == 1 ? 1 : plane;
        const double p = first.probabilities(row, label);
        KnotLikelihood& knot = knots[to_size(plane)][nearest];
        knot.pull += weight_of(rows.weights, row) * ((rows.y[row] == label) - p);
        knot.curvature += weight_of(rows.weights, row) * p * (1 - p);
      }
    }
    BendEvidence evidence;
    for (Index plane = 0; plane < planes; ++plane) {
      const std::vector<double> fitted = curve_scores(how, spline, &weights(plane, feature));
      for (std::size_t k = 0; k < fitted.size(); ++k) {
        KnotLikelihood& knot = knots[to_size(plane)][k];
        knot.line = (spline.knots[k] - spline.knots[to_size(spline.origin)]) / how.scale;
        knot.pull += knot.curvature * fitted[k];
      }
      evidence.add(knots[to_size(plane)], to_double(classes_ - 1) / to_double(planes));
    }
    return evidence;
  }

  const Table& table_;
  Placement placement_;
  Index classes_;
  Options first_fit_;
  std::vector<Trend> trends_;  // of each encoded column
};

}  // namespace hyperplane::detail
