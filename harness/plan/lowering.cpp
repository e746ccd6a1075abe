#include "harness/plan/lowering.hpp"

#include <algorithm>
#include <format>

#include "harness/spec/vocabulary.hpp"

namespace conform::plan {
namespace {

/// Far past any payload cap, and still small enough to send.
constexpr std::size_t max_generated_bytes = std::size_t{32} << 20U;

}  // namespace

Lowering::Lowering(fixture::Case& fixture_case)
    : source(fixture_case.source),
      declarations(fixture_case.declarations),
      expectations_(fixture_case.source) {
  check_sizes(source);
  check_sizes(declarations);
}

void Lowering::count_generated(const Node& cause, std::size_t bytes) {
  if (bytes > max_generated_bytes - generated_bytes) {
    cause.reject(std::format("the case's repeated texts and calls pass the limit of {} MiB",
                             max_generated_bytes >> 20U));
  }
  generated_bytes += bytes;
}

/// Every directive that makes up text gives its size as `bytes`. User data has no row.
void Lowering::check_sizes(const Node& node) {
  if (node.row != nullptr && !node.row->range.empty() && node.scalar.is_number()) {
    const Json& range = node.row->range;
    if (node.integer() < range[0] || (range.size() > 1 && node.integer() > range[1])) {
      node.reject(std::format("`{}` must be {} {}{}", node.key,
                              range.size() > 1 ? "from" : "at least", json_text(range[0]),
                              range.size() > 1 ? " to " + json_text(range[1]) : ""));
    }
  }
  if (node.row != nullptr && node.key == "bytes") {
    count_generated(node, static_cast<std::size_t>(node.integer()));
  }
  for (const Node& child : node.children) {
    check_sizes(child);
  }
}

std::size_t Lowering::add_action(Json action) {
  Json& actions = plan["actions"];
  if (!actions.empty()) {
    count_generated(source, json_text(action).size());
  }
  actions.push_back(std::move(action));
  return actions.size() - 1;
}

void Lowering::observe(const Node& holder, std::vector<std::size_t> actions, bool each) {
  scopes.push_back({&holder, {}, std::move(actions), each});
}

void Lowering::observe(const Node& holder, std::string_view key, std::vector<std::size_t> actions) {
  scopes.push_back({&holder, std::string(key), std::move(actions)});
}

bool Lowering::infers(Inferred kind) {
  const Inference* implied = expectations_.find(kind);
  if (implied != nullptr && std::ranges::count(inferences, implied->rule, &Inference::rule) == 0) {
    inferences.push_back(*implied);
  }
  return implied != nullptr;
}

std::string Lowering::expected_model() {
  return infers(Inferred::bound_model) ? expectations_.find(Inferred::bound_model)->model : "";
}

Json& Lowering::section_for(const Node& user, const char* section, std::string_view source_key) {
  if (!plan.contains(section)) {
    user.reject(std::format("`{}` needs a `{}` in the case", user.key, source_key));
  }
  return plan[section];
}

}  // namespace conform::plan
