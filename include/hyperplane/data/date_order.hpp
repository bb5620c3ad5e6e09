// How a file orders the parts of a date.
#pragma once

namespace hyperplane {

/// It matters only where a date does not show it: not for 2024-03-01 or 1 March 2024, but for 01/03/2024.
enum class DateOrder { unknown, day_month_year, month_day_year, year_month_day };

}  // namespace hyperplane
