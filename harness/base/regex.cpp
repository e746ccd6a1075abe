#include "harness/base/regex.hpp"

#include <format>
#include <stdexcept>

namespace conform {
namespace {

constexpr std::string_view token_opening = "<re:";

}  // namespace

std::shared_ptr<const RE2> compile_pattern(std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  auto compiled = std::make_shared<const RE2>(pattern, options);
  if (!compiled->ok()) {
    throw std::runtime_error(
        std::format("`{}` is not an RE2 pattern: {}", pattern, compiled->error()));
  }
  return compiled;
}

bool is_pattern_token(std::string_view text) {
  return text.starts_with(token_opening) && text.ends_with('>');
}

std::shared_ptr<const RE2> compile_pattern_token(std::string_view text) {
  return is_pattern_token(text)
             ? compile_pattern(text.substr(0, text.size() - 1).substr(token_opening.size()))
             : nullptr;
}

std::string pattern_token(std::string_view pattern) {
  return std::format("{}{}>", token_opening, pattern);
}

}  // namespace conform
