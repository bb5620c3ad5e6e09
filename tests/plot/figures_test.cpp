#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/iris.hpp>
#include <hyperplane/plot/report.hpp>

#include "support/checks.hpp"

namespace figures_test {

using support::check_mentions;
using Rows = hp::Matrix<double>;

struct Case {
  hp::Model<double> model;
  Rows x;
  hp::Labels y;
};

/// Normal clouds, with the model that picks the nearest centre.
Case clouds(int rows, int features, int classes, std::uint64_t seed = 0) {
  hp::Random random(seed);
  const Rows centres = Rows::NullaryExpr(classes, features, [&] { return 3 * random.normal(); });
  Case made{{hp::Rule::softmax, centres, -centres.rowwise().squaredNorm() / 2,
             hp::Labels::LinSpaced(classes, 0, classes - 1)},
            Rows(rows, features),
            hp::Labels(rows)};
  for (int row = 0; row < rows; ++row) {
    made.y[row] = row % classes;
    for (int col = 0; col < features; ++col) made.x(row, col) = centres(made.y[row], col) + random.normal();
  }
  return made;
}

int count(const std::string& text, const std::string& part) {
  int found = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

/// Every element is closed in order, and no number went wrong on its way.
void check_well_formed(const std::string& markup) {
  std::vector<std::string> open;
  bool nested = true;
  for (std::size_t at = markup.find('<'); at != std::string::npos && nested; at = markup.find('<', at + 1)) {
    const std::string name = markup.substr(at + 1, markup.find_first_of(" >", at) - at - 1);
    if (name.starts_with('/')) {
      nested = !open.empty() && open.back() == name.substr(1);
      if (nested) open.pop_back();
    } else if (markup[markup.find('>', at) - 1] != '/' && name != "!DOCTYPE" && name != "meta") {
      open.push_back(name);
    }
  }
  CHECK((nested && open.empty()));
  for (const char* wrong : {"nan", "inf"}) CHECK(count(markup, wrong) == 0);
}

TEST_CASE("names stay text in every figure and in the page") {
  const auto [model, x, y] = clouds(60, 3, 2);
  const std::string hostile = "<script>'a&b\"\x01";
  const hp::Names names{hostile, "<=50K", "]]>"};
  const hp::Captions captions{hostile, names, names};
  const hp::Inference inference{0, {{1, 0, 2, 1}}, 3, 4};
  const std::string outputs[] = {
      hp::pca_plot(x, y, y, captions).svg(),
      hp::scatter_plot({x.leftCols(2), hostile, hostile}, y).svg(),
      hp::region_plot(model, x, y, captions).svg(),
      hp::confusion_plot(hp::confusion_matrix(y, y), captions).svg(),
      hp::coefficient_plot(model, captions).svg(),
      hp::precision_recall_plot({{hostile, hp::precision_recall_curve(y, x.col(0))}}).svg(),
      hp::side_by_side({hp::loss_plot({2, 1}, captions), hp::path_plot({1, 2}, x.topRows(2), captions)}).svg(),
      hp::html_report(
          model, x, y,
          {hostile, {{hostile, hostile}}, names, hostile, names, names, {}, inference, {hostile, {1}, {1}, 1}})};
  for (const std::string& markup : outputs) {
    check_well_formed(markup);
    check_mentions(markup, "&#60;script&#62;&#39;a&#38;b&#34; ");
    CHECK(count(markup, "<script") + count(markup, "a&b") + count(markup, "\x01") == 0);
  }
  CHECK(hp::detail::shortened("ééééé", 8) == "é…é");
  CHECK(hp::detail::escaped("é\uffff\ufffe\xff\u009b") == "é\ufffd\ufffd\ufffd ");
  CHECK(count(hp::to_text(hp::confusion_matrix(y, y), names) + hp::to_text(inference, names, names), "\x01") == 0);
}

TEST_CASE("ticks are true, distinct and apart, at any scale and offset") {
  hp::Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const bool logarithmic = trial % 3 == 0;
    const double low = (logarithmic ? random.uniform() : random.normal()) * std::pow(10, 24 * random.uniform() - 12);
    const double high = low + (trial % 10 == 0 ? 0 : std::abs(low) * std::pow(10, 14 * random.uniform() - 8));
    const hp::detail::Axis axis("", {low, high},
                                logarithmic ? hp::detail::Spacing::logarithmic : hp::detail::Spacing::linear);
    const auto [shares, labels] = axis.ticks(380, true);
    CAPTURE(low);
    CAPTURE(high);
    REQUIRE(labels.size() >= 2);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      CHECK(std::abs(axis.share(std::stod(labels[i])) - shares[i]) < 1e-3);
      if (i > 0) CHECK(380 * (shares[i] - shares[i - 1]) > hp::detail::text_width(labels[i], 12));
    }
  }
}

