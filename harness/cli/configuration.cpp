#include "harness/cli/configuration.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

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

std::vector<Setting> sections_first(std::vector<Setting> settings) {
  std::ranges::stable_partition(settings, [](const Setting& one) { return !one.section.empty(); });
  return settings;
}

}  // namespace

std::vector<Setting> parse_configuration(const std::string& text) {
  std::vector<Setting> settings;
  try {
    add_settings(toml::parse(text), {}, settings);
  } catch (const toml::parse_error& error) {
    reject_toml(error.source(), error.description());
  }
  return sections_first(std::move(settings));
}

std::vector<Setting> salvage_configuration(const std::string& text) {
  std::vector<Setting> settings;
  std::string header;
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    const bool is_header = absl::StripLeadingAsciiWhitespace(line).starts_with('[');
    const std::string alone = std::format("{}{}\n", is_header ? "" : header, line);
    try {
      std::ranges::move(parse_configuration(alone), std::back_inserter(settings));
      header = is_header ? alone : header;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the line is left out
    }
  }
  return sections_first(std::move(settings));
}

}  // namespace conform::cli
