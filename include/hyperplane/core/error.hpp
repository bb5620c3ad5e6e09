// The exception that the library throws, and how its messages are put together.
#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>

// Without NOMINMAX, <windows.h> defines these as macros, which break std::min and std::max.
#ifdef _WIN32
#undef min
#undef max
#endif

#include <hyperplane/core/detail/dispatch.hpp>

namespace hyperplane {

/// The root of all that the library throws. The message names the row, column or option, and the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// Anything that a stream can print. Messages are many, so their parts are erased to this and joined by one function.
class Printable {
 public:
  template <class T>
  Printable(const T& value) : value_(&value), print_(print_as<T>) {}
  template <std::size_t Size>
  Printable(const char (&text)[Size]) : value_(text), print_(print_text) {}

  void print(std::ostream& out) const { print_(out, value_); }

 private:
  static void print_text(std::ostream& out, const void* text) { out << static_cast<const char*>(text); }

  template <class T>
  static void print_as(std::ostream& out, const void* value) {
    out << *static_cast<const T*>(value);
  }

  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

HYPERPLANE_NOINLINE inline std::string concat_all(std::initializer_list<Printable> parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  for (const Printable& part : parts) part.print(text);
  return text.str();
}

[[noreturn]] HYPERPLANE_NOINLINE inline void fail_with(std::initializer_list<Printable> parts) {
  throw Error(concat_all(parts));
}

/// Joins text and numbers, alike in every locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return concat_all({parts...});
}

template <class... Parts>
[[noreturn]] HYPERPLANE_NOINLINE void fail(const Parts&... parts) {
  fail_with({parts...});
}

}  // namespace detail
}  // namespace hyperplane
