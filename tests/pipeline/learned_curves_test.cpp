// Curves, from a table to predictions, model files and summaries.
#include <Eigen/LU>

#include <hyperplane/evaluation/detail/tuning/folds.hpp>
#include <hyperplane/io/liblinear.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>
#include <hyperplane/pipeline/detail/in_memory/bend_evidence.hpp>
#include <hyperplane/pipeline/detail/in_memory/curve_design.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace learned_curves_test {

using hp::Index;
using hp::detail::concat;
using support::near;
using support::table_of;

const std::string header = "wave,line,town,y";

/// The log-odds are 3 sin(2 wave) + line.
std::string row_of(hp::Random& random, int classes = 2) {
  const double wave = 6 * random.uniform() - 3;
  const double line = 4 * random.uniform() - 2;
  const bool positive = random.uniform() < 1 / (1 + std::exp(-3 * std::sin(2 * wave) - line));
  const std::string cell = random.below(30) == 0 ? "" : concat(line);
  return concat(wave, ',', cell, ",t", random.below(3), ',', positive ? 1 + random.below(classes - 1) : 0);
}

std::string waves(std::uint64_t seed, int rows, int classes = 2) {
  hp::Random random(seed);
  return support::lines(header, rows, [&](int /*row*/) { return row_of(random, classes); });
}

/// One fit, with a given penalty.
hp::TrainingOptions quick(hp::ColumnOptions columns = {.curves = true}) {
  columns.label = "y";
  return {.columns = std::move(columns), .fit = {.l2 = 1}, .split = {.test_fraction = 0}};
}

double log_odds(const hp::Pipeline& pipeline, const hp::Record& record) {
  const hp::Vector<double> p = pipeline.predict(record).probabilities;
  return std::log(p[1] / p[0]);
}

TEST_CASE("curves find a wave, and bend a straight line less") {
  const hp::TrainedPipeline trained = hp::train(table_of(waves(1, 1200)), {.columns = {.label = "y", .curves = true}});
  CHECK(trained.report.converged);
  CHECK(trained.penalty_choice);
  const auto at = [&](double wave) {
    return log_odds(trained.pipeline, {{"wave", wave}, {"line", 0}, {"town", "t1"}});
  };
  for (const double wave : {-2.4, -1.6, -0.8, 0.0, 0.8, 1.6, 2.4}) {
    CHECK(std::abs(at(wave) - 3 * std::sin(2 * wave)) < 0.9);
  }
  CHECK(at(3) == at(1e6));
  CHECK(at(-3) == at(-4));
  const auto& columns = trained.pipeline.encoding()->columns;
  CHECK(columns[0].number()->curve->bend > 4 * columns[1].number()->curve->bend);
}

TEST_CASE("the intercept, the weights and the listed knots add up to the score") {
  for (const hp::ColumnOptions& columns : {hp::ColumnOptions{.curves = true}, {.rising = {"line"}}}) {
    const hp::Pipeline pipeline = hp::train(table_of(waves(2, 300)), quick(columns)).pipeline;
    std::map<std::string, double, std::less<>> weights;
    hp::for_each_coefficient(pipeline, [&](const auto& one) { weights.emplace(one.feature, one.weight); });
    CHECK(weights.size() == 5);
    const std::vector<hp::LearnedCurve> curves = hp::learned_curves(pipeline);
    REQUIRE(curves.size() == 2);
    for (std::size_t k = 0; k + 1 < curves[0].knots.size(); ++k) {
      const auto knot = static_cast<Index>(k);
      const double wave = std::lerp(curves[0].knots[k], curves[0].knots[k + 1], 0.3);
      const double sum = weights["(intercept)"] + weights["town=t2"] + curves[1].scores(0, 1) +
                         std::lerp(curves[0].scores(0, knot), curves[0].scores(0, knot + 1), 0.3);
      CHECK(log_odds(pipeline, {{"wave", wave}, {"line", curves[1].knots[1]}, {"town", "t2"}}) == near(sum, 1e-8));
    }
    support::check_mentions(hp::to_text(pipeline), hp::detail::number_text(curves[0].knots[1]));
    std::string json;
    hp::write_summary_json(pipeline, [&](std::string_view piece) { json += piece; });
    CHECK(nlohmann::json::parse(json)["curves"][1]["knots"].get<std::vector<double>>() == curves[1].knots);
  }
}

