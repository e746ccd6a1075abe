#include "adapter/reference/observability/otel_backend.hpp"

#include <algorithm>

#include "adapter/reference/prompts/active_prompt.hpp"

namespace conform::observability {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json invocation_attributes(const Unit& unit) {
  return {{"openarmature.invocation_id", unit.identity->invocation_id},
          {"openarmature.graph.entry_node", unit.entry_node},
          {"openarmature.graph.spec_version", spec_version},
          {"openarmature.implementation.name", implementation_name},
          {"openarmature.implementation.version", implementation_version}};
}

Json position_attributes(const reference::Lineage& lineage) {
  return {{"openarmature.node.name", lineage.node_name()},
          {"openarmature.node.namespace", lineage.path()},
          {"openarmature.node.attempt_index", lineage.attempt_index},
          {"openarmature.node.fan_out_index", or_null(lineage.fan_out_index())},
          {"openarmature.node.branch_name", or_null(lineage.branch_name())}};
}

/// What only one kind of unit carries (observability §5.3, §5.4 and §5.7).
Json kind_attributes(const Unit& unit) {
  const auto configured = [&](std::string_view key) { return member(unit.config, key); };
  switch (unit.kind) {
    case Unit::Kind::subgraph:
      return {{"openarmature.subgraph.name", unit.subgraph_name}};
    case Unit::Kind::fan_out:
      return {{"openarmature.fan_out.item_count", configured("item_count")},
              {"openarmature.fan_out.concurrency",
               configured("concurrency").is_null() ? Json(0) : configured("concurrency")},
              {"openarmature.fan_out.error_policy", configured("error_policy")}};
    case Unit::Kind::instance:
      return {{"openarmature.fan_out.parent_node_name", unit.name},
              {"openarmature.subgraph.name", unit.subgraph_name}};
    case Unit::Kind::parallel_branches:
      return {{"openarmature.parallel_branches.branch_count", configured("branch_count")},
              {"openarmature.parallel_branches.error_policy", configured("error_policy")}};
    case Unit::Kind::branch:
      return {{"openarmature.parallel_branches.parent_node_name", unit.parent->name}};
    default:
      return Json::object();
  }
}

Json unit_attributes(const Unit& unit) {
  if (unit.kind == Unit::Kind::invocation) {
    return invocation_attributes(unit);
  }
  Json attributes = position_attributes(unit.lineage);
  attributes["openarmature.node.step"] = or_null(unit.step);
  attributes.update(kind_attributes(unit));
  return attributes;
}

/// Metadata that is not flat is written as JSON text, which observability §5.8 allows.
Json suspension_attributes(const Json& descriptor) {
  Json attributes = {{"openarmature.suspension.signal_id", member(descriptor, "signal_id")}};
  for (const auto& [key, value] : member(descriptor, "metadata").items()) {
    attributes["openarmature.suspension.metadata." + key] = value;
  }
  return attributes;
}

void apply_ending(Span& span, const Unit& unit, const Ending& ending) {
  if (ending.outcome == Ending::Outcome::failed) {
    const reference::Error& raised = ending.error->derived();
    span.fail(ending.category(), raised.type, raised.message, ending.time);
    span.attributes["openarmature.error.category"] = ending.category();
  } else if (ending.outcome != Ending::Outcome::cancelled) {
    span.status = Span::Status::ok;
  }
  if (ending.outcome == Ending::Outcome::suspended) {
    span.attributes["openarmature.outcome"] = "suspended";
    if (unit.kind == Unit::Kind::node) {
      span.attributes.update(suspension_attributes(ending.descriptor));
    }
  }
}

/// Empty unless a call ended over its prompt's token budget.
std::string budget_excess(const Json& fields) {
  return reference::describe_excess(
      reference::evaluate_token_budget(member(fields, "token_budget"), member(fields, "usage")));
}

bool is_user_span(const reference::TypedEvent& event) {
  return event.type == user_span_started || event.type == user_span_ended;
}

}  // namespace

OtelBackend::OtelBackend(Telemetry& telemetry, CallSpanOptions options)
    : telemetry_(telemetry), tracer_(telemetry.private_tracer()), options_(options) {}

void OtelBackend::open(const Unit& unit) {
  const bool is_root = unit.kind == Unit::Kind::invocation;
  Span span = is_root ? tracer_.start("openarmature.invocation", std::nullopt, unit.start)
                      : tracer_.start(unit.name, open_.at(unit.parent->id).context, unit.start);
  span.attributes = unit_attributes(unit);
  span.attributes.update(cross_cutting_attributes(*unit.identity, *unit.metadata));
  if (unit.is_detached_root()) {
    open_.at(unit.parent->id).links.push_back(span.context);
  } else if (is_root && suspended_.contains(unit.identity->invocation_id)) {
    span.links.push_back(suspended_.at(unit.identity->invocation_id));
  }
  open_.emplace(unit.id, std::move(span));
}

