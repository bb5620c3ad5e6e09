// A model as one C99 header, for firmware.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <hyperplane/io/detail/c_source.hpp>
#include <hyperplane/io/detail/export_layout.hpp>

namespace hyperplane {
namespace detail {

constexpr bool is_c_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_c_name_part(char c) { return is_c_letter(c) || is_digit(c) || c == '_'; }

/// The user's names go into string literals only, never into comments or identifiers.
class CHeader {
 public:
  CHeader(const Pipeline& pipeline, std::string_view prefix)
      : pipeline_(pipeline), layout_(pipeline, "C"), prefix_(prefix) {}

  std::string write() && {
    const bool multi_label = layout_.is_multi_label();
    const std::string signature =
        concat("int @_predict(const double *numbers, const char *const *categories, ",
               multi_label ? c_source::multi_label_parameters : c_source::one_label_parameters, ')');
    code(concat(c_source::opening, " *   ", signature, ";\n", c_source::about_inputs,
                multi_label ? c_source::about_multi_label : c_source::about_one_label, c_source::end_of_opening));
    write_sizes_and_names();
    write_weights();
    code(c_source::add_weights);
    if (!layout_.numbers.empty()) write_numbers();
    if (!layout_.curves.empty()) write_curves();
    if (!layout_.cycles.empty()) write_cycles();
    if (!layout_.categories.empty()) write_categories();
    write_rule();
    code(concat("\nstatic inline ", signature, c_source::predict_opening));
    code(layout_.numbers.empty() ? "  (void)numbers;\n" : "  @_add_numbers(scores, numbers);\n");
    if (!layout_.curves.empty()) code("  @_add_curves(scores, numbers);\n");
    if (!layout_.cycles.empty()) code("  @_add_cycles(scores, numbers);\n");
    code(layout_.categories.empty() ? "  (void)categories;\n" : "  @_add_categories(scores, categories);\n");
    code(concat(c_source::check_scores, "  return @_decide(scores, ", multi_label ? "labels, " : "",
                "$);\n}\n\n#endif\n"));
    return std::move(text_);
  }

 private:
  void code(std::string_view source) {
    for (const char c : source) {
      text_ += c == '@' ? prefix_ : c == '$' ? layout_.values_name() : std::string_view(&c, 1);
    }
  }

  void literal(Index number) { text_ += std::to_string(number); }
  void literal(double number) {
    const std::size_t start = text_.size();
    if (is_nan(number)) return code("NAN");
    append_number(text_, number);
    if (text_.find_first_of(".e", start) == std::string::npos) text_ += ".0";
  }

  /// Octal escapes end after three digits, and an escaped ? cannot start a trigraph.
  void literal(const std::string& words) {
    text_ += '"';
    for (const char c : words) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?') {
        text_ += c;
      } else {
        text_ += '\\';
        for (const int shift : {6, 3, 0}) text_ += static_cast<char>('0' + ((byte >> shift) & 7));
      }
    }
    text_ += '"';
  }

  void literal(const std::vector<double>& numbers) {
    text_ += '{';
    for (const double& number : numbers) {
      if (&number != numbers.data()) text_ += ", ";
      literal(number);
    }
    text_ += '}';
  }

  template <class First, class... Rest>
  void record(const First& first, const Rest&... rest) {
    text_ += '{';
    literal(first);
    ((text_ += ", ", literal(rest)), ...);
    text_ += '}';
  }

  template <class Items, class Write>
  void array(std::string_view declaration, const Items& items, const Write& write_item) {
    code(concat("\nstatic const ", declaration, " = {\n"));
    for (const auto& item : items) {
      text_ += "  ";
      write_item(item);
      text_ += ",\n";
    }
    text_ += "};\n";
  }

  void write_sizes_and_names() {
    code(concat("#define @_CLASSES ", layout_.classes(), "\n#define @_NUMBERS ", layout_.numbers.size(),
                "\n#define @_CATEGORIES ", layout_.categories.size(), "\n#define @_PLANES ", layout_.planes(), '\n'));
    array("char *const @_class_names[]", pipeline_.class_names(), [&](const auto& name) { literal(name); });
    const auto name_of_input = [&](const auto& input) { literal(input.name); };
    if (!layout_.numbers.empty()) array("char *const @_number_names[]", layout_.numbers, name_of_input);
    if (!layout_.categories.empty()) array("char *const @_category_names[]", layout_.categories, name_of_input);
  }

