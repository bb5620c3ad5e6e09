#include <hyperplane/pipeline/detail/in_memory/refit_start.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace refit_test {

hp::Table rows(int count, double shift, const char* colour = "red") {
  hp::Random random(5);
  return support::table_of(support::lines("size,age,colour,label", count, [&](int i) {
    return hp::detail::concat(shift * (i % 3 + random.normal()), ',', shift + i % 3 % 2 + random.normal(), ',',
                              random.below(2) ? colour : "blue", ',', "abc"[i % 3]);
  }));
}

TEST_CASE("the start of a refit gives the same probabilities under the other scaling") {
  const hp::Table table = rows(60, 10);
  const hp::Pipeline scored = hp::train(table).pipeline;
  const hp::Pipeline other = hp::train(rows(90, 13)).pipeline;
  const auto start = std::get<hp::Model<double>>(
      hp::detail::refit_start(scored.model(), scored.table_encoder(), other.table_encoder()));
  const hp::Pipeline mapped(start, scored.class_names(), *other.encoding());
  CHECK((mapped.predict(table).probabilities - scored.predict(table).probabilities).norm() < 1e-10);

  const hp::Pipeline unlike = hp::train(rows(60, 10, "green")).pipeline;
  CHECK(std::holds_alternative<hp::Zeros>(
      hp::detail::refit_start(scored.model(), scored.table_encoder(), unlike.table_encoder())));
}

TEST_CASE("a refit that the fit for the score started ends at the optimum") {
  const hp::Table table = rows(300, 10);
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one, hp::Rule::one_vs_rest}) {
    for (const double l1 : {0.0, 2.0}) {
      const auto warm = hp::train(table, {.rule = rule, .fit = {.l1 = l1}});
      const auto cold = hp::train(table, {.rule = rule, .fit = {.l1 = l1}, .split = {.test_fraction = 0}});
      CHECK(warm.report.converged);
      CHECK(warm.report.history.front() < 1.1 * cold.report.objective);
      CHECK(std::abs(warm.report.objective / cold.report.objective - 1) <= hp::Exact{}.tolerance);
      CHECK(std::holds_alternative<hp::Zeros>(warm.options.start));
    }
  }
}

}  // namespace refit_test
