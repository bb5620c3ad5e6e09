// A curve's knots and features, and the calendar.
#include <chrono>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/detail/encoding/knots.hpp>

#include "support/checks.hpp"

namespace spline_test {

using hp::Index;
using hp::detail::to_double;
using hp::detail::ValueTally;

hp::Spline even_spline(Index segments, hp::Trend trend, Index origin) {
  hp::Spline spline{.origin = origin, .bend = 3, .trend = trend};
  for (Index k = 0; k <= segments; ++k) spline.knots.push_back(to_double(k));
  return spline;
}

TEST_CASE("hats and ramps both penalise a curve by its squared rises") {
  hp::Random random(1);
  for (Index segments = 2; segments <= 64; ++segments) {
    for (const hp::Trend trend : {hp::Trend::any, hp::Trend::rising}) {
      const hp::Spline spline = even_spline(segments, trend, random.below(segments + 1));
      hp::Vector<double> weights(spline.features());
      for (double& weight : weights) weight = random.normal();
      const std::vector<double> heights = spline.heights(weights.data());
      double squares = 0;
      for (std::size_t k = 1; k < heights.size(); ++k) squares += std::pow(heights[k] - heights[k - 1], 2);
      CHECK(to_double(segments) / 9 * squares == support::near(weights.squaredNorm()));

      const double position = random.uniform() * to_double(segments);
      std::vector<Index> features;
      double sum = 0;
      spline.for_each_feature(position, [&](Index feature, double value) {
        features.push_back(feature);
        sum += weights[feature] * value;
      });
      const auto below = static_cast<std::size_t>(position);
      CHECK(std::abs(sum - std::lerp(heights[below], heights[below + 1], position - std::floor(position))) < 1e-12);
      CHECK(std::is_sorted(features.begin(), features.end()));
      if (trend == hp::Trend::any) CHECK(features.size() <= 7);
    }
  }
}

TEST_CASE("frequent values are knots, and the rest share the others evenly") {
  std::vector<double> values(9000, 0.0);
  values.insert(values.end(), 100, 333.25);
  for (int i = 1; i <= 900; ++i) values.push_back(i);
  const hp::Spline spline = ValueTally(values, {}, {}).spline(hp::Trend::any);
  CHECK(spline.segments() >= 48);
  CHECK(spline.segments() <= 50);
  CHECK(spline.origin == 0);
  CHECK(spline.knots.front() == 0);
  CHECK(spline.knots.back() == 900);
  CHECK(std::count(spline.knots.begin(), spline.knots.end(), 333.25) == 1);
  for (std::size_t k = 1; k < spline.knots.size(); ++k) CHECK(spline.knots[k] - spline.knots[k - 1] <= 20);
}

TEST_CASE("knots pass over missing values, and stop at the limits") {
  const double missing = std::numeric_limits<double>::quiet_NaN();
  const ValueTally tally({3, missing, 1, 2, 2, 1e9}, {}, hp::NumberLimits{0, 3});
  CHECK(tally.spline(hp::Trend::any).knots == std::vector<double>{1, 2, 3});
  CHECK(ValueTally({missing}, {}, {}).empty());
}

TEST_CASE("the calendar agrees with the standard library's") {
  using namespace std::chrono;
  hp::Random random(2);
  for (int i = 0; i < 6000; ++i) {
    const int day = i < 3000 ? 9500 + i : static_cast<int>(random.below(1'000'000)) - 300'000;
    const sys_days moment{days(day)};
    const year_month_day date(moment);
    const hp::detail::CalendarDay own(day + 0.9999 * random.uniform());
    CHECK(own.weekday() + 1 == static_cast<int>(weekday(moment).iso_encoding()));
    CHECK(own.month() + 1 == static_cast<int>(static_cast<unsigned>(date.month())));
    const std::string text = hp::detail::CalendarDay(day).text();
    CHECK(std::stoi(text) == static_cast<int>(date.year()));
    CHECK(std::stoul(text.substr(8)) == static_cast<unsigned>(date.day()));
  }
  CHECK(hp::detail::date_text(19'782.75) == "2024-02-29 18:00:00");
  CHECK(hp::detail::date_text(-0.5) == "1969-12-31 12:00:00");
  CHECK(hp::detail::date_text(0.25) == "06:00:00");
}

}  // namespace spline_test
