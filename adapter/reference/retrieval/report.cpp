#include "adapter/reference/retrieval/report.hpp"

#include <utility>

#include "adapter/reference/prompts/active_prompt.hpp"
#include "adapter/reference/provider/call.hpp"

namespace conform::retrieval {
namespace {

Json shared_event_fields(const Operation& operation) {
  Json fields = {{"provider", operation.route.system},
                 {"model", member(operation.provider, "model")},
                 {"request_params", Json::object()},
                 {"request_extras", Json::object()}};
  for (const auto& [name, value] : member(operation.call, "config").items()) {
    (name == "extras" ? fields["request_extras"] : fields["request_params"][name]) = value;
  }
  fields.update(operation.request_fields);
  return fields;
}

Json response_record(const Operation& operation, Outcome outcome) {
  const Figures& figures = outcome.stitched.figures;
  Json record = {{"$record", operation.name + "Response"},
                 {"model", member(operation.provider, "model")},
                 {"usage", outcome.usage},
                 {"response_id", figures.response_id}};
  set_if_given(record, "model", figures.model);
  record.update(outcome.response_fields);
  record["raw"] = std::move(outcome.stitched.raw);
  return record;
}

}  // namespace

reference::Task<Json> run_and_report(Operation operation, reference::Task<Outcome> work,
                                     const reference::Context& context) {
  const provider::Call call(context);
  reference::Caught<Outcome> ended = co_await reference::caught(std::move(work));
  reference::TypedEvent event = call.outcome(
      operation.name + (ended.value ? "Event" : "FailedEvent"), shared_event_fields(operation));
  reference::add_active_prompt(context, event);
  if (!ended.value) {
    provider::add_failure(event, *ended.error);
    context.dispatch(std::move(event));
    throw reference::Error(*ended.error);
  }
  event.fields["response_model"] = ended.value->stitched.figures.model;
  event.fields["response_id"] = ended.value->stitched.figures.response_id;
  event.fields["usage"] = ended.value->usage;
  event.fields.update(ended.value->event_fields);
  context.dispatch(std::move(event));
  co_return response_record(operation, std::move(*ended.value));
}

}  // namespace conform::retrieval
