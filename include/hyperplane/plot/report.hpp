// One page that says whether to trust a model.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <hyperplane/evaluation/coefficients.hpp>
#include <hyperplane/plot/coefficient_plot.hpp>
#include <hyperplane/plot/confusion_plot.hpp>
#include <hyperplane/plot/detail/many_classes.hpp>
#include <hyperplane/plot/detail/page.hpp>
#include <hyperplane/plot/detail/thresholds.hpp>
#include <hyperplane/plot/line_plots.hpp>
#include <hyperplane/plot/region_plot.hpp>
#include <hyperplane/plot/scorecard.hpp>

namespace hyperplane {

/// What a report cannot tell from the model and the rows. Each part may be left empty.
struct ReportContext {
  std::string title = "Model report";
  std::vector<std::pair<std::string, std::string>> facts{};  ///< What was read, such as {"File", "iris.csv"}.
  Names notes{};                                             ///< What was assumed or left out, and warnings.
  std::string scored_rows{};                                 ///< Such as "30 held-out rows".
  Names class_names{};                                       ///< By label.
  Names feature_names{};
  std::vector<double> loss_history{};
  std::optional<Inference> inference{};
  PenaltyScores penalties{};
  std::vector<Figure> figures{};   ///< More of what the model learned, such as its curves.
  std::vector<bool> in_figures{};  ///< For each feature, whether those show it, so that its weight needs no bar.
};

namespace detail {

inline void add_sources(Page& page, const ReportContext& context) {
  if (context.facts.empty() && context.notes.empty()) return;
  page.heading("What was read and assumed");
  for (const auto& [term, meaning] : context.facts) page.definition(term, meaning);
  if (!context.notes.empty()) page.list(context.notes);
}

inline void add_scores(Page& page, const Scorecard& card, const ReportContext& context) {
  const std::string rows = count_text(card.confusion().total()) + " rows";
  page.heading("Scores on " + (context.scored_rows.empty() ? rows : context.scored_rows));
  page.paragraph(card.verdict());
  page.table("Beside a baseline that knows only how common each class is", card.scores());
  page.table("Class by class", class_cells(card.confusion(), context.class_names));
  for (const std::string& remark : card.remarks()) page.paragraph(remark);
}

/// More than a reader can tell apart by colour and shape.
inline bool has_many_classes(const Scorecard& card) { return card.confusion().size() > 10; }

/// For two classes. `threshold` is the model's, which is about the greater.
inline void add_thresholds(Page& page, const Scorecard& card, double threshold, const Names& class_names) {
  if (card.confusion().size() != 2 || card.roc().empty()) return;
  const Index k = card.rare_class().value_or(1);
  const Names names = names_of(card.confusion().classes(), class_names);
  const double own = !card.has_probabilities() ? 0 : k == 1 ? threshold : 1 - threshold;
  page.heading("Where to draw the line");
  page.paragraph(concat("Class ", names[to_size(k)], " has ",
                        percent(card.confusion().support(k) / card.confusion().total()),
                        " of the rows. Lift is how many times as common it is among the flagged rows.",
                        k == 1 ? "" : " To set one of these thresholds, first make it the positive class."));
  page.table("Thresholds for class " + names[to_size(k)],
             threshold_cells(Cutoffs(card.ranking(k)), card.has_probabilities(), own));
}

inline void add_coverage(Page& page, const Scorecard& card, const Predictions& rows) {
  const Cutoffs answers = answers_by_confidence(rows, card.confusion().classes());
  page.heading("If it answers only where it is sure");
  page.figure(coverage_figure(answers));
  if (card.has_probabilities()) page.table("By the probability of the answer", coverage_cells(answers));
}

inline void add_errors(Page& page, const Scorecard& card, const Captions& captions) {
  page.heading("Where it errs");
  if (has_many_classes(card)) {
    const Cells pairs = confused_pair_cells(card.confusion(), captions.class_names);
    if (pairs.size() > 1) page.table("The most confused pairs", pairs, Page::NameColumns::two);
  }
  page.figure(confusion_plot(card.confusion(), captions));
  if (!card.roc().empty() && !has_many_classes(card)) {
    page.figure(roc_plot(card.roc(), {card.roc().size() > 1 ? "ROC of each class against the rest" : ""}));
  }
  if (!card.precision_recall().empty()) page.figure(precision_recall_plot(card.precision_recall()));
  if (card.has_probabilities()) page.figure(card.calibration());
}

inline void add_training(Page& page, const ReportContext& context) {
  if (context.loss_history.size() > 1) page.figure(loss_plot(context.loss_history));
  if (!context.penalties.penalties.empty()) page.figure(penalty_plot(context.penalties));
  if (!context.inference) return;
  page.heading("Standard errors");
  for (const TitledCells& table : coefficient_tables(*context.inference, context.feature_names, context.class_names)) {
    page.table(table.title, table.cells);
  }
  for (const std::string& footnote : footnotes(*context.inference)) page.paragraph(footnote);
}

/// Regions are shown only where the plane tells most of the model's story. `own` is what the model itself predicts.
template <Real Scalar, Features X>
void add_plane(Page& page, const Model<Scalar>& model, const X& x, const Predictions& rows, const Labels& own,
               const Captions& captions) {
  constexpr double faithful = 0.85;
  const ModelPlane flat = model_plane(model, x, captions.feature_names);
  const bool sliced = x.cols() > 2;
  page.figure(scatter_plot(flat.plane, rows.truth, rows.predicted, {sliced ? pca_title : "", captions.class_names}));
  // Class by class, or a plane that never predicts a rare class would pass.
  const ConfusionMatrix agreement(own, flat.model.predict(flat.plane.points));
  const Measure balanced = agreement.balanced_accuracy();
  if (!sliced || (balanced.defined() ? balanced : agreement.recall(Average::micro)).value() >= faithful) {
    page.figure(region_figure(flat, rows.truth, own, sliced, captions));
  }
}

}  // namespace detail

/// A self-contained HTML page: the scores beside a baseline, the context, and the figures that suit the model.
/// `x` holds the rows that `predictions` is about, which may come from other models, as in cross-validation.
template <Real Scalar, Features X>
std::string html_report(const Model<Scalar>& model, const X& x, const Predictions& predictions,
                        const ReportContext& context = {}) {
  using namespace detail;
  check_one_for_each_label(LabelsView(predictions.truth), x.rows(), "rows of x");
  const Captions captions{"", context.class_names, context.feature_names};
  const Scorecard card(predictions, model.classes(), context.class_names);
  const Vector<double> spreads = feature_spreads(model, x);
  const bool rows_differ = *std::max_element(spreads.begin(), spreads.end()) > 0;

  Page page;
  add_sources(page, context);
  add_scores(page, card, context);
  add_thresholds(page, card, model.threshold(), context.class_names);
  if (has_many_classes(card)) add_coverage(page, card, predictions);
  add_errors(page, card, captions);
  page.heading("What it learned");
  const Labels own = model.predict(x);
  if (const double alike = accuracy(own, predictions.predicted); alike < 1) {
    page.paragraph(
        "The scores and predictions come from other fits than the final model, whose regions and coefficients are "
        "shown here. It gives the same answer for " +
        percent(alike) + " of the rows.");
  }
  for (const Figure& figure : context.figures) page.figure(figure);
  const bool fits_plane = x.cols() == 2 || (x.cols() > 2 && !has_many_classes(card));
  if (rows_differ && fits_plane) add_plane(page, model, x, predictions, own, captions);
  if (std::count(context.in_figures.begin(), context.in_figures.end(), true) < x.cols()) {
    page.figure(weight_figure(model, rows_differ ? NumbersView(spreads) : NumbersView(), captions, context.in_figures));
  }
  add_training(page, context);
  return page.html(context.title);
}

/// The same, with the model's own predictions for `x`.
template <Real Scalar, Features X>
std::string html_report(const Model<Scalar>& model, const X& x, const LabelsView& truth,
                        const ReportContext& context = {}) {
  Predictions predictions{Eigen::Map<const Labels>(truth.data(), truth.size()), model.predict(x), {}};
  detail::place_for_values(predictions, model) = model.class_values(x).template cast<double>();
  return html_report(model, x, predictions, context);
}

}  // namespace hyperplane
