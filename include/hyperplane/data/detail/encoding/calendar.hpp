// From days since 1970-01-01 UTC back to the Gregorian calendar.
#pragma once

#include <array>
#include <cmath>
#include <string>

#include <hyperplane/core/error.hpp>

namespace hyperplane::detail {

inline constexpr std::array<const char*, 7> weekday_names{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                          "Friday", "Saturday", "Sunday"};
inline constexpr std::array<const char*, 12> month_names{"January",   "February", "March",    "April",
                                                         "May",       "June",     "July",     "August",
                                                         "September", "October",  "November", "December"};

/// Years are counted from March here, so that a leap day is the last of its year, of its 4 years of 1,461 days, and of
/// its era of 400 years. Both exports repeat this arithmetic.
class CalendarDay {
 public:
  /// A whole number of weeks too.
  static constexpr int days_of_era = 146'097;
  /// From 1 March of the year 0.
  static constexpr int days_before_1970 = 719'468;

  explicit CalendarDay(double days)
      : eras_(std::trunc(days / days_of_era)),
        day_(static_cast<int>(std::fmod(days, days_of_era) + days_before_1970)) {}

  /// Each counts from 0, for Monday and for January.
  int weekday() const { return (day_ + 2) % 7; }
  int month() const { return (month_from_march() + 2) % 12; }

  /// As in 2024-03-01.
  std::string text() const {
    const int year = (4 * day_ + 3) / days_of_era * 100 + quarters_of_century() / 1461 + (month() < 2);
    const int day = day_of_year() - (153 * month_from_march() + 2) / 5 + 1;
    return concat(400 * eras_ + year, month() < 9 ? "-0" : "-", month() + 1, day < 10 ? "-0" : "-", day);
  }

 private:
  int quarters_of_century() const { return (4 * day_ + 3) % days_of_era / 4 * 4 + 3; }
  int day_of_year() const { return quarters_of_century() % 1461 / 4; }
  int month_from_march() const { return (5 * day_of_year() + 2) / 153; }  // five months have 153 days

  double eras_;
  int day_;
};

/// A date, with its time unless that is midnight. Within the first day, it is a time alone.
inline std::string date_text(double days) {
  const double seconds = std::round(days * 86'400);
  const double whole_days = std::floor(seconds / 86'400);
  const auto of_day = static_cast<int>(std::fmod(std::fmod(seconds, 86'400) + 86'400, 86'400));
  const auto two_digits = [](int number) { return concat(number / 10, number % 10); };
  std::string time = concat(two_digits(of_day / 3600), ':', two_digits(of_day / 60 % 60), ':', two_digits(of_day % 60));
  if (whole_days == 0) return time;
  return CalendarDay(whole_days).text() + (of_day == 0 ? "" : ' ' + time);
}

}  // namespace hyperplane::detail
