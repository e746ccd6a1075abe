#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

Json suspend_step(Body& body, const Node& written) {
  body.lowering.need("suspension");
  Json step = {{"do", "suspend"}, {"descriptor", {{"signal_id", written.at("signal_id").text()}}}};
  copy_members(written, {"metadata"}, step["descriptor"]);
  copy_members(written, {"mark_node_completed"}, step);
  if (const Node* field = written.find("unless_field")) {
    return guarded(step, operation("if", {body.state.read(field->text()), false, true}));
  }
  return step;
}

void lower_suspend(Body& body, const Node& written) {
  body.steps.push_back(suspend_step(body, written));
}

/// Suspending ends the body, so the steps for the other instances simply follow.
void lower_conditional_suspend(Body& body, const Node& written) {
  const std::string& item = body.state.item_field;
  const Json index = item.empty() ? operation("fan_out_index") : state_field(item);
  const Json chosen = operation("==", {index, written.at("suspend_on_item_index").integer()});
  body.steps.push_back(guarded(suspend_step(body, written.at("descriptor")), chosen));
  for (const Node* holder : {&written, &body.source}) {
    if (const Node* otherwise = holder->find("on_other_indices")) {
      lower_directives(body, *otherwise);
    }
  }
}

void read_signal_payload(Lowering& /*lowering*/, const Node& holder, Json& action) {
  if (const Node* payload = holder.find("signal_payload")) {
    if (!holder.has("resume_invocation")) {
      payload->reject("a signal payload needs a `resume_invocation` beside it");
    }
    action["signal_payload"] = payload->json();
  }
}

}  // namespace

Family suspension_family() {
  return {.directives = {{"suspend_with_descriptor", lower_suspend},
                         {"pre_next_calls_suspend_with_descriptor", lower_suspend},
                         {"conditional_suspend", lower_conditional_suspend}},
          .invoke = read_signal_payload};
}

}  // namespace conform::plan
