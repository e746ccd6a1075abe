#include "harness/judge/claims/findings.hpp"

#include <format>
#include <vector>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "adapter/protocol/json.hpp"
#include "harness/base/text.hpp"
#include "harness/judge/claims/linker.hpp"

namespace conform::judge {
namespace {

/// Names a span or observation by its ancestors, and describes any other value.
constexpr std::string_view sketch_definitions = R"jq(
def __is_node: type == "object" and has("trace_id") and has("name") and has("parent");
def __label: .name + (attr("openarmature.node.fan_out_index") // attr("fan_out_index")
                      | if . then "[\(.)]" else "" end);
def __sketch:
  if __is_node then [(ancestors | reverse[]), . | __label] | join("/")
  elif type == "array" and any(.[]; __is_node) then "[" + (map(__sketch) | join(", ")) + "]"
  else tojson end;
)jq";

/// The parts of a query between the separators that are outside all brackets and strings.
std::vector<std::string> split_query(std::string_view query, const RE2& separator) {
  static const RE2 token(R"re(((?s:"(?:\\.|[^"\\])*")|[\w$.]+|(?s:.)))re");
  std::vector<std::string> parts(1);
  int depth = 0;
  for (std::string_view word; !query.empty();) {
    if (depth == 0 && RE2::Consume(&query, separator)) {
      parts.emplace_back();
      continue;
    }
    if (!RE2::Consume(&query, token, &word)) {
      break;
    }
    depth += word == "(" || word == "[" || word == "{" || word == "if" ? 1 : 0;
    depth -= word == ")" || word == "]" || word == "}" || word == "end" ? 1 : 0;
    parts.back() += word;
  }
  for (std::string& part : parts) {
    absl::RemoveExtraAsciiWhitespace(&part);
  }
  return parts;
}

const RE2& pipe_sign() {
  static const RE2 sign(R"(\|)");
  return sign;
}

/// What a term tests: the left side of its comparison, the input of its last step, or itself.
std::string tested_in(const std::string& term) {
  static const RE2 comparison("[=!<>]=|[<>]");
  static const RE2 binding(R"(\bas\b)");
  std::string inner;
  if (RE2::FullMatch(term, R"(\(([^()]*(?:\([^()]*\)[^()]*)*)\))", &inner)) {
    return tested_in(inner);
  }
  std::vector<std::string> steps = split_query(term, pipe_sign());
  if (const auto sides = split_query(steps.back(), comparison); sides.size() == 2) {
    steps.back() = sides.front();
  } else if (steps.size() > 1 && !RE2::PartialMatch(steps[steps.size() - 2], binding)) {
    steps.pop_back();
  }
  if (steps.size() > 1 && steps.back() == ".") {
    steps.pop_back();
  }
  return join(steps, " | ");
}

/// A query for a list of phrases, one for each term of the test that does not hold.
std::string failing_terms(const std::string& test) {
  static const RE2 conjunction(R"(\s+and\s+)");
  const bool is_one_step = split_query(test, pipe_sign()).size() == 1;
  std::vector<std::string> phrases;
  for (const std::string& term : is_one_step ? split_query(test, conjunction) : std::vector{test}) {
    const std::string tested = tested_in(term);
    phrases.push_back(
        std::format(R"((select([{}] | any(. != $written)) | {} + ([{} | __sketch] | join(", "))))",
                    term, json_text("`" + tested + "` is "), "(" + tested + ")"));
  }
  return "[" + join(phrases, ", ") + "]";
}

/// The body of the named function, if the query only calls one with constants or variables.
std::string unfolded(const std::string& query) {
  static const RE2 call(R"re(\s*(\w+)(?:\(((?:"[^"\\]*"|\$\w+|[\d;\s])*)\))?\s*)re");
  static const RE2 definition(R"((?s)\s*def \w+(?:\((.*?)\))?:(.*);\s*)");
  static const RE2 semicolon(";");
  std::string name;
  std::string given;
  std::string declared;
  std::string body;
  if (!RE2::FullMatch(query, call, &name, &given) ||
      !RE2::FullMatch(definitions_of(name), definition, &declared, &body) ||
      body.find("def ") != std::string::npos) {
    return query;
  }
  const std::vector<std::string> arguments = split_query(given, semicolon);
  const std::vector<std::string> parameters = split_query(declared, semicolon);
  for (std::size_t index = 0; !declared.empty() && index < parameters.size(); ++index) {
    if (index >= arguments.size() || !parameters[index].starts_with('$')) {
      return query;
    }
    RE2::GlobalReplace(&body, RE2::QuoteMeta(parameters[index]) + R"(\b)", arguments[index]);
  }
  return body;
}

}  // namespace

std::string findings_query(const std::string& query) {
  static const RE2 selects(R"(.*\[\]\??|select\(.*\))");
  std::vector<std::string> steps = split_query(unfolded(query), pipe_sign());
  // The items are those of the last step that selects, and the steps after it are the test.
  std::size_t selecting = steps.size() - 1;
  while (selecting > 0 && !RE2::FullMatch(steps[selecting - 1], selects)) {
    --selecting;
  }
  const auto test = steps.begin() + static_cast<std::ptrdiff_t>(selecting);
  const std::string terms = failing_terms(join({test, steps.end()}, " | "));
  if (selecting == 0) {
    return std::format("{}{}[]", sketch_definitions, terms);
  }
  return std::format(
      R"jq({}limit(3; {} | ({} | select(length > 0) | join("; ")) as $why)jq"
      R"jq( | if __is_node then "\(__sketch): \($why)" else "\($why), of \(__sketch)" end))jq",
      sketch_definitions, join({steps.begin(), test}, " | "), terms);
}

}  // namespace conform::judge
