// The HTML report of a multi-label model.
#pragma once

#include <hyperplane/io/detail/label_set_summary.hpp>
#include <hyperplane/plot/report.hpp>

namespace hyperplane::detail {

inline std::string multi_label_report(const Model<double>& model, const Evaluation& rows,
                                      const ReportContext& context) {
  const LabelSetSummary summary(rows);
  Page page;
  add_sources(page, context);
  page.heading("Scores on " + rows.scored_rows);
  page.paragraph(
      "Micro scores pool all labels, so the common ones count the most. In macro F1, each label counts alike. "
      "Precision at k is the share of a row's k likeliest labels that it has, whatever the threshold.");
  page.table("Beside a baseline that knows only how common each label is", summary.headline_cells());
  page.table("Label by label", summary.label_cells(context.class_names, context.class_names.size()));
  page.heading("What it learned");
  const Vector<double> spreads = std::visit([&](const auto& x) { return feature_spreads(model, x); }, rows.features);
  page.figure(weight_figure(model, spreads.maxCoeff() > 0 ? NumbersView(spreads) : NumbersView(),
                            {"", context.class_names, context.feature_names}));
  add_training(page, context);
  return page.html(context.title);
}

}  // namespace hyperplane::detail
