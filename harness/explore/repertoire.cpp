#include "harness/explore/repertoire.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// Asks what an adapter declares, and notes what it does not.
class Declarations {
 public:
  Declarations(const protocol::Description& adapter, std::vector<std::string>& lacking)
      : adapter_(adapter), lacking_(lacking) {}

  bool noted(const std::string& name, bool declared) {
    if (!declared && std::ranges::count(lacking_, name) == 0) {
      lacking_.push_back(name);
    }
    return declared;
  }

  bool has(const std::string& feature) {
    return noted(feature, std::ranges::count(adapter_.features, feature) > 0);
  }

  bool can(const std::string& capability) {
    const auto found = adapter_.capabilities.find(capability);
    return noted(capability, found != adapter_.capabilities.end() && found->second);
  }

  void offer(auto& kinds, auto kind, const std::string& feature) {
    if (has(feature)) {
      kinds.push_back(kind);
    }
  }

 private:
  const protocol::Description& adapter_;
  std::vector<std::string>& lacking_;
};

void fill_for_the_spec(Repertoire& can, Declarations& adapter) {
  if (!adapter.has("graph")) {
    throw std::runtime_error(
        "the adapter does not declare `graph`, which every shape needs; for an engine that does "
        "not follow the OpenArmature spec, add --portable");
  }
  can.checks = {
      .spans = adapter.has("otel"), .observations = adapter.has("langfuse"), .events = true};
  can.composites = {Unit::Kind::subgraph};
  adapter.offer(can.composites, Unit::Kind::fan_out, "fan_out");
  adapter.offer(can.composites, Unit::Kind::branches, "parallel_branches");
  adapter.offer(can.calls, Step::Kind::tool, "tools");
  adapter.offer(can.calls, Step::Kind::llm, "llm.openai");
  adapter.offer(can.calls, Step::Kind::embedding, "embedding.openai");
  adapter.offer(can.calls, Step::Kind::rerank, "rerank.stand_in");
  adapter.offer(can.pauses, Step::Kind::barrier, "graph.drain_events");
  can.callables = adapter.has("parallel_branches.callable");
  can.middleware = adapter.has("middleware");
  can.retries = adapter.has("middleware.retry");
  can.call_retries = adapter.has("llm.retry");
  can.metadata = adapter.has("metadata");
  can.lane_middleware = adapter.can(boundary_lineage);
  can.whole_graphs = true;
  can.detaches = adapter.has("otel.detached");
  can.resumes = adapter.has("checkpoint");
  can.metrics = adapter.has("otel.metrics");
  can.in_memory = can.checks.observations && adapter.has("langfuse.in_memory");
  for (const Step::Kind kind : can.calls) {
    const Json& variants = variants_of(kind);
    for (std::size_t index = 0; index < variants.size(); ++index) {
      const auto is_declared = [&](const Json& name) {
        return adapter.has(name.get<std::string>());
      };
      if (std::ranges::all_of(member(variants[index], "needs"), is_declared)) {
        can.variants[kind].push_back(index);
      }
    }
  }
}

void fill_for_any_engine(Repertoire& can, Declarations& adapter) {
  for (const char* feature : {"graph.core", "tracing", "llm.text"}) {
    if (!adapter.has(feature)) {
      throw std::runtime_error(std::format(
          "the adapter does not declare `{}`, which every portable graph needs", feature));
    }
  }
  can.checks = {.spans = true, .portable = true};
  can.calls = {Step::Kind::llm};
  adapter.offer(can.composites, Unit::Kind::subgraph, "graph.subgraphs");
  adapter.offer(can.composites, Unit::Kind::fan_out, "fan_out.core");
  adapter.offer(can.composites, Unit::Kind::branches, "parallel_branches.core");
  adapter.offer(can.calls, Step::Kind::user_span, "tracing.user_span");
  can.retries = adapter.has("middleware.retry.core");
  can.middleware = adapter.has("middleware");
  can.whole_lanes = can.middleware && adapter.has("fan_out") && adapter.has("parallel_branches");
  can.lane_middleware = can.whole_lanes && adapter.can(boundary_lineage);
}

}  // namespace

Repertoire::Repertoire(const protocol::Description& adapter, bool portable)
    : pauses{Step::Kind::yield, Step::Kind::sleep} {
  Declarations declared(adapter, lacking);
  if (portable) {
    fill_for_any_engine(*this, declared);
    declared.noted("spans for nodes", adapter.span_names.node.has_value());
  } else {
    fill_for_the_spec(*this, declared);
  }
}

}  // namespace conform::explore
