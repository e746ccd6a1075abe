#include "harness/process/environment.hpp"

#include <cstdlib>

#include <absl/strings/str_split.h>
#include <unistd.h>

namespace conform {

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