void OtelBackend::close(const Unit& unit, const Ending& ending) {
  Span& span = open_.at(unit.id);
  apply_ending(span, unit, ending);
  if (unit.parent == nullptr && ending.outcome == Ending::Outcome::suspended) {
    suspended_[unit.identity->invocation_id] = span.context;
  }
  tracer_.end(span, ending.time);
  open_.erase(unit.id);
}

void OtelBackend::augment(const Unit& unit, const Json& entries) {
  open_.at(unit.id).attributes.update(user_attributes(entries));
}

bool OtelBackend::renders(const reference::TypedEvent& event) const {
  const std::optional<Call::Kind> kind = Call::kind_of(event);
  if (kind == Call::Kind::llm) {
    return options_.llm_spans || !budget_excess(event.fields).empty();
  }
  return kind.has_value() || event.type == log_event_type || event.type == checkpoint_saved ||
         is_user_span(event);
}

void OtelBackend::render(const reference::Event& event, const Unit& parent) {
  if (const auto& typed = *event.as<reference::TypedEvent>(); is_user_span(typed)) {
    render_user_span(typed, event.time, parent);
    return;
  }
  if (event.as<reference::TypedEvent>()->type == checkpoint_saved) {
    render_save(event, parent);
    return;
  }
  const std::optional<Call> call = Call::of(event);
  if (!call) {
    telemetry_.emit(log_record_of(*event.as<reference::TypedEvent>()), open_.at(parent.id).context,
                    event.time);
    return;
  }
  const Json cross_cutting = cross_cutting_attributes(*event.identity, *event.metadata);
  if (call->kind != Call::Kind::llm || options_.llm_spans) {
    render_call(*call, cross_cutting, parent);
  }
  warn_of_budget(*call, cross_cutting, parent);
}

void OtelBackend::render_call(const Call& call, const Json& cross_cutting, const Unit& parent) {
  // A call is reported when it ends, so a span that its event brought into being starts too late.
  for (const Unit* unit = &parent; unit != nullptr && !unit->step; unit = unit->parent) {
    reference::Timestamp& start = open_.at(unit->id).start;
    start = std::min(start, call.start);
  }
  Span span = tracer_.start(std::string(span_name_of(call.kind)), open_.at(parent.id).context,
                            std::max(call.start, open_.at(parent.id).start));
  span.kind = call.kind == Call::Kind::tool ? Span::Kind::internal : Span::Kind::client;
  span.attributes = call_attributes(call, options_);
  span.attributes.update(cross_cutting);
  span.status = Span::Status::ok;
  if (call.failed) {
    span.fail(text_member(call.fields, "error_category", text_member(call.fields, "error_type")),
              call["error_type"], call["error_message"], call.end);
  }
  tracer_.end(span, call.end);
}

/// Pipeline-utilities §10.8.
void OtelBackend::render_save(const reference::Event& event, const Unit& parent) {
  Span span =
      tracer_.start("openarmature.checkpoint.save", open_.at(parent.id).context, event.time);
  span.attributes = cross_cutting_attributes(*event.identity, *event.metadata);
  span.status = Span::Status::ok;
  tracer_.end(span, event.time);
}

void OtelBackend::render_user_span(const reference::TypedEvent& event, reference::Timestamp time,
                                   const Unit& parent) {
  const std::string id = text_member(event.fields, "id");
  if (event.type == user_span_ended) {
    tracer_.end(user_spans_.at(id), time);
    user_spans_.erase(id);
    return;
  }
  const auto around = user_spans_.find(text_member(event.fields, "around"));
  const Span& above = around != user_spans_.end() ? around->second : open_.at(parent.id);
  user_spans_[id] = tracer_.start(text_member(event.fields, "name"), above.context, time);
}

std::vector<std::string> OtelBackend::open_spans() const {
  std::vector<std::string> names;
  names.reserve(open_.size() + user_spans_.size());
  for (const auto& [id, span] : open_) {
    names.push_back(span.name);
  }
  for (const auto& [id, span] : user_spans_) {
    names.push_back(span.name);
  }
  std::ranges::sort(names);
  return names;
}

void OtelBackend::warn_of_budget(const Call& call, const Json& cross_cutting, const Unit& parent) {
  const std::string excess = budget_excess(call.fields);
  if (excess.empty() || call.retried) {
    return;
  }
  LogRecord record{.level = "WARNING",
                   .body = excess,
                   .event_name = "openarmature.token_budget.exceeded",
                   .attributes = prompt_attributes(call)};
  record.attributes.update(cross_cutting);
  telemetry_.emit(record, open_.at(parent.id).context, call.end);
}

}  // namespace conform::observability
