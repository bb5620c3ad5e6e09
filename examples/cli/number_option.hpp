// Options that take a number, and say which numbers they take.
#pragma once

#include <optional>
#include <string>

#include <hyperplane/data/detail/text/number_text.hpp>

#include "commands.hpp"

namespace cli {

inline bool is_threshold(double probability) { return probability > 0 && probability < 1; }

template <class Holds>
double number_for(const std::string& option, const std::string& given, const Holds& holds, const char* what) {
  const auto number = hp::detail::plain_number(given);
  if (!number || !holds(*number)) {
    throw CLI::ValidationError(option, hp::detail::concat("takes ", what, ", not ", given));
  }
  return *number;
}

template <class Target>
void set_number(Target& target, double number) {
  target = static_cast<Target>(number);
}

template <class Target>
void set_number(std::optional<Target>& target, double number) {
  set_number(target.emplace(), number);
}

template <class Target, class Holds>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, Holds holds, const char* what,
                        const std::string& help) {
  const auto set = [=, &target](const std::string& given) { set_number(target, number_for(name, given, holds, what)); };
  return command.add_option_function<std::string>(name, set, help);
}

}  // namespace cli