TEST_CASE("the outlines of regions enclose the cells of their labels") {
  constexpr int side = 200;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Rows grid = Rows::NullaryExpr(side * side, 2, [](hp::Index cell, hp::Index axis) {
      return static_cast<double>(axis == 0 ? cell % side : cell / side) / 10 - 10;
    });
    const hp::Model<double> pairs = clouds(1, 2, 6, seed).model;
    const hp::Labels labels =
        hp::Model<double>(hp::Rule::one_vs_one, pairs.weights(), pairs.intercepts(), hp::Labels::LinSpaced(4, 0, 3))
            .predict(grid);
    std::map<int, double> areas;
    for (const auto& region : hp::detail::find_regions(labels, side)) {
      const auto corners = hp::detail::outline(region);
      for (std::size_t i = 0; i < corners.size(); ++i) {
        const auto next = corners[(i + 1) % corners.size()];
        areas[region.label] += (next.x * corners[i].y - corners[i].x * next.y) / 2;
      }
    }
    for (int label = 0; label < 4; ++label) {
      CHECK(std::abs(areas[label] - static_cast<double>((labels.array() == label).count())) < 0.01 * side * side);
    }
  }
}

TEST_CASE("a plane that holds all the rows gives the model's own scores") {
  const auto [model, cloud, y] = clouds(40, 5, 3);
  const Rows x = (cloud.leftCols(2) * cloud.topRows(2)).array() + 7;
  const auto flat = hp::detail::model_plane(model, x, {});
  CHECK(support::distance(flat.model.decision_function(flat.plane.points), model.decision_function(x)) < 1e-9);
  check_mentions(hp::region_plot(model, x, y).svg(), "for 100.0% of them");
}

TEST_CASE("a scatter draws each row, circles each error, and says what it leaves out") {
  const hp::Dataset iris = hp::load_iris();
  hp::Labels predicted = iris.y;
  predicted.head(3).setConstant(1);
  const std::string svg = hp::pca_plot(iris.x, iris.y, predicted, {.class_names = iris.class_names}).svg();
  CHECK(count(svg, hp::detail::look(0).symbol) == 50 + 47 + 1);
  CHECK(count(svg, "a7 7") == 3);
  check_mentions(svg, "component 1 (92.5% of the variance)");
  check_mentions(svg, iris.class_names[2]);
  Rows points = iris.x.leftCols(2);
  points(9, 0) = 1e9;
  check_mentions(hp::scatter_plot({points}, iris.y).svg(), "Outliers beyond the axes: 1.");
}

