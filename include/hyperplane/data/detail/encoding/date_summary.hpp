// A column read as dates, in each order of day, month and year that its cells leave open.
#pragma once

#include <array>

#include <hyperplane/data/detail/encoding/number_summary.hpp>
#include <hyperplane/data/detail/text/date_text.hpp>

namespace hyperplane::detail {

/// The only numbers that can be dates are those like 20240301.
inline bool may_be_date(double number) { return number >= 1e7 && number < 1e8 && is_whole(number); }

/// What a cell says of a date.
inline std::string date_spelling(const Table& table, Cell cell) {
  return cell.is_plain_number() ? number_text(cell.plain_number()) : table.spelling(cell);
}

inline const char* name_of(DateOrder order) {
  constexpr std::array names{"unknown", "day/month/year", "month/day/year", "year/month/day"};
  return names[static_cast<std::size_t>(order)];
}

class DateSummary {
 public:
  /// If an order is `given`, no other is tried.
  void add(const Table& table, Index row, Index column, DateOrder given, double weight) {
    constexpr Index hopeless = 1000;
    if (others_ > hopeless + count()) return;
    const Cell cell = table.cell(row, column);
    const std::string spelling = date_spelling(table, cell);
    const DateText text(spelling);
    if (const auto days = text.days(given)) return evident_.add(*days, table, row, weight);
    // Eight digits are a date in another order only if the caller says so.
    const bool open = given == DateOrder::unknown && !table.number(cell);
    std::array<std::optional<double>, 3> days;
    for (std::size_t i = 0; i < orders.size(); ++i) {
      if (open) days[i] = text.days(orders[i]);
      if (days[i]) readings_[i].days.add(*days[i], table, row, weight);
      if (!days[i] && readings_[i].first_misfit.empty()) readings_[i].first_misfit = table.quote(row, column);
    }
    if (days[0] && days[1] && *days[0] != *days[1] && first_ambiguous_.empty()) {
      first_ambiguous_ = table.quote(row, column);
    }
    if ((days[0] || days[1]) && days[2] && first_short_.empty()) first_short_ = table.quote(row, column);
    others_ += !days[0] && !days[1] && !days[2];
  }

  void merge(const DateSummary& later) {
    evident_.merge(later.evident_);
    for (std::size_t i = 0; i < orders.size(); ++i) {
      readings_[i].days.merge(later.readings_[i].days);
      if (readings_[i].first_misfit.empty()) readings_[i].first_misfit = later.readings_[i].first_misfit;
    }
    if (first_ambiguous_.empty()) first_ambiguous_ = later.first_ambiguous_;
    if (first_short_.empty()) first_short_ = later.first_short_;
    others_ += later.others_;
  }

  /// How many cells are dates in the order that fits the most.
  Index count() const { return evident_.count + readings_[best()].days.count; }

  /// The place and the text of the first word that is none of those, if any.
  const std::string& first_misfit() const { return readings_[best()].first_misfit; }

  /// It is an error if the cells do not show it. Of three two-digit numbers the last is the year, unless the dates
  /// would lie closer together with the first.
  DateOrder order(DateOrder given) const {
    const NumberSummary& days = readings_[best()].days;
    if (days.count == 0) return given;
    const auto fits = [&](std::size_t i) { return i != best() && readings_[i].days.count == days.count; };
    const auto span = [](const NumberSummary& read) { return read.greatest() - read.least(); };
    if (fits(1) && !first_ambiguous_.empty()) refuse(first_ambiguous_, "the day or the month", "%d/%m/%Y or %m/%d/%Y");
    if (fits(2) && span(readings_[2].days) < span(days)) refuse(first_short_, "the year", "%y/%m/%d or %d/%m/%y");
    return orders[best()];
  }

  NumberSummary days() const {
    NumberSummary all = evident_;
    all.merge(readings_[best()].days);
    return all;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(evident_, first_ambiguous_, first_short_, others_);
    for (Reading& reading : readings_) archive(reading.days, reading.first_misfit);
  }

 private:
  static constexpr std::array orders{DateOrder::day_month_year, DateOrder::month_day_year, DateOrder::year_month_day};

  struct Reading {
    NumberSummary days;
    std::string first_misfit;
  };

  [[noreturn]] static void refuse(const std::string& cell, const char* part, const char* formats) {
    fail(cell, " is a date, but no cell of the column shows whether ", part, " comes first; give `.date_format` as ",
         formats, ", or use `.categorical` or `.drop` on the column");
  }

  std::size_t best() const {
    const auto fewer = [](const Reading& a, const Reading& b) { return a.days.count < b.days.count; };
    return to_size(std::max_element(readings_.begin(), readings_.end(), fewer) - readings_.begin());
  }

  NumberSummary evident_;  // the dates that need no order
  std::array<Reading, 3> readings_;
  std::string first_ambiguous_;
  std::string first_short_;
  Index others_ = 0;
};

}  // namespace hyperplane::detail
