// Checked access to the values of a JSON document.
#pragma once

#include <nlohmann/json.hpp>

#include <span>

#include <hyperplane/data/dataset.hpp>
#include <hyperplane/io/detail/base64.hpp>

namespace hyperplane::detail {

using Json = nlohmann::json;

/// An array while a person might read it, and else base64.
inline Json numbers_to_json(std::span<const double> values, Index in_all) {
  constexpr Index readable = 20'000;
  return in_all <= readable ? Json(std::vector(values.begin(), values.end())) : Json(to_base64(values));
}

/// A value, and its name for the error if it is not what is asked for.
class JsonField {
 public:
  JsonField(const Json& value, std::string_view name) : value_(value), name_(name) {}

  bool has(const char* key) const { return value_.is_object() && value_.contains(key); }

  JsonField operator[](const char* key) const {
    if (!has(key)) fail('"', key, "\" is missing");
    return {value_[key], key};
  }

  std::vector<JsonField> items() const {
    require(value_.is_array(), "a list");
    std::vector<JsonField> items;
    for (const Json& item : value_) items.emplace_back(item, name_);
    return items;
  }

  const std::string& text() const {
    require(value_.is_string(), "text");
    return value_.get_ref<const std::string&>();
  }
  double number() const {
    require(value_.is_number(), "a number");
    return value_.get<double>();
  }
  bool flag() const {
    require(value_.is_boolean(), "true or false");
    return value_.get<bool>();
  }

  int integer(Index least = std::numeric_limits<int>::min(), Index greatest = std::numeric_limits<int>::max()) const {
    if (!value_.is_number_integer() || number() < to_double(least) || number() > to_double(greatest)) {
      require(false, concat("a whole number from ", least, " to ", greatest));
    }
    return value_.get<int>();
  }

  Names names() const {
    Names names;
    for (const JsonField& item : items()) names.push_back(item.text());
    return names;
  }

  /// Checks the size of a list of numbers, so that the caller allocates no more than the document holds.
  void require_numbers(Index count) const {
    const bool right = value_.is_string() ? text().size() == base64_size(to_size(count))
                                          : value_.is_array() && value_.size() == to_size(count);
    if (!right) require(false, concat(count, " numbers"));
  }

  void read_numbers(std::span<double> out) const {
    require_numbers(std::ssize(out));
    if (value_.is_string()) return require(from_base64(text(), out), "base64");
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = JsonField(value_[i], name_).number();
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) fail('"', name_, "\" must be ", what);
  }

 private:
  const Json& value_;
  std::string_view name_;
};

}  // namespace hyperplane::detail
