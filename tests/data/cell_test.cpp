#include <hyperplane/core/random.hpp>
#include <hyperplane/data/detail/text/date_text.hpp>

#include <cstdlib>
#include <ctime>

#include "support/files.hpp"

namespace cell_test {

using hp::DateOrder;

TEST_CASE("a cell keeps both the value and the spelling of a number") {
  hp::Random random(5);
  const auto digits = [&](hp::Index count) {
    std::string text;
    while (count-- > 0) text += random.below(2) ? '0' : static_cast<char>('0' + random.below(10));
    return text;
  };
  hp::Names texts{"1E2", "1e-05", "5.", "-0", "9007199254740993", "1.000000000000000000e+00", "0.00001"};
  while (texts.size() < 20'000) {
    const std::string number = digits(random.below(7)) + (random.below(3) ? '.' + digits(1 + random.below(7)) : "0");
    texts.push_back(std::array{"", "-", "+"}[hp::detail::to_size(random.below(3))] + number);
  }
  const auto row = [&](int i) { return texts[hp::detail::to_size(i)] + ",x"; };
  const hp::Table table = support::table_of(support::lines("a,b", 20'000, row), {.header = true});
  int wrong = 0;
  for (hp::Index i = 0; i < table.rows(); ++i) {
    const std::string& text = texts[hp::detail::to_size(i)];
    wrong += table.spelling(table.cell(i, 0)) != text;
    wrong += table.number(table.cell(i, 0)) != std::strtod(text.c_str(), nullptr);
  }
  CHECK(table.rows() == 20'000);
  CHECK(wrong == 0);
}

TEST_CASE("full-width digits are digits") {
  hp::Table table(hp::Names{"a"});
  CHECK(table.number(table.parse("\uff10\uff0e\uff15")) == 0.5);
}

TEST_CASE("a caller's own marks are missing, and a number among them in any spelling") {
  const hp::Table table = support::table_of("a,b\n-999.0,unknown\n-99,known\n", {.missing = {"-999", "unknown"}});
  CHECK((table.cell(0, 0).is_missing() && table.cell(0, 1).is_missing()));
  CHECK((!table.cell(1, 0).is_missing() && !table.cell(1, 1).is_missing()));
}

std::optional<double> days(const std::string& text, DateOrder order = DateOrder::unknown) {
  return hp::detail::DateText(text).days(order);
}

TEST_CASE("any moment reads back from the spellings that strftime gives it") {
  struct Spelling {
    const char* format;
    int seconds;  // its resolution
    bool needs_order = false;
  };
  const Spelling spellings[] = {{"%Y-%m-%d", 86'400},
                                {"%Y/%m/%d %H:%M", 60},
                                {"%Y%m%d", 86'400},
                                {"%Y-%m-%dT%H:%M:%SZ", 1},
                                {"%Y-%m-%d %H:%M:%S.000+00:00", 1},
                                {"%Y%m%dT%H%M%SZ", 1},
                                {"%d-%b-%y", 86'400},
                                {"%d%b%Y", 86'400},
                                {"%A, %B %d, %Y", 86'400},
                                {"%a, %d %b %Y %H:%M:%S GMT", 1},
                                {"%a %b %d %H:%M:%S %Y", 1},
                                {"%d.%m.%Y", 86'400, true},
                                {"%d%m%Y", 86'400, true},
                                {"%m/%d/%y %I:%M %p", 60, true},
                                {"%y-%m-%d", 86'400, true}};
  hp::Random random(7);
  for (const auto& [format, seconds, needs_order] : spellings) {
    const DateOrder order = needs_order ? hp::detail::date_order_of(format) : DateOrder::unknown;
    int wrong = 0;
    for (int trial = 0; trial < 500; ++trial) {
      const auto moment = static_cast<std::time_t>(random.below(2'000'000'000) / seconds * seconds);
      std::array<char, 64> text{};
      std::strftime(text.data(), text.size(), format, std::gmtime(&moment));
      wrong += std::abs(days(text.data(), order).value_or(-1) * 86'400 - static_cast<double>(moment)) > 1e-3;
    }
    const std::string shown = format;
    CHECK_MESSAGE(wrong == 0, shown);
  }
}

TEST_CASE("zones, months and times of day are read, and what only resembles a date is not") {
  CHECK(days("1970-01-02T06:00+06:00") == 1);
  CHECK(days("1970-01-01 18:00:00 -0600") == 1);
  CHECK(days("1970-01-01 19:00 EST") == 1);
  CHECK(days("February 2nd, 1970") == 32);
  CHECK(days("1970-02") == 31);
  CHECK(days("12:00 AM") == 0);
  CHECK(days("6:00 PM") == 0.75);
  CHECK(!days("01/02/1970"));
  for (const char* text : {"2023-02-29", "1.2.10", "1,2,10", "10-20", "May", "Monday", "09:00-10:00", "4:3", "25:00",
                           "1.2.3.4", "12345678", "2023.5", "5th", "2023-01-01 oops"}) {
    CHECK_MESSAGE(!days(text, DateOrder::day_month_year), std::string(text));
  }
  CHECK(hp::detail::date_order_of("MM/DD/YYYY") == DateOrder::month_day_year);
  CHECK_ERROR("must order the day", hp::detail::date_order_of("%Y-%j"));
}

}  // namespace cell_test
