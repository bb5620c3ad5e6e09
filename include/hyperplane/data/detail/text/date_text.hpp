// Dates and times as files spell them, read as days since 1970-01-01 UTC.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <hyperplane/data/date_order.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>

namespace hyperplane::detail {

/// The days since 1970 in the Gregorian calendar, if there is such a day.
constexpr std::optional<int> day_number(int year, int month, int day) {
  constexpr std::array<int, 13> before{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
  if (year < 1 || month < 1 || month > 12 || day < 1) return std::nullopt;
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const auto start_of = [&](int index) { return before[to_size(index)] + (leap && index >= 2); };
  if (day > start_of(month) - start_of(month - 1)) return std::nullopt;
  const int past = year - 1;
  constexpr int days_before_1970 = 719'162;
  return 365 * past + past / 4 - past / 100 + past / 400 + start_of(month - 1) + day - 1 - days_before_1970;
}

/// A date, a time of day or both, taken apart once so that each order of day and month can be tried.
class DateText {
 public:
  explicit DateText(std::string_view text) : rest_(text), sound_(text.size() >= 3 && text.size() <= 64) {
    while (sound_ && !rest_.empty()) sound_ = is_digit(rest_[0]) ? read_digits() : read_word() || read_gap();
  }

  /// A time alone is a fraction of a day. With an unknown order, only a date that needs none is read.
  std::optional<double> days(DateOrder order) const {
    if (!sound_) return std::nullopt;
    const auto day = count_ == 0 && month_ == 0 && seconds_ ? 0
                     : month_ > 0                           ? with_named_month(order)
                                                            : in_digits(order);
    return day ? std::optional(*day + seconds_.value_or(0) / 86'400) : std::nullopt;
  }

 private:
  struct Part {
    int value = 0;
    std::size_t digits = 0;
  };

  /// Two digits mean 1969 to 2068, as in POSIX.
  static std::optional<int> day_of(Part year, Part month, Part day) {
    if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits > 2) return std::nullopt;
    const int century = year.digits == 4 ? 0 : year.value < 69 ? 2000 : 1900;
    return day_number(century + year.value, month.value, day.value);
  }

  std::optional<int> with_named_month(DateOrder order) const {
    const Part month{month_, 2};
    if (count_ == 1 && parts_[0].digits == 4) return day_of(parts_[0], month, {1, 1});
    if (count_ != 2) return std::nullopt;
    const bool year_first = parts_[0].digits == 4 || (order == DateOrder::year_month_day && parts_[1].digits != 4);
    return day_of(parts_[!year_first], month, parts_[year_first]);
  }

  std::optional<int> in_digits(DateOrder order) const {
    const auto [first, second, third] = parts_;
    if (count_ == 1 && first.digits == 8) return run_together(first.value, order);
    if (count_ == 2 && (gap_ == '-' || gap_ == '/')) {  // a month
      const auto [year, month] = first.digits == 4 ? std::pair(first, second) : std::pair(second, first);
      const bool likely = year.digits == 4 && year.value >= 1900 && year.value < 2100;
      return likely ? day_of(year, month, {1, 1}) : std::nullopt;
    }
    if (count_ != 3 || gap_ == ',') return std::nullopt;
    if (first.digits == 4) return day_of(first, second, third);
    if (gap_ == '.' && third.digits == 2 && first.digits + second.digits < 4) return std::nullopt;  // a version
    if (order == DateOrder::day_month_year) return day_of(third, second, first);
    if (order == DateOrder::month_day_year) return day_of(third, first, second);
    return order == DateOrder::year_month_day ? day_of(first, second, third) : std::nullopt;
  }

  /// The year must be a recent one, since any eight digits could be an amount.
  static std::optional<int> run_together(int digits, DateOrder order) {
    const auto recent = [](int year, int month, int day) {
      return year >= 1900 && year < 2100 ? day_number(year, month, day) : std::nullopt;
    };
    if (const auto day = recent(digits / 10'000, digits / 100 % 100, digits % 100)) return day;
    if (order == DateOrder::day_month_year) return recent(digits % 10'000, digits / 10'000 % 100, digits / 1'000'000);
    if (order == DateOrder::month_day_year) return recent(digits % 10'000, digits / 1'000'000, digits / 10'000 % 100);
    return std::nullopt;
  }

  Part take_number() {
    std::uint64_t value = 0;
    const std::size_t digits = scan_digits(rest_.data(), rest_.data() + std::min<std::size_t>(rest_.size(), 9), value);
    rest_.remove_prefix(digits);
    return {static_cast<int>(value), digits};
  }

  bool read_digits() {
    const Part part = take_number();
    if (rest_.starts_with(':')) return read_time(part);
    if (part.digits == 6 && count_ == 1 && parts_[0].digits == 8) {  // as in 20240301T101500
      return set_time(part.value / 10'000, part.value / 100 % 100, part.value % 100);
    }
    if (count_ == parts_.size()) return false;
    parts_[count_++] = part;
    return true;
  }

  bool read_time(Part hours) {
    rest_.remove_prefix(1);
    const Part minutes = take_number();
    double seconds = 0;
    if (strip_prefix(rest_, {":"})) {
      const char mark = rest_.size() > 3 && rest_[2] == ',' && is_digit(rest_[3]) ? ',' : '.';
      if (rest_.empty() || !is_digit(rest_[0])) return false;
      const char* const after = scan_number(rest_.data(), rest_.data() + rest_.size(), mark, seconds);
      if (!after) return false;
      rest_.remove_prefix(to_size(after - rest_.data()));
    }
    strip_prefix(rest_, {" ", "\u00a0", "\u202f"});
    const bool morning = strip_prefix(rest_, {"AM", "am", "a.m.", "A.M."});
    if (morning || strip_prefix(rest_, {"PM", "pm", "p.m.", "P.M."})) {
      if (hours.value > 12) return false;
      hours.value = hours.value % 12 + (morning ? 0 : 12);
    }
    return hours.digits <= 2 && minutes.digits == 2 && set_time(hours.value, minutes.value, seconds);
  }

  /// Its hours ahead of UTC.
  int take_named_zone() {
    static constexpr std::pair<std::string_view, int> zones[] = {
        {"Z", 0},    {"z", 0},    {"UTC", 0},  {"GMT", 0},  {"EST", -5},  {"EDT", -4}, {"CST", -6},
        {"CDT", -5}, {"MST", -7}, {"MDT", -6}, {"PST", -8}, {"PDT", -7},  {"BST", 1},  {"CET", 1},
        {"CEST", 2}, {"EET", 2},  {"EEST", 3}, {"JST", 9},  {"AEST", 10}, {"AEDT", 11}};
    for (const auto& [name, hours] : zones) {
      if (strip_prefix(rest_, {name})) return hours;
    }
    return 0;
  }

  bool set_time(int hours, int minutes, double seconds) {
    if (seconds_ || 60 * hours + minutes > 24 * 60 || minutes > 59 || seconds >= 61) return false;
    seconds_ = 3600 * hours + 60 * minutes + seconds;
    strip_prefix(rest_, {" "});
    *seconds_ -= 3600 * take_named_zone();
    const bool behind = rest_.starts_with('-');
    // Without a date, 09:00-10:00 is a span.
    if (count_ == 0 || !strip_prefix(rest_, {"+", "-"})) return true;
    const Part zone = take_number();
    const int ahead = zone.digits == 4
                          ? zone.value / 100 * 60 + zone.value % 100
                          : zone.value % 100 * 60 + (strip_prefix(rest_, {":"}) ? take_number().value % 100 : 0);
    *seconds_ += behind ? 60 * ahead : -60 * ahead;
    return zone.digits > 0 && zone.digits <= 4 && ahead <= 14 * 60;
  }

  /// English months and weekdays, whole or cut short.
  bool read_word() {
    static constexpr std::array<std::string_view, 19> names{
        "january",   "february",  "march",   "april",    "may",      "june",   "july",
        "august",    "september", "october", "november", "december", "monday", "tuesday",
        "wednesday", "thursday",  "friday",  "saturday", "sunday"};
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
    const std::string_view word =
        rest_.substr(0, to_size(std::find_if_not(rest_.begin(), rest_.end(), is_letter) - rest_.begin()));
    if (word.empty()) return false;
    for (std::size_t i = 0; i < names.size() && word.size() >= 3; ++i) {
      if (!equals_lower(word, names[i].substr(0, word.size())) || (i < 12 && month_ > 0)) continue;
      if (i < 12) month_ = static_cast<int>(i) + 1;
      rest_.remove_prefix(word.size());
      return true;
    }
    for (const std::string_view filler : {"t", "st", "nd", "rd", "th", "of", "at"}) {
      if (count_ == 0 || !equals_lower(word, filler)) continue;
      rest_.remove_prefix(word.size());
      return true;
    }
    return false;
  }

  bool read_gap() {
    if (count_ == 1 && gap_ == 0) gap_ = rest_[0];
    if (count_ == 0 && month_ == 0 && rest_[0] == '-') return false;
    return strip_prefix(rest_, {"-", "/", ".", " ", ",", "\u00a0", "\u5e74", "\u6708", "\u65e5"});
  }

  std::string_view rest_;
  bool sound_;
  std::array<Part, 3> parts_{};
  std::size_t count_ = 0;
  char gap_ = 0;   // after the first part
  int month_ = 0;  // if it is named
  std::optional<double> seconds_;
};

/// The order in a format such as %d/%m/%Y, DD.MM.YYYY or dmy. All else in a date speaks for itself.
inline DateOrder date_order_of(std::string_view format) {
  if (format.empty()) return DateOrder::unknown;
  const bool directives = format.find('%') != std::string_view::npos;
  std::string order;
  for (std::size_t i = 0; i < format.size() && order.size() < 3; ++i) {
    if (directives && (i == 0 || (format[i - 1] != '%' && format[i - 1] != '-') || format[i] == 'M')) continue;
    const std::size_t letter = std::string_view("dDemMbByY").find(format[i]);
    if (letter != std::string_view::npos && !order.ends_with("dddmmmmyy"[letter])) order += "dddmmmmyy"[letter];
  }
  if (order == "dmy") return DateOrder::day_month_year;
  if (order == "mdy") return DateOrder::month_day_year;
  if (order == "ymd" || format.starts_with("%F")) return DateOrder::year_month_day;
  fail("`.date_format` is ", in_quotes(format), ", but it must order the day, the month and the year as %d/%m/%Y, ",
       "%m/%d/%Y or %y/%m/%d does");
}

}  // namespace hyperplane::detail
