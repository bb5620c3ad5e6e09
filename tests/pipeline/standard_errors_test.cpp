// Tables of coefficients for data as it comes: with collinear columns, rare levels, groups and weights.
#include <cmath>

#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace standard_errors_test {

using hp::detail::concat;
using support::distance;
using support::near;
using support::table_of;

struct Row {
  int index;
  int a;
  int b;
  std::string town;
  int y;
};

/// 300 rows. `cells(row)` gives all but the label, which it may change. Molde is the commonest town.
template <class Cells>
hp::Table table_with(const std::string& header, const Cells& cells, int classes = 2) {
  hp::Random random(4);
  const char* const towns[] = {"Bergen", "Molde", "Molde", "Oslo"};
  return table_of(support::lines(header + ",label", 300, [&](int index) {
    Row row{index, static_cast<int>(random.below(30)), static_cast<int>(random.below(30)), towns[random.below(4)], 0};
    row.y = static_cast<int>(row.a + random.below(60)) * classes / 90;
    const std::string text = cells(row);
    return concat(text, ',', row.y);
  }));
}

hp::TrainedPipeline unpenalized(const hp::Table& table, hp::TrainingOptions options = {}) {
  options.fit.l2 = 0;
  return hp::train(table, options);
}

hp::Pipeline saved_and_loaded(const hp::Pipeline& pipeline) {
  std::istringstream text(hp::to_json_text(pipeline));
  return hp::load_pipeline(text, "model");
}

void check_same_table(const hp::Pipeline& ours, const hp::Pipeline& plain) {
  REQUIRE(ours.inference());
  REQUIRE(plain.inference());
  REQUIRE(ours.inference()->coefficients.size() == plain.inference()->coefficients.size());
  CHECK(ours.inference()->aic() == near(plain.inference()->aic()));
  const auto name = [](const hp::Pipeline& pipeline, const hp::Coefficient& row) {
    return hp::detail::name_of(pipeline.feature_names(), row.feature);
  };
  for (std::size_t i = 0; i < plain.inference()->coefficients.size(); ++i) {
    const hp::Coefficient& own = ours.inference()->coefficients[i];
    const hp::Coefficient& expected = plain.inference()->coefficients[i];
    CHECK(name(ours, own) == name(plain, expected));
    CHECK(own.estimate == near(expected.estimate, 1e-6));
    CHECK(own.std_error == near(expected.std_error, 1e-6));
  }
}

TEST_CASE("a column that follows from earlier ones is left out, with a note") {
  for (const int classes : {2, 3}) {
    const hp::Table table = table_with(
        "a,b,total,town,code",
        [](Row& row) {
          return concat(row.a, ',', row.b, ',', 1000 + row.a + 2 * row.b, ',', row.town, ',', row.town[0]);
        },
        classes);
    const auto trained = unpenalized(table);
    const auto plain = unpenalized(table, {.columns = {.drop = {"total", "code"}}});
    check_same_table(trained.pipeline, plain.pipeline);
    CHECK(distance(trained.pipeline.predict(table).probabilities, plain.pipeline.predict(table).probabilities) < 1e-9);
    CHECK_SAYS("left out \"total\", \"code=M\", \"code=O\"", trained.evaluation.remarks.notes);
    CHECK(saved_and_loaded(trained.pipeline).inference()->notes == trained.pipeline.inference()->notes);
  }
}

TEST_CASE("a rare level that lacks a class gives the table of a file in which it is the commonest level") {
  // Alta would be the base. The rank follows from the town, and must not set the rare rows apart again.
  for (const std::string rare : {"Alta", "Narvik", "Voss"}) {
    const auto with_town = [&](const std::string& town) {
      return table_with("a,town,rank", [&](Row& row) {
        if (row.index < 4) row = {row.index, row.a, 0, town, 0};
        return concat(row.a, ',', row.town, ',', row.index < 4 ? 9 : row.town.size());
      });
    };
    const hp::Table table = with_town(rare);
    const auto trained = unpenalized(table);
    const hp::Table merged = with_town("Molde");
    const auto plain = unpenalized(merged, {.columns = {.drop = {"rank"}}});
    CAPTURE(rare);
    REQUIRE(trained.pipeline.inference());
    if (rare != "Alta") check_same_table(trained.pipeline, plain.pipeline);
    CHECK(distance(trained.pipeline.predict(table).probabilities, plain.pipeline.predict(merged).probabilities) < 1e-9);
    CHECK_SAYS("pooled \"town=" + rare + "\" with \"town=Molde\"", trained.evaluation.remarks.notes);
    CHECK(trained.evaluation.remarks.warnings.empty());
  }
}

TEST_CASE("of two rare levels with the same rows, one is pooled and the other left out") {
  const hp::Table table = table_with("town,side", [](Row& row) {
    if (row.index < 3) row.y = 0;
    return row.index < 3 ? "Voss,west" : concat(row.town, row.b % 3 == 0 ? ",east" : ",north");
  });
  const auto trained = unpenalized(table);
  REQUIRE(trained.pipeline.inference());
  const hp::Names& notes = trained.pipeline.inference()->notes;
  CHECK(notes.size() == 2);
  CHECK_SAYS("left out \"side=west\"", notes);
  CHECK_SAYS("pooled \"town=Voss\"", notes);
}

TEST_CASE("a few missing numbers of one class lose their flag, but a common level that separates is told") {
  const hp::Table gaps = table_with("a", [](Row& row) {
    if (row.index < 2) row.y = 1;
    return row.index < 2 ? "?" : concat(row.a);
  });
  CHECK(unpenalized(gaps).pipeline.inference());
  const hp::Table telling = table_with("a,town", [](Row& row) {
    if (row.town == "Oslo") row.y = 1;
    return concat(row.a, ',', row.town);
  });
  CHECK_SAYS("no finite weight is best for town=Oslo", unpenalized(telling).evaluation.remarks.notes);
}

TEST_CASE("copies of rows in one group leave the clustered errors as they were") {
  const auto with_weight = [](const std::string& weight) {
    return table_with("a,b,visit,w", [&](Row& row) { return concat(row.a, ',', row.b, ",v", row.index, ',', weight); });
  };
  const hp::TrainingOptions grouped{.columns = {.drop = {"visit"}, .weight = "w"}, .group = "visit"};
  const hp::TrainingOptions loose{.columns = grouped.columns};
  const auto error = [&](const std::string& weight, const hp::TrainingOptions& options) {
    return unpenalized(with_weight(weight), options).pipeline.inference()->coefficients[1].std_error;
  };
  CHECK(error("1", grouped) == near(error("1", loose), 0.1));
  CHECK(error("9", grouped) == near(error("1", grouped), 0.005));
  CHECK(error("9", loose) == near(error("1", loose) / 3));
  // Weights that are not whole are no counts, so their scale says nothing.
  for (const char* weight : {"0.000000000001", "9000.5"}) {
    CHECK(error(weight, loose) == near(error("1", grouped), 1e-6));
  }
  const hp::Pipeline pipeline = unpenalized(with_weight("1"), grouped).pipeline;
  CHECK(saved_and_loaded(pipeline).inference()->clusters == 300);
}

TEST_CASE("groups that cannot show an error are refused, or noted") {
  const hp::Table table = table_with("a,town", [](Row& row) { return concat(row.a, ',', row.town); });
  CHECK_SAYS("both the group and a feature", unpenalized(table, {.group = "town"}).evaluation.remarks.notes);
  CHECK_SAYS("the groups cannot show",
             unpenalized(table, {.columns = {.drop = {"a"}}, .group = "town"}).evaluation.remarks.notes);
}

}  // namespace standard_errors_test
