// The library names an option as C++ spells it, in backticks: `.date_format`. Here it becomes a flag: --date-format.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include <hyperplane/data/remarks.hpp>

namespace cli {

/// Empty for what is no option.
inline std::string flag_for(std::string_view option) {
  static const std::map<std::string_view, std::string_view> irregular{
      {".header = false", "--no-header"},
      {".header = true", "--header"},
      {".shuffle = false", "--no-shuffle"},
      {".standardize = false", "--no-standardize"},
      {".intercept = false", "--no-intercept"},
      {".group = \"\"", "--group none"},
      {".folds", "--cv"},
      {".probabilities", "--proba"},
      {".threshold_for", "--threshold with a goal"},
      {".rule", "--model"},
      {".rule = Rule::logistic", "--model logistic"},
      {".rule = Rule::one_vs_rest", "--model ovr"},
      {"iconv", "--encoding NAME, such as windows-1252 or utf-16"},
      {"train_streaming", "--stream"},
      {"learned_curves", "--json"},
      {"for_each_coefficient", "--json"}};
  if (const auto known = irregular.find(option); known != irregular.end()) return std::string(known->second);
  const auto is_name_part = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  if (option.size() < 2 || option[0] != '.' || !std::all_of(option.begin() + 1, option.end(), is_name_part)) return {};
  std::string flag = "--" + std::string(option.substr(1));
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

inline std::string with_flags(std::string text) {
  for (std::size_t open = text.find('`'); open != std::string::npos; open = text.find('`', open + 1)) {
    const std::size_t close = text.find('`', open + 1);
    if (close == std::string::npos) break;
    const std::string flag = flag_for(std::string_view(text).substr(open + 1, close - open - 1));
    if (!flag.empty()) text.replace(open, close - open + 1, flag);
  }
  return text;
}

/// For remarks that also go into JSON or a report.
inline void use_flags(hyperplane::Remarks& remarks) {
  for (hyperplane::Names* sentences : {&remarks.notes, &remarks.warnings}) {
    for (std::string& sentence : *sentences) sentence = with_flags(std::move(sentence));
  }
}

}  // namespace cli
