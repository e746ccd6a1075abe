#include "harness/cli/configuration.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace conform::cli {
namespace {

[[noreturn]] void reject_toml(const toml::source_region& where, std::string_view problem) {
  throw std::runtime_error(
      std::format("line {}, column {}: {}", where.begin.line, where.begin.column, problem));
}

std::string argument_text(const toml::node& value) {
  if (const auto* text = value.as_string()) {
    return text->get();
  }
  if (const auto* flag = value.as_boolean()) {
    return std::format("{}", flag->get());
  }
  if (const auto* whole = value.as_integer()) {
    return std::format("{}", whole->get());
  }
  if (const auto* number = value.as_floating_point()) {
    return std::format("{}", number->get());
  }
  reject_toml(value.source(), "an option takes a string, a number, a boolean or a list of them");
}

void add_settings(const toml::table& table, const std::vector<std::string>& section,
                  std::vector<Setting>& settings) {
  for (const auto& [key, value] : table) {
    if (const auto* inner = value.as_table()) {
      std::vector<std::string> deeper = section;
      deeper.emplace_back(key.str());
      add_settings(*inner, deeper, settings);
      continue;
    }
    Setting setting{.section = section, .key = std::string(key.str())};
    if (const auto* list = value.as_array()) {
      std::ranges::transform(*list, std::back_inserter(setting.values), argument_text);
    } else {
      setting.values.push_back(argument_text(value));
    }
    settings.push_back(std::move(setting));
  }
}

}  // namespace

std::vector<Setting> parse_configuration(const std::string& text) {
  std::vector<Setting> settings;
  try {
    add_settings(toml::parse(text), {}, settings);
  } catch (const toml::parse_error& error) {
    reject_toml(error.source(), error.description());
  }
  std::ranges::stable_partition(settings, [](const Setting& one) { return !one.section.empty(); });
  return settings;
}

}  // namespace conform::cli
