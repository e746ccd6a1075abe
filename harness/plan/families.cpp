#include <algorithm>

#include "harness/plan/family.hpp"
#include "harness/plan/graph.hpp"
#include "harness/plan/make_plan.hpp"

namespace conform::plan {

const std::vector<Family>& families() {
  static const std::vector<Family> all = {
      // Graphs.
      node_family(),
      failure_family(),
      middleware_family(),
      observer_family(),
      // Persistence.
      checkpoint_family(),
      session_family(),
      suspension_family(),

      // Prompts.
      prompt_family(),

      // Language models and tools.
      llm_family(),

      // Embedding and reranking.
      retrieval_family(),

      // OpenTelemetry.
      otel_family(),

      // Langfuse.
      langfuse_family(),

      // Deployment harnesses.
      harness_family(),

      // Ensembles of agents.
      ensemble_family(),
  };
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

void lower_families(Lowering& lowering) {
  for (const Family& family : families()) {
    if (family.begin != nullptr) {
      family.begin(lowering);
    }
  }
  const bool has_graph = lower_graphs(lowering);
  bool called = false;
  for (const Family& family : families()) {
    if (family.calls != nullptr && family.calls(lowering)) {
      called = true;
    }
  }
  if (has_graph && !called) {
    add_invocations(lowering);
  }
  for (const Family& family : families()) {
    if (family.finish != nullptr) {
      family.finish(lowering);
    }
  }
}

}  // namespace conform::plan
