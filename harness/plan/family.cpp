#include "harness/plan/family.hpp"

#include <algorithm>

#include "harness/spec/vocabulary.hpp"

namespace conform::plan {

const std::vector<Family>& families() {
  static const std::vector<Family> all = {
      node_family(),       failure_family(),   middleware_family(), observer_family(),
      checkpoint_family(), session_family(),   suspension_family(), prompt_family(),
      llm_family(),        retrieval_family(), otel_family(),       langfuse_family(),
      harness_family(),    ensemble_family(),  portable_family()};
  return all;
}

void lower_directives(Body& body, const Node& mapping) {
  for (const Node& written : mapping.children) {
    for (const Family& family : families()) {
      const auto directive = std::ranges::find(family.directives, written.key, &Directive::key);
      if (directive != family.directives.end()) {
        directive->lower(body, mapping.at(written.key));
      }
    }
  }
}

Json lower_steps(const Body& outer, const Node& mapping) {
  Body body{
      .lowering = outer.lowering, .source = mapping, .name = outer.name, .state = outer.state};
  lower_directives(body, mapping);
  if (!body.middleware.empty()) {
    mapping.reject("a directive that adds middleware belongs on a node, a fan-out or a branch");
  }
  return body.steps;
}

void copy_members(const Node& mapping, std::initializer_list<std::string_view> keys, Json& into) {
  for (const std::string_view key : keys) {
    if (const Node* value = mapping.find(key)) {
      into[std::string(key)] = value->json();
    }
  }
}

void copy_renamed(const Node& mapping, Json& into) {
  for (const Node& child : mapping.children) {
    if (child.row != nullptr && !child.row->becomes.empty() && !child.json().is_null()) {
      into[child.row->becomes] = child.json();
    }
  }
}

const Json& meaning_of(const Node& name) {
  return member(name.row->means, name.text());
}

const Json& planned_root(const Lowering& lowering) {
  return member(member(lowering.plan, "graphs"), root_graph);
}

}  // namespace conform::plan
