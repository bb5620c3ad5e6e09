// The exception that the library throws, and how its messages are put together.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace hyperplane {

/// The root of all that the library throws. The message names the row, column or option, and the mend.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Joins text and numbers, alike in every locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

}  // namespace detail
}  // namespace hyperplane
