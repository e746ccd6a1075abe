#include "harness/plan/inference.hpp"

#include <algorithm>
#include <array>

#include "harness/spec/vocabulary.hpp"

namespace conform::plan {

using fixture::Node;

std::span<const InferenceRule> inference_rules() {
  using enum Inferred;
  static constexpr auto rules = std::to_array<InferenceRule>({
      {otel, "otel", "capture otel",
       "The OpenTelemetry observer is attached. A call that is written outside any graph is put "
       "into a node."},
      {metrics, "metrics", "capture metrics",
       "The OpenTelemetry observer is attached, and metrics are collected."},
      {logs, "logs", "capture logs", "Logs are bridged to OpenTelemetry."},
      {global, "global", "capture global", "A global tracer provider is installed and recorded."},
      {langfuse, "langfuse", "capture langfuse", "The Langfuse observer is attached."},
      {checkpoint_saves, "checkpoint_saves", "capture checkpoint_saves",
       "The checkpointer logs each save."},
      {events, "events", "capture events",
       "A call that is written outside any graph is put into a node."},
      {event_task_index, "event_task_index", "capture event_task_index",
       "An ensemble's events must name their task."},
      {bound_model, "bound_model", "bound model",
       "A provider that names no model is bound to the expected one."},
      {overlap, "overlap", "overlap", "Each node inside a fan-out first sleeps for 5 ms."},
      {empty_phases, "empty_phases", "empty phases",
       "A last action attaches an observer of no phase."},
      {faulty_graph, "faulty_graph", "faulty graph",
       "Fields that the graph uses without declaring them stay undeclared."},
      {compile, "compile", "compile", "The graph is only compiled, unless the case lists calls."},
      {invoke, "invoke", "invoke",
       "The graph is invoked even so, as another assertion needs a call."},
  });
  return rules;
}

HiddenExpectations::HiddenExpectations(Node& source) {
  infer(source, false, false);
  for (const Node& child : source.children) {
    if (spec::is_assertion(child) && std::ranges::count(child.row->attach, "compile") == 0) {
      note("invoke", child);
    }
  }
  hide(source);
}

HiddenExpectations::~HiddenExpectations() {
  for (auto& [place, assertion] : hidden_) {
    std::swap(*place, assertion);
  }
}

const Inference* HiddenExpectations::find(Inferred kind) const {
  const auto found =
      std::ranges::find(implied_, kind, [](const Inference& one) { return one.rule->kind; });
  return found != implied_.end() ? &*found : nullptr;
}

/// The model is the first literal written for one of the two attributes that name it, or for a key
/// whose row attaches `bound_model`. Where that key holds mappings, it is their `model`.
void HiddenExpectations::infer(const Node& node, bool in_assertion, bool holds_model) {
  in_assertion = in_assertion || spec::is_assertion(node);
  bool names_model =
      (holds_model && (node.key == "model" || (node.key.empty() && node.is_map()))) ||
      node.key == "openarmature.llm.model" || node.key == "gen_ai.request.model";
  for (const std::string& attach :
       node.row != nullptr ? std::span(node.row->attach) : std::span<const std::string>()) {
    if (attach == "bound_model") {
      names_model = true;
    } else {
      note(attach, node);
    }
  }
  const auto* text = node.scalar.get_ptr<const std::string*>();
  if (in_assertion && names_model && text != nullptr && !text->starts_with('<')) {
    note("bound_model", node, *text);
  }
  for (const Node& child : node.children) {
    infer(child, in_assertion, names_model);
  }
}

void HiddenExpectations::note(std::string_view attach, const Node& from, std::string model) {
  const auto rule = std::ranges::find(inference_rules(), attach, &InferenceRule::attach);
  if (rule == inference_rules().end()) {
    from.reject("the entry of `" + from.key + "` attaches `" + std::string(attach) +
                "`, which is not known; a capture is otel, metrics, logs, global, langfuse, "
                "checkpoint_saves or events");
  }
  if (find(rule->kind) == nullptr) {
    implied_.push_back({&*rule, &from, std::move(model)});
  }
}

/// A blank stands in each assertion's place, so that no other node moves.
void HiddenExpectations::hide(Node& holder) {
  for (Node& child : holder.children) {
    if (spec::is_assertion(child)) {
      hidden_.emplace_back(&child, std::exchange(child, {}));
    } else {
      hide(child);
    }
  }
}

}  // namespace conform::plan
