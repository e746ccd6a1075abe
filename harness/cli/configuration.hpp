#pragma once

#include <string>
#include <vector>

namespace conform::cli {

/// One key of a configuration file.
struct Setting {
  /// The names of the tables around it, outermost first.
  std::vector<std::string> section;
  std::string key;
  /// Its value, or each of its list, as it would be typed on the command line.
  std::vector<std::string> values;
};

/// The keys of a TOML text, those in a section first. Throws std::runtime_error, with the line.
std::vector<Setting> parse_configuration(const std::string& text);

/// The keys on those lines of a text that are valid by themselves.
std::vector<Setting> salvage_configuration(const std::string& text);

}  // namespace conform::cli