TEST_CASE("a trend holds against the data, for the positive class") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    hp::TrainingOptions options = quick({.rising = {"wave"}, .falling = {"line"}});
    options.positive = seed % 2 == 0 ? "1" : "0";
    options.fit.l1 = seed == 2 ? 0.5 : 0;
    if (seed == 3) options = {.columns = options.columns, .positive = "0"};
    const hp::TrainedPipeline trained = hp::train(table_of(waves(seed, 200)), options);
    CHECK(trained.report.converged);
    const auto at = [&](double wave, double line) {
      return log_odds(trained.pipeline, {{"wave", wave}, {"line", line}, {"town", "t0"}});
    };
    for (int step = -16; step < 16; ++step) {
      CHECK(at(0.2 * step, 0) <= at(0.2 * step + 0.2, 0) + 1e-12);
      CHECK(at(0, 0.2 * step) >= at(0, 0.2 * step + 0.2) - 1e-12);
    }
    const double fall = at(0, -2) - at(0, 2);
    CHECK((options.positive == "0" ? fall > 1 : fall < 0.5));
  }
}

TEST_CASE("held-out rows have no say in the knots or the bends") {
  const std::string all = waves(3, 300);
  std::size_t end = 0;
  for (int line = 0; line <= 240; ++line) end = all.find('\n', end) + 1;
  hp::TrainingOptions options = quick();
  options.split = {.test_fraction = 0.2, .shuffle = false};
  const hp::Evaluation scores = hp::train(table_of(all), options).evaluation;
  const hp::Pipeline alone = hp::train(table_of(all.substr(0, end)), quick()).pipeline;
  const hp::TablePrediction last = alone.predict(table_of(header + '\n' + all.substr(end)));
  CHECK(support::distance(scores.probabilities, last.probabilities) < 1e-9);
}

TEST_CASE("whole-number weights give the curves of repeated rows") {
  for (const int classes : {2, 3}) {
    hp::Random random(4);
    std::string weighted = "w," + header + '\n';
    std::string repeated = weighted;
    for (int row = 0; row < 150; ++row) {
      const std::string cells = row_of(random, classes);
      const Index weight = random.below(5);
      weighted += concat(weight, ',', cells, '\n');
      for (Index copy = 0; copy < weight; ++copy) repeated += concat("1,", cells, '\n');
    }
    const auto curves_of = [](const std::string& text, const hp::ColumnOptions& columns) {
      hp::TrainingOptions options = quick(columns);
      options.fit.solver = hp::Exact{.tolerance = 1e-12};
      return hp::learned_curves(hp::train(table_of(text), options).pipeline);
    };
    const auto once = curves_of(weighted, {.weight = "w", .curves = true});
    const auto often = curves_of(repeated, {.drop = {"w"}, .curves = true});
    for (std::size_t i = 0; i < 2; ++i) {
      CHECK(once.at(i).knots == often.at(i).knots);
      CHECK(support::distance(once[i].scores, often[i].scores) < 1e-4);
    }
  }
}