TEST_CASE("figures stay small with many rows and classes, and keep a rare class") {
  auto [model, x, y] = clouds(100'000, 2, 26);
  y.head(5).setConstant(26);
  const std::string scatter = hp::scatter_plot({x}, y, y).svg();
  CHECK(count(scatter, std::string(hp::detail::look(26).symbol) + "' fill='" + hp::detail::look(26).colour) ==
        2 * 5 + 1);
  check_mentions(scatter, "of 100000 rows");
  CHECK(scatter.size() < 600'000);
  CHECK(hp::region_plot(model, x, y).svg().size() < 400'000);
  CHECK(hp::loss_plot(x.col(0)).svg().size() < 30'000);
  CHECK(hp::roc_plot({{"", hp::roc_curve(y, x.col(0), 1)}}).svg().size() < 30'000);
  const hp::Labels many = hp::Labels::LinSpaced(500, 0, 499);
  check_mentions(hp::confusion_plot(hp::confusion_matrix(many, many.reverse())).svg(), "30 of 500 classes");
  CHECK(count(hp::scatter_plot({x.topRows(500)}, many).svg(), "470 more") == 1);
}

TEST_CASE("coefficients are ranked by their effect once the rows are given") {
  const hp::Model<double> model(hp::Rule::logistic, Rows{{5, -0.1}}, Eigen::VectorXd::Zero(1), hp::Labels{{0, 1}});
  const hp::Captions captions{.feature_names = {"metres", "millimetres"}};
  const std::string raw = hp::coefficient_plot(model, captions).svg();
  const std::string scaled = hp::coefficient_plot(model, Rows{{0, 0}, {1, 1000}}, captions).svg();
  CHECK(raw.find(">metres") < raw.find(">millimetres"));
  CHECK(scaled.find(">metres") > scaled.find(">millimetres"));
  CHECK(hp::detail::hyperplane_name(hp::Rule::one_vs_one, 2, {3, 5, 8}, {}) == "8 over 5");
}

TEST_CASE("a model that answers the class shares scores just the report's baseline") {
  for (const int classes : {2, 7}) {
    hp::Predictions rows{hp::Labels(classes + 3), hp::Labels::Ones(classes + 3), Rows::Ones(classes + 3, classes)};
    rows.truth << hp::Labels::LinSpaced(classes, 0, classes - 1), 1, 1, 1;
    rows.probabilities.col(1).setConstant(4);
    rows.probabilities /= classes + 3;
    const hp::detail::Scorecard card(rows, rows.truth.head(classes), {});
    const hp::detail::Cells cells = card.scores();
    for (std::size_t i = 1; i < cells.size(); ++i) CHECK(cells[i][1] == cells[i][2]);
    check_mentions(card.verdict(), "not clearly better");
  }
}

TEST_CASE("a model that never predicts a rare class, but ranks it well, is not dismissed") {
  hp::Random random(1);
  for (const double signal : {1.0, 0.0}) {
    hp::Predictions rows{hp::Labels(800), hp::Labels::Zero(800), Rows(800, 2)};
    for (int row = 0; row < 800; ++row) {
      rows.truth[row] = row % 9 == 0;
      const double p = 0.45 / (1 + std::exp(1.3 - signal * rows.truth[row] - random.normal()));
      rows.probabilities.row(row) << 1 - p, p;
    }
    check_mentions(hp::detail::Scorecard(rows, hp::Labels{{0, 1}}, {}).verdict(),
                   signal > 0 ? "ranks the rows clearly better" : "not clearly better");
  }
}

TEST_CASE("the report is one file with the figures that suit the model and the rows") {
  const auto [model, x, y] = clouds(90, 4, 3);
  const std::string page =
      hp::html_report(model, x, y, {.loss_history = {3, 2}, .penalties = {"l2", {1, 2}, {4, 3}, 2}});
  check_well_formed(page);
  for (const char* title : {"Confusion matrix", "ROC", "Calibration", "principal components", "Largest coefficients",
                            "Loss during training", "Choice of penalty"}) {
    check_mentions(page, title);
  }
  CHECK(count(page, "src=") + count(page, "href=") + count(page, "url(") == 0);
  check_mentions(hp::html_report(model, hp::SparseMatrix<double>(x.sparseView()), y), "principal components");

  const hp::Predictions out_of_fold{y, model.predict(x).reverse(), model.predict_proba(x).colwise().reverse()};
  check_mentions(hp::html_report(model, x, out_of_fold), "other fits than the final model");
  CHECK(count(page, "other fits") == 0);

  const std::string one_row = hp::html_report(model, Rows(x.topRows(1)), y.head(1));
  check_well_formed(one_row);
  check_mentions(one_row, "All rows are of one class");
  CHECK(count(one_row, "<title>ROC") == 0);
  const Case narrow = clouds(20, 1, 2);
  check_mentions(hp::html_report(narrow.model, narrow.x, narrow.y), "Precision and recall");
}

TEST_CASE("a figure is saved whole, and bad input is named") {
  const auto path = std::filesystem::temp_directory_path() / "hyperplane_figures_test.svg";
  const hp::Figure figure = hp::loss_plot({7});
  figure.save(path);
  CHECK(std::filesystem::file_size(path) == figure.svg().size());
  CHECK_ERROR("cannot write", figure.save(path / "below_a_file.svg"));
  std::filesystem::remove(path);

  const Case few = clouds(9, 3, 3);
  CHECK_ERROR("nothing to plot", hp::loss_plot({}));
  CHECK_ERROR("value 1", hp::loss_plot({1, std::numeric_limits<double>::infinity()}));
  CHECK_ERROR("not 3", hp::scatter_plot({few.x}, few.y));
  CHECK_ERROR("2 predictions", hp::pca_plot(few.x, few.y, {0, 1}));
  CHECK_ERROR("the model has 3", hp::region_plot(few.model, Rows(few.x.leftCols(2)), few.y));
  CHECK_ERROR("2 penalties", hp::path_plot({1, 2}, few.x));
}

}  // namespace figures_test
