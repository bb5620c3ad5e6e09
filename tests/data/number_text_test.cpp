#include <hyperplane/core/random.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>

#include <cstdlib>

#include "support/checks.hpp"

namespace number_text_test {

using hp::detail::formatted_number;
using hp::detail::plain_number;

TEST_CASE("any decimal reads to the bits that strtod gives, wherever it stands") {
  hp::Random random(3);
  const auto digits = [&](hp::Index count) {
    std::string text;
    while (count-- > 0) text += static_cast<char>('0' + random.below(10));
    return text;
  };
  int wrong = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = std::string(random.below(2) ? "-" : "") + digits(1 + random.below(10));
    if (random.below(5) > 0) text += '.' + digits(random.below(13));
    if (random.below(5) == 0) text += (random.below(2) ? "e-" : "E+") + digits(1 + random.below(2));
    const std::string line = text + ';' + digits(random.below(9));
    double value = 0;
    const char* const after = hp::detail::scan_number(line.data(), line.data() + line.size(), '.', value);
    const double expected = std::strtod(text.c_str(), nullptr);
    wrong += after != line.data() + text.size() || value != expected;
    wrong += plain_number(hp::detail::number_text(expected)) != expected;
    std::replace(text.begin(), text.end(), '.', ',');
    wrong += plain_number(text, ',') != expected;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a number must be finite and fill its field") {
  for (const char* text : {"", "-", ".", "5.1x", "1e", "1e999", "inf", "nan", "0x10", "1.2.3", "--1", "1 2", "1,5"}) {
    CHECK_MESSAGE(!plain_number(text), text);
  }
  CHECK(plain_number("+.5") == 0.5);
  CHECK(plain_number("5.") == 5);
}

TEST_CASE("digits past 32 bits count, and a number too near 0 is 0") {
  CHECK(plain_number("3.1415926535") == 3.1415926535);
  CHECK(plain_number("4000000000") == 4e9);
  CHECK(plain_number("1e-400") == 0);
  CHECK(plain_number("-0." + std::string(400, '0') + "1") == 0);
  CHECK(plain_number("1,5e-99999999999", ',') == 0);
  CHECK(!plain_number(std::string(400, '9') + "e-5"));
}

TEST_CASE("numbers are read as spreadsheets show them") {
  CHECK(formatted_number("1,234,567.5", '.') == 1234567.5);
  CHECK(formatted_number("1.234,5", ',') == 1234.5);
  CHECK(formatted_number("1\u00a0234,5 \u20ac", ',') == 1234.5);
  CHECK(formatted_number("-$12", '.') == -12);
  CHECK(formatted_number("(3.2)", '.') == -3.2);
  CHECK(formatted_number("7-", '.') == -7);
  CHECK(formatted_number("\u22121.5", '.') == -1.5);
  CHECK(formatted_number("4.1%", '.') == 0.041);
  CHECK(formatted_number("12,34,567.5", '.') == 1234567.5);
  for (const char* text : {"$(1,234.00)", "($1,234.00)", "$ (1,234)", "$-1,234", "(1,234) \u20ac", "1,234-"}) {
    CHECK_MESSAGE(formatted_number(text, '.') == -1234, text);
  }
  for (const char* text : {"$-", "$ -", "- \u20ac"}) CHECK_MESSAGE(formatted_number(text, '.') == 0, text);
  for (const char* text :
       {"-", "$", "$$5", "-5-", "1,23,45", "12,34", "1,2345", "0,123", "2020-01-02", "(-1)", "1 kg", "1.2.2020"}) {
    CHECK_MESSAGE(!formatted_number(text, '.'), text);
  }
}

}  // namespace number_text_test
