#include "harness/plan/portable/graphs.hpp"

#include <format>
#include <utility>

#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

/// Holds the index of the instance of the fan-out at that depth, in every graph below it.
std::string index_field(int depth) {
  return std::format("index_{}", depth);
}

/// Every use of a graph has a copy of its own, so only the indexes in a path come from the state.
class PortableGraphWriter {
 public:
  /// Where some steps run.
  struct Site {
    /// The expression that gives the path so far.
    Json path = operation("text", {""});
    /// How many fan-outs enclose it.
    int depth = 0;

    [[nodiscard]] Site followed_by(std::initializer_list<Json> parts) const {
      Site longer = *this;
      for (const Json& part : parts) {
        longer.path.push_back(part);
      }
      return longer;
    }
  };

  explicit PortableGraphWriter(Lowering& lowering) : lowering_(lowering) {}

  void write(const std::string& name, const PortableParts& nodes, const Site& site) {
    Json graph = {{"fields", Json::object()}, {"entry", nodes.front().name}};
    for (int depth = 0; depth < site.depth; ++depth) {
      graph["fields"][index_field(depth)] = {{"type", "int"}, {"default", -1}};
    }
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      Json written = node(nodes[index], site.followed_by({nodes[index].name}), graph["fields"]);
      graph["nodes"].push_back(std::move(written));
      const Json next = index + 1 < nodes.size() ? Json(nodes[index + 1].name) : Json();
      graph["edges"].push_back({{"from", nodes[index].name}, {"to", next}});
    }
    lowering_.plan["graphs"][name] = std::move(graph);
  }

 private:
  /// Adds to `fields` those of its graph's state that it needs.
  Json node(const PortablePart& part, const Site& site, Json& fields) {
    Json written = {{"name", part.name}};
    const Site inside = site.followed_by({"/"});
    if (part.attempts > 1) {
      lowering_.need("middleware.retry.core");
      written["middleware"].push_back({{"kind", "retry"},
                                       {"max_attempts", part.attempts},
                                       {"backoff_ms", 0},
                                       {"classifier", true}});
    }
    wrap(part, inside, written);
    if (part.kind == PortablePart::Kind::function) {
      written["steps"] = steps(part.steps, inside);
    } else if (part.kind == PortablePart::Kind::subgraph) {
      lowering_.need("graph.subgraphs");
      written["subgraph"] = descent(part, inside, site.depth);
      written["subgraph"]["outputs"] = Json::object();
    } else if (part.kind == PortablePart::Kind::fan_out) {
      written["fan_out"] = fan_out(part, site, fields);
    } else {
      for (const PortablePart& lane : part.parts) {
        Json branch = {{"name", lane.name}};
        branch.update(lane_of(lane, site.followed_by({"[" + lane.name + "]/"}), site.depth,
                              "parallel_branches"));
        written["parallel_branches"]["branches"].push_back(std::move(branch));
      }
    }
    return written;
  }

  Json fan_out(const PortablePart& part, const Site& site, Json& fields) {
    const std::string index = index_field(site.depth);
    Site inside = site.followed_by({"[", state_field(index), "]/"});
    ++inside.depth;
    const std::string items = std::format("up_to_{}", part.instances);
    fields["collected"] = {{"type", {{"list", "int"}}}, {"default", Json::array()}};
    fields[items] = Json(fields["collected"]);
    for (std::int64_t item = 0; item < part.instances; ++item) {
      fields[items]["default"].push_back(item);
    }
    Json written = lane_of(part.parts.front(), inside, site.depth, "fan_out");
    written.update({{"items_field", items},
                    {"item_field", index},
                    {"collect_field", index},
                    {"target_field", "collected"},
                    {"concurrency", nullptr}});
    return written;
  }

  /// Middleware on a lane is no part of the core of its `feature`.
  Json lane_of(const PortablePart& lane, const Site& inside, int indexes, const char* feature) {
    Json written = descent(lane, inside, indexes);
    wrap(lane, inside, written);
    if (written.contains("middleware")) {
      lowering_.need(feature);
    }
    return written;
  }

  /// Writes the part's nodes as a graph, and hands it that many indexes.
  Json descent(const PortablePart& part, const Site& inside, int indexes) {
    const std::string name = std::format("graph {}", ++graphs_);
    write(name, part.parts, inside);
    Json written = {{"graph", name}};
    for (int depth = 0; depth < indexes; ++depth) {
      written["inputs"][index_field(depth)] = index_field(depth);
    }
    return written;
  }

  void wrap(const PortablePart& part, const Site& inside, Json& owner) {
    if (!part.before.empty() || !part.after.empty()) {
      owner["middleware"].push_back({{"kind", "steps"},
                                     {"pre", steps(part.before, inside)},
                                     {"post", steps(part.after, inside)}});
    }
  }

  Json steps(const PortableSteps& list, const Site& site) {
    Json written = Json::array();
    for (const PortableStep& one : list) {
      written.push_back(step(one, site));
    }
    return written;
  }

  Json step(const PortableStep& step, const Site& site) {
    const Json entry = operation("calls");
    const Json repeat =
        operation("if", {operation("==", {entry, 0}), "", operation("text", {"#", entry})});
    const Json path = site.followed_by({step.label, repeat}).path;
    switch (step.kind) {
      case PortableStep::Kind::call:
        lowering_.need("llm.text");
        return {{"do", "complete"},
                {"provider", provider()},
                {"text", operation("text", {path_opening, path, path_closing})}};
      case PortableStep::Kind::span:
        lowering_.need("tracing.user_span");
        return {{"do", "span"}, {"name", path}, {"steps", steps(step.steps, site)}};
      case PortableStep::Kind::raise:
        return raising(step, site);
      case PortableStep::Kind::sleep:
        lowering_.sleep_ms += static_cast<double>(step.sleep_ms);
        return {{"do", "sleep"}, {"ms", step.sleep_ms}};
      default:
        return {{"do", "yield"}};
    }
  }

  static Json raising(const PortableStep& step, const Site& site) {
    Json written = {{"do", "raise"},
                    {"error", {{"message", "the node fails on purpose"}}},
                    {"when", operation("<", {operation("calls"), step.failures})}};
    if (!step.failing_instance) {
      return written;
    }
    const Json index = state_field(index_field(site.depth - 1));
    return guarded(std::move(written), operation("==", {index, *step.failing_instance}));
  }

  std::string provider() {
    return add_provider(
        lowering_,
        {{"kind", "llm"}, {"vendor", "openai"}, {"model", "test-model"}, {"endpoint", "llm"}});
  }

  Lowering& lowering_;
  int graphs_ = 0;
};

}  // namespace

void write_portable_graphs(Lowering& lowering, const PortableParts& nodes) {
  PortableGraphWriter(lowering).write(std::string(root_graph), nodes, {});
}

}  // namespace conform::plan
