#include "harness/base/regex.hpp"

#include <format>
#include <stdexcept>

namespace conform {

std::shared_ptr<const RE2> compile_pattern(const std::string& pattern) {
  auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    throw std::runtime_error(
        std::format("`{}` is not an RE2 pattern: {}", pattern, compiled->error()));
  }
  return compiled;
}

}  // namespace conform