/// Mostly positive on Saturdays and in February, over so many days from Monday, 6 January 2020.
std::string calendar(int span) {
  hp::Random random(5);
  return support::lines("day,y", 900, [&](int /*row*/) {
    const auto day = static_cast<int>(random.below(span));
    const std::string date = hp::detail::date_text(18'267 + day);
    const bool likely = day % 7 == 5 || date.substr(5, 2) == "02";
    return concat(date, ',', random.uniform() < (likely ? 0.9 : 0.1) ? 1 : 0);
  });
}

TEST_CASE("dates get the cycles that they cover, which go on beyond the data") {
  const hp::Pipeline years = hp::train(table_of(calendar(1400)), quick()).pipeline;
  CHECK(years.predict({{"day", "2026-06-06"}}).label == "1");
  CHECK(years.predict({{"day", "2026-06-05 23:59:59"}}).label == "0");
  CHECK(years.predict({{"day", "2028-02-29"}}).label == "1");
  CHECK(years.predict({{"day", "2028-03-01"}}).label == "0");
  CHECK(years.feature_names().back() == "day=December");
  CHECK(hp::train(table_of(calendar(60)), quick()).pipeline.feature_names().back() == "day=Sunday");
  CHECK(hp::train(table_of(calendar(1400)), quick({.rising = {"day"}}))
            .pipeline.feature_names()
            .back()
            .starts_with("day: ramp from 2023-"));
}

TEST_CASE("a model file keeps curves, and a damaged curve is refused") {
  const auto load = [](const std::string& text) {
    std::istringstream stream(text);
    return hp::load_pipeline(stream, "model");
  };
  for (const auto& [text, columns] :
       {std::pair(calendar(800), hp::ColumnOptions{.curves = true}), {waves(6, 150), {.falling = {"wave"}}}}) {
    const hp::Pipeline pipeline = hp::train(table_of(text), quick(columns)).pipeline;
    const std::string saved = hp::to_json_text(pipeline);
    CHECK(load(saved).predict(table_of(text)).probabilities == pipeline.predict(table_of(text)).probabilities);
    CHECK_ERROR("has a curve", hp::to_liblinear(pipeline));
    using Json = nlohmann::json;
    for (const auto& [key, value] : {std::pair("/origin", Json(99)),
                                     {"/bend", 0},
                                     {"/knots/1", -1e9},
                                     {"/trend", "up"},
                                     {"/knots", Json::array()}}) {
      Json damaged = Json::parse(saved);
      damaged["encoding"]["columns"][0]["curve"][Json::json_pointer(key)] = value;
      CHECK_ERROR("model", load(damaged.dump()));
    }
  }
}

TEST_CASE("columns of one or two values, or of none in a fold, need no curve") {
  const std::string text = support::lines("flag,same,rare,y", 40, [](int row) {
    return concat(row % 2, ",7,", row > 37 ? concat(row) : "", ',', row % 2 == 0 || row % 5 == 0 ? 1 : 0);
  });
  hp::TrainingOptions options = quick({.keep = {"same", "rare"}, .rising = {"flag", "rare"}});
  options.split = {.test_fraction = 0.2, .shuffle = false};
  const hp::Pipeline pipeline = hp::train(table_of(text), options).pipeline;
  CHECK(hp::learned_curves(pipeline).empty());
  CHECK(pipeline.model().weights()(0, 0) == 0);
}

TEST_CASE("curves are refused where they cannot work") {
  const hp::Table table = table_of(waves(7, 60));
  const auto with = [&](const hp::ColumnOptions& columns, const auto& change) {
    hp::TrainingOptions options = quick(columns);
    change(options);
    return hp::train(table, options);
  };
  CHECK_ERROR("`.curves` needs a penalty", with({.curves = true}, [](auto& options) { options.fit.l2 = 0; }));
  CHECK_ERROR("single score", with({.rising = {"wave"}}, [](auto& options) { options.rule = hp::Rule::softmax; }));
  CHECK_ERROR("SGD cannot", with({.rising = {"wave"}}, [](auto& options) { options.fit.solver = hp::Sgd{}; }));
  CHECK(with({.rising = {"wave"}}, [](auto& options) { options.fit = {.l2 = 1, .loss = hp::Loss::hinge}; }).report.gap);
  CHECK_ERROR("`.falling` needs two classes", hp::train(table_of(waves(7, 60, 3)), quick({.falling = {"wave"}})));
  CHECK_ERROR("\"town\" is read as levels", hp::train(table, quick({.rising = {"town"}})));
  CHECK_ERROR("not among the features", hp::train(table, quick({.drop = {"wave"}, .rising = {"wave"}})));
  CHECK_ERROR("both", hp::train(table, quick({.rising = {"wave"}, .falling = {"WAVE"}})));
  support::Folder folder;
  CHECK_ERROR("when streaming", hp::train_streaming(folder.file(waves(7, 60)), quick()));
  CHECK_ERROR("is LIBSVM data", hp::train(folder.file("1 1:2\n0 1:3\n"), {.columns = {.curves = true}}));
  CHECK_SAYS("learns none",
             hp::train(table, quick({.drop = {"wave", "line"}, .curves = true})).evaluation.remarks.warnings);
}

TEST_CASE("tiles of folded rows are the rows written out") {
  using namespace hp::detail;
  const hp::Table table = table_of(waves(9, 200));
  hp::Encoding encoding = *hp::train(table, quick()).pipeline.encoding();
  encoding.typical_row.clear();
  std::vector<double> knots;
  for (int k = -20; k <= 17; ++k) knots.push_back(k / 10.0);
  encoding.columns[0].number()->curve = {.knots = knots, .bend = 2};
  encoding.columns[1].number()->curve = {.knots = knots, .origin = 9, .trend = hp::Trend::falling};
  const Encoder encoder(encoding);
  EncodingWarnings warnings;
  const auto encoded = [&](Splines splines) {
    return std::get<hp::SparseMatrix<double>>(
        encoder.encode(table, place(encoder.encoding(), table.layout()), all_rows(200), warnings, 0, splines));
  };
  const hp::SparseMatrix<double> folded = encoded(Splines::folded);
  const hp::SparseMatrix<double> written_out = encoded(Splines::written_out);
  CHECK(folded.nonZeros() < 6 * folded.rows());
  const SplineUnfolder unfolder(encoder.encoding());
  const Design design = unfolder.design(folded);
  CHECK(200 * design.row_entries() == near(to_double(written_out.nonZeros())));
  for (const hp::RowNumbers& rows : {all_rows(200), hp::RowNumbers{199, 3, 3, 50}}) {
    const hp::Matrix<double> expected = take_rows(hp::Matrix<double>(written_out), rows, 1);
    for_each_block(design, rows, [&](Index first, const auto& block) {
      CHECK(support::distance(hp::Matrix<double>(block), expected.middleRows(first, block.rows())) < 1e-12);
    });
  }
}

TEST_CASE("the report draws each curve, and gives its features no bars") {
  for (const int classes : {2, 3}) {
    hp::TrainingOptions options = quick();
    options.keep_features = true;
    const hp::TrainedPipeline trained = hp::train(table_of("<b>" + waves(10, 200, classes)), options);
    const std::string page = hp::html_report(trained);
    CHECK(page.find("wave</title>") < page.find("<title>line</title>"));
    support::check_mentions(page, "<title>line</title>");
    support::check_mentions(page, "town=t1");
    CHECK(page.find("hat at") == std::string::npos);
    CHECK(page.find("<b>") == std::string::npos);
  }
  CHECK_ERROR("ascending knots",
              hp::curve_plot({.column = "x", .knots = {2, 1}, .scores = hp::Matrix<double>::Zero(1, 2)}));
}

TEST_CASE("the evidence for a bend is the Gaussian integral") {
  hp::Random random(8);
  constexpr Index size = 9;
  std::vector<hp::detail::KnotLikelihood> knots;
  hp::Vector<double> pulls(size);
  hp::Matrix<double> curvatures = hp::Matrix<double>::Zero(size, size);
  for (Index k = 0; k < size; ++k) {
    knots.push_back({random.normal(), pulls[k] = 5 * random.normal(), curvatures(k, k) = 10 * random.uniform()});
  }
  const auto integral = [&](double bend) {
    hp::Matrix<double> prior(size, size);
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j) {
        const double walk = bend * bend * hp::detail::to_double(std::min(i, j)) / (size - 1);
        prior(i, j) = 1e7 + knots[hp::detail::to_size(i)].line * knots[hp::detail::to_size(j)].line + walk;
      }
    }
    const auto factors = (hp::Matrix<double>::Identity(size, size) + prior * curvatures).partialPivLu();
    return (pulls.dot(factors.solve(prior * pulls)) - std::log(factors.determinant())) / 2;
  };
  for (const double bend : {0.1, 3.0, 40.0}) {
    CHECK(hp::detail::marginal_likelihood(knots, bend) - hp::detail::marginal_likelihood(knots, 1) ==
          near(integral(bend) - integral(1), 1e-4));
  }
}

}  // namespace learned_curves_test
