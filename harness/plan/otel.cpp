#include <set>
#include <string>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

/// The plan's `otel` section, made on first use.
Json& otel_section(Lowering& lowering) {
  lowering.needs_loopback = true;
  return lowering.plan["otel"];
}

void capture(Lowering& lowering, const std::string& key, std::string_view feature) {
  otel_section(lowering)[key] = true;
  lowering.need(feature);
}

void lower_otel_observer(Lowering& lowering) {
  const Node* block = lowering.source.find("otel_observer");
  Json options = Json::object();
  // Older fixtures write the options beside the block.
  for (const Node* holder : {&lowering.source, block != nullptr ? block : &lowering.source}) {
    copy_members(*holder,
                 {"disable_llm_spans", "disable_provider_payload", "disable_genai_semconv",
                  "payload_byte_cap", "enable_metrics"},
                 options);
  }
  if (block != nullptr && block->flag("checkpoint_spans")) {
    options["checkpoint_spans"] = true;
  }
  const bool asserted = lowering.infers(Inferred::otel) || lowering.infers(Inferred::metrics);
  if (block != nullptr && !block->flag("attached", true)) {
    if (asserted || !options.empty()) {
      block->reject(
          "a case with `attached: false` can neither configure the OpenTelemetry "
          "observer nor assert on its spans or metrics");
    }
    return;
  }
  // Logs take their trace context from the observer, and a leak may be the observer's own.
  if (asserted || block != nullptr || !options.empty() || lowering.plan.contains("otel")) {
    if (lowering.infers(Inferred::metrics) || member(options, "enable_metrics") == true) {
      capture(lowering, "metrics", "otel.metrics");
    }
    otel_section(lowering)["observer"] = std::move(options);
    lowering.need("otel");
  }
}

void begin_otel(Lowering& lowering) {
  if (lowering.infers(Inferred::logs)) {
    capture(lowering, "logs", "otel.logs");
  }
  if (lowering.source.flag("caller_global_otel_active") || lowering.infers(Inferred::global)) {
    capture(lowering, "global_provider", "otel.global");
  }
  lower_otel_observer(lowering);
}

void lower_augment_metadata(Body& body, const Node& entries) {
  body.steps.push_back({{"do", "set_metadata"}, {"entries", literal(entries.json())}});
}

void lower_augment_from_fields(Body& body, const Node& fields) {
  Json entries = Json::object();
  for (const Node& field : fields.items()) {
    entries[field.key] = body.state.read(field.text());
  }
  body.steps.push_back({{"do", "set_metadata"}, {"entries", std::move(entries)}});
}

void lower_capture_metadata(Body& body, const Node& field) {
  body.steps.push_back({{"do", "get_metadata"}, {"as", "metadata"}});
  body.steps.push_back(update_step(field.text(), variable("metadata")));
}

void lower_emits_log(Body& body, const Node& log) {
  body.steps.push_back(
      {{"do", "log"}, {"level", log.text("level", "INFO")}, {"message", log.at("message").text()}});
}

void lower_global_span(Body& body, const Node& span) {
  body.steps.push_back({{"do", "global_span"}, {"name", span.at("span_name").text()}});
}

bool lower_direct_call(Lowering& lowering) {
  const Node* call = lowering.source.find("direct_call");
  if (call == nullptr) {
    return false;
  }
  call->at("operation").ignore();
  const Json steps = {{{"do", "get_metadata"}, {"as", "metadata"}},
                      probe_step("direct_call", variable("metadata"))};
  lowering.add_action({{"do", "steps"}, {"steps", steps}});
  return true;
}

/// The nodes of one kind that go by the name written, or that run a graph of that name.
Json detached_nodes(const Json& graphs, const Node& names, std::string_view kind) {
  std::set<std::string> nodes;
  for (const Node& name : names.items()) {
    bool found = false;
    for (const Json& graph : graphs) {
      for (const Json& node : graph.at("nodes")) {
        const Json& dispatch = member(node, kind);
        if (dispatch.is_object() &&
            (node.at("name") == name.text() || dispatch.at("graph") == name.text())) {
          nodes.insert(text_member(node, "name"));
          found = true;
        }
      }
    }
    if (!found) {
      name.reject("no `" + std::string(kind) + "` node is called `" + name.text() +
                  "` or runs a graph of that name");
    }
  }
  return nodes;
}

void lower_detached(Lowering& lowering) {
  for (const auto& [key, kind] :
       {std::pair{"detached_subgraphs", "subgraph"}, std::pair{"detached_fan_outs", "fan_out"}}) {
    const Node* names = lowering.source.find(key);
    if (names == nullptr) {
      continue;
    }
    const Json nodes = detached_nodes(member(lowering.plan, "graphs"), *names, kind);
    if (member(lowering.plan, "otel").contains("observer")) {
      lowering.need("otel.detached");
      lowering.plan["otel"]["observer"][key] = nodes;
    }
    if (lowering.plan.contains("langfuse")) {
      lowering.plan["langfuse"][key] = nodes;
    }
  }
}

}  // namespace

Family otel_family() {
  return {.begin = begin_otel,
          .directives = {{"augment_metadata", lower_augment_metadata},
                         {"augment_metadata_from_field", lower_augment_from_fields},
                         {"augment_metadata_from_outer_item", lower_augment_from_fields},
                         {"capture_invocation_metadata_into", lower_capture_metadata},
                         {"emits_log", lower_emits_log},
                         {"also_emits_via_global_tracer", lower_global_span}},
          .calls = lower_direct_call,
          .finish = lower_detached};
}

}  // namespace conform::plan
