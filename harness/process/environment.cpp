#include "harness/process/environment.hpp"

#include <algorithm>
#include <cstdlib>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>
#include <unistd.h>

namespace conform {

std::string value_of(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

std::string proxy_setting(const Variables& variables, const std::string& name) {
  const std::string value = value_of(variables, name);
  return value.empty() ? value_of(variables, absl::AsciiStrToUpper(name)) : value;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

const Variables& inherited_environment() {
  static const Variables inherited = [] {
    Variables variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::pair<std::string, std::string> variable =
          absl::StrSplit(*entry, absl::MaxSplits('=', 1));
      variables.insert(variable);
    }
    return variables;
  }();
  return inherited;
}

void hide_home_folder() {
  inherited_environment();
  setenv("HOME", "/dev/null", 1);
}

}  // namespace conform
