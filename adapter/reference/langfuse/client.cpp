#include "adapter/reference/langfuse/client.hpp"

#include <algorithm>
#include <format>

#include <absl/strings/escaping.h>

#include "adapter/reference/runtime/formats.hpp"

namespace conform::reference {
namespace {

std::string observation_id(std::size_t number) {
  return std::format("{:016x}", number + 1);
}

void merge_fields(Json& record, const Json& fields) {
  for (const auto& [key, value] : fields.items()) {
    if (key == "metadata") {
      record[key].update(value);
    } else if (!value.is_null()) {
      record[key] = value;
    }
  }
}

observability::SpanContext span_context_of(const std::string& trace_id, std::size_t number) {
  observability::SpanContext context;
  const auto fill = [](auto& id, const std::string& hex) {
    std::string bytes;
    if (absl::HexStringToBytes(hex, &bytes) && bytes.size() == id.size()) {
      std::ranges::copy(bytes, id.begin());
    }
  };
  fill(context.trace_id, trace_id);
  fill(context.span_id, observation_id(number));
  return context;
}

/// Sets `<prefix><name>` for each field that `names` lists, and for each key of the metadata. As in
/// the SDKs, what is not a string goes as JSON text.
void add_sdk_attributes(Json& attributes, const std::string& prefix, const Json& fields,
                        std::initializer_list<std::pair<const char*, const char*>> names) {
  const auto set = [&](const std::string& name, const Json& value) {
    if (!value.is_null()) {
      attributes[prefix + name] = value.is_string() ? value : Json(json_text(value));
    }
  };
  for (const auto& [field, name] : names) {
    set(name, member(fields, field));
  }
  for (const auto& [key, value] : member(fields, "metadata").items()) {
    set("metadata." + key, value);
  }
}

}  // namespace

void LangfuseClient::update_trace(const std::string& trace_id, const Json& fields) {
  merge_fields(change_trace(trace_id).fields, fields);
}

void LangfuseClient::end_trace(const std::string& trace_id) {
  if (binding_.tracer == nullptr) {
    return;
  }
  const Trace& trace = traces_.at(trace_id);
  for (const std::size_t number : trace.observations) {
    Observation& observation = observations_[number];
    if (observation.end && !observation.emitted) {
      emit(number, trace);
      observation.emitted = true;
    }
  }
}

std::size_t LangfuseClient::start_observation(const std::string& trace_id,
                                              std::optional<std::size_t> parent, Timestamp time,
                                              const Json& fields) {
  const std::size_t number = observations_.size();
  change_trace(trace_id).observations.push_back(number);
  observations_.push_back({.trace_id = trace_id, .parent = parent, .start = time});
  update_observation(number, fields);
  return number;
}

void LangfuseClient::update_observation(std::size_t number, const Json& fields) {
  merge_fields(change_observation(number).fields, fields);
}

void LangfuseClient::end_observation(std::size_t number, Timestamp time) {
  change_observation(number).end = time;
}

void LangfuseClient::append_metadata(std::size_t number, const std::string& key, Json item) {
  change_observation(number).fields["metadata"][key].push_back(std::move(item));
}

Json LangfuseClient::take_changes() {
  Json changes = Json::array();
  for (const std::string& id : std::exchange(changed_traces_, {})) {
    Trace& trace = traces_.at(id);
    trace.changed = false;
    Json entry = {{"trace", trace.fields}, {"observations", Json::array()}};
    entry["trace"]["id"] = id;
    for (const std::size_t number : trace.observations) {
      if (std::exchange(observations_[number].changed, false)) {
        entry["observations"].push_back(exported(number));
      }
    }
    changes.push_back(std::move(entry));
  }
  return changes;
}

LangfuseClient::Trace& LangfuseClient::change_trace(const std::string& trace_id) {
  Trace& trace = traces_[trace_id];
  if (!std::exchange(trace.changed, true)) {
    changed_traces_.push_back(trace_id);
  }
  return trace;
}

LangfuseClient::Observation& LangfuseClient::change_observation(std::size_t number) {
  Observation& observation = observations_.at(number);
  observation.changed = true;
  change_trace(observation.trace_id);
  return observation;
}

Json LangfuseClient::exported(std::size_t number) const {
  const Observation& observation = observations_[number];
  Json record = observation.fields;
  record["id"] = observation_id(number);
  record["startTime"] = rfc3339(observation.start);
  if (observation.end) {
    record["endTime"] = rfc3339(*observation.end);
  }
  if (observation.parent) {
    record["parentObservationId"] = observation_id(*observation.parent);
  }
  return record;
}

void LangfuseClient::emit(std::size_t number, const Trace& trace) const {
  const Observation& observation = observations_[number];
  observability::Span span;
  span.context = span_context_of(observation.trace_id, number);
  span.name = text_member(observation.fields, "name");
  span.start = observation.start;
  add_sdk_attributes(span.attributes, "langfuse.observation.", observation.fields,
                     {{"type", "type"},
                      {"level", "level"},
                      {"statusMessage", "status_message"},
                      {"input", "input"},
                      {"output", "output"},
                      {"model", "model.name"},
                      {"modelParameters", "model.parameters"},
                      {"usageDetails", "usage_details"},
                      {"promptName", "prompt.name"}});
  if (observation.parent) {
    span.parent = span_context_of(observation.trace_id, *observation.parent);
  } else {
    add_sdk_attributes(span.attributes, "langfuse.trace.", trace.fields,
                       {{"name", "name"}, {"input", "input"}, {"output", "output"}});
    span.attributes["user.id"] = member(trace.fields, "userId");
    span.attributes["session.id"] = member(trace.fields, "sessionId");
  }
  binding_.tracer->end(span, observation.end.value_or(observation.start));
}

}  // namespace conform::reference