  void write_weights() {
    code("\nstatic const double @_intercepts[] = ");
    literal(layout_.intercepts());
    code(";\n");
    array("double @_weights[][@_PLANES]", all_rows(pipeline_.model().features()),
          [&](Index feature) { literal(layout_.weights(feature)); });
  }

  void write_numbers() {
    if (!pipeline_.encoding()) return code(c_source::add_plain_numbers);
    array("struct @_number { double offset, scale, fill, least, greatest; long feature, missing_feature; } @_numbers[]",
          layout_.numbers, [&](const NumberInput& input) {
            const auto [least, greatest] = input.limits(std::numeric_limits<double>::max());
            record(input.how.offset, input.how.scale, input.fill(), least, greatest, input.feature,
                   input.missing_feature());
          });
    code("\nstatic inline int @_is_missing(double number) { return isnan(number)");
    for (const double mark : layout_.missing_numbers) {
      code(" || number == ");
      literal(mark);
    }
    code("; }\n");
    code(c_source::add_encoded_numbers);
  }

  void write_curves() {
    code(concat("\n#define @_CURVES ", layout_.curves.size(), '\n'));
    std::vector<double> knots;
    array("struct @_curve { long number, feature, first_knot, segments; } @_curves[]", layout_.curves,
          [&](const CurveInput& curve) {
            record(curve.number, curve.feature, Index{std::ssize(knots)}, curve.segments());
            knots.insert(knots.end(), curve.knots.begin(), curve.knots.end());
          });
    array("double @_knots[]", knots, [&](double knot) { literal(knot); });
    code(c_source::add_curves);
  }

  void write_cycles() {
    code(concat("\n#define @_CYCLES ", layout_.cycles.size(), '\n'));
    array("struct { long number, feature, length; } @_cycles[]", layout_.cycles,
          [&](const CycleInput& cycle) { record(cycle.number, cycle.feature, cycle.length); });
    code(c_source::add_cycles);
  }

  void write_categories() {
    std::vector<std::pair<std::string, Index>> levels;
    std::vector<Index> firsts{0};
    for (const CategoryInput& input : layout_.categories) {
      levels.insert(levels.end(), input.levels.begin(), input.levels.end());
      firsts.push_back(std::ssize(levels));
    }
    if (levels.empty()) levels.emplace_back();  // C has no empty arrays
    array("struct { const char *name; long feature; } @_levels[]", levels,
          [&](const auto& level) { record(level.first, level.second); });
    array("long @_first_level[]", firsts, [&](Index first) { literal(first); });
    code(c_source::add_categories);
  }

  void write_rule() {
    const bool probable = layout_.has_probabilities();
    if (layout_.rule() == Rule::one_vs_one) {
      return code(concat(c_source::pair_margin, probable ? c_source::values_by_coupling : c_source::values_by_votes,
                         c_source::decide_by_votes));
    }
    if (!probable && !layout_.is_multi_label()) return code(c_source::decide_without_probabilities);
    code("\n#define @_CUTOFF (");
    literal(layout_.cutoff());
    code(")\n");
    if (layout_.is_multi_label()) {
      return code(concat(probable ? c_source::label_probability : c_source::label_score, c_source::decide_each_label));
    }
    code(layout_.rule() == Rule::softmax ? c_source::softmax_odds : c_source::one_vs_rest_odds);
    code(c_source::decide_by_score);
  }

  const Pipeline& pipeline_;
  ExportLayout layout_;
  std::string_view prefix_;
  std::string text_;
};

}  // namespace detail

/// The text of a C99 header with the function `PREFIX_predict`, which takes raw numbers and categories.
inline std::string to_c_header(const Pipeline& pipeline, std::string_view prefix = "model") {
  if (prefix.empty() || !detail::is_c_letter(prefix[0]) ||
      !std::all_of(prefix.begin(), prefix.end(), detail::is_c_name_part)) {
    detail::fail("the prefix ", detail::in_quotes(prefix), " is not a C name; use a letter, then letters, digits or _");
  }
  return detail::CHeader(pipeline, prefix).write();
}

}  // namespace hyperplane
