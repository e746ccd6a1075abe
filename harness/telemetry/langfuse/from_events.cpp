/// How the Langfuse server checks and merges the events that are sent to its batch endpoint.

#include <algorithm>
#include <format>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "harness/base/text.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/langfuse/mapping.hpp"
#include "harness/telemetry/numbers.hpp"
#include "harness/telemetry/times.hpp"
#include "schema/embedded.hpp"

namespace conform::langfuse {
namespace {

const Json& event_schema(std::string_view section) {
  static const Json table =
      parse_json(schema::embedded_files("schema/langfuse/events.yaml").at(0).text);
  return table.at(section);
}

bool holds_only_texts(const Json& value) {
  return std::ranges::all_of(value, &Json::is_string);
}

/// A form that schema/langfuse/events.yaml names.
struct FieldForm {
  std::string_view name;
  std::string_view wanted;
  bool (*fits)(const Json&);
};

constexpr auto field_forms = std::to_array<FieldForm>({
    {"any", "anything", [](const Json&) { return true; }},
    {"text", "a string", [](const Json& value) { return value.is_string(); }},
    {"number", "a number", [](const Json& value) { return value.is_number(); }},
    {"boolean", "true or false", [](const Json& value) { return value.is_boolean(); }},
    {"mapping", "an object", [](const Json& value) { return value.is_object(); }},
    {"integer", "an integer", is_whole},
    {"texts", "a list of strings",
     [](const Json& value) { return value.is_array() && holds_only_texts(value); }},
    {"id", "a string of 1 to 800 characters",
     [](const Json& value) {
       const std::string_view id = text_in(value);
       return !id.empty() && id.size() <= 800 && id.find('\r') == std::string_view::npos;
     }},
    {"name", "a string of up to 1,000 characters",
     [](const Json& value) {
       static const RE2 short_enough("(?s).{0,1000}");
       return value.is_string() &&
              (text_in(value).size() <= 1000 || RE2::FullMatch(text_in(value), short_enough));
     }},
    {"time", "a time such as 2026-01-31T12:00:00Z",
     [](const Json& value) {
       static const RE2 strict(R"([\d-]{10}T[\d:.]+(?:Z|[+-]\d\d:\d\d))");
       return RE2::FullMatch(text_in(value), strict) && parse_time(text_in(value)).has_value();
     }},
    {"score", "a number or a string",
     [](const Json& value) { return value.is_number() || value.is_string(); }},
    {"parameters", "an object whose lists and objects hold only strings",
     [](const Json& value) {
       return value.is_object() && std::ranges::all_of(value, [](const Json& parameter) {
                return !parameter.is_structured() || holds_only_texts(parameter);
              });
     }},
});

/// It names the field and not its value, which may be a secret.
std::optional<std::string> fault_in_fields(const Json& record, const Json& forms,
                                           std::string_view prefix = "") {
  for (const auto& [key, value] : members_of(record)) {
    const Json& form = member(forms, key);
    std::string wanted;
    if (value.is_null() || form.is_null()) {
      continue;
    }
    if (form.is_array()) {
      wanted = lists(form, text_in(value)) ? "" : "one of " + join(form, ", ");
    } else if (form.is_string()) {
      const FieldForm& named = *std::ranges::find(field_forms, text_in(form), &FieldForm::name);
      wanted = named.fits(value) ? "" : named.wanted;
    } else if (!value.is_object()) {
      wanted = "an object";
    } else if (std::optional<std::string> inner = fault_in_fields(value, form, key + ".")) {
      return inner;
    }
    if (!wanted.empty()) {
      return std::format("`{}{}` is not {}", prefix, key, wanted);
    }
  }
  return std::nullopt;
}

std::optional<std::string> fault_in_body(const Json& body, const Json& type) {
  const auto is_set = [&](const Json& key) { return !member(body, text_in(key)).is_null(); };
  for (const Json& key : member(type, "needs")) {
    if (!is_set(key)) {
      return std::format("its body has no `{}`", text_in(key));
    }
  }
  for (const Json& part : type.at("parts")) {
    if (auto fault = fault_in_fields(body, event_schema("bodies").at(text_in(part)))) {
      return fault;
    }
  }
  const Json& together = member(type, "together");
  if (std::ranges::any_of(together, is_set) && !std::ranges::all_of(together, is_set)) {
    return "it has only one of " + join(together, " and ");
  }
  return std::nullopt;
}

Timestamp event_time(const Json& text) {
  return stored_time(parse_time(text_in(text)).value_or(0));
}

/// Moves the older `usage` into the details of usage and cost.
void convert_usage(const Json& body, Json& update) {
  const Json& older = member(body, "usage");
  const bool is_openais = older.contains("promptTokens") || older.contains("completionTokens") ||
                          older.contains("totalTokens");
  Json usage = Json::object();
  Json cost = Json::object();
  for (const auto& [bucket, openais] : {std::pair<std::string, std::string>{"input", "prompt"},
                                        {"output", "completion"},
                                        {"total", "total"}}) {
    usage[bucket] = member(older, is_openais ? openais + "Tokens" : bucket);
    cost[bucket] = is_openais ? Json() : member(older, bucket + "Cost");
  }
  if (usage["total"] == 0) {
    usage.erase("total");
  }
  const Json& details = member(body, "usageDetails");
  if (older.empty()) {
    usage = details;
  } else if (details.is_object()) {
    merge_fields(usage, details.contains("total_tokens") ? stored_usage(details) : details);
  }
  if (const Json& given = member(body, "costDetails"); given.is_object()) {
    merge_fields(cost, given);
  }
  update["usageDetails"] = stored_usage(usage);
  update["costDetails"] = stored_cost(cost);
}

/// The fields of an event's body that its type has, as Langfuse stores them.
Json update_in(const Json& event) {
  const Json& parts = event_schema("types").at(text_in(event["type"])).at("parts");
  const Json& body = event["body"];
  Json update = Json::object();
  for (const auto& [key, value] : members_of(body)) {
    const auto has_it = [&key = key](const Json& part) {
      return event_schema("bodies").at(text_in(part)).contains(key);
    };
    if (!value.is_null() && std::ranges::any_of(parts, has_it)) {
      const bool is_bare_metadata = key == "metadata" && !value.is_object();
      update[key] = is_bare_metadata ? Json{{"metadata", value}} : value;
    }
  }
  if (lists(parts, "generation")) {
    convert_usage(body, update);
  }
  return update;
}

/// The events that Langfuse takes, once each, in the order in which they merge.
std::vector<const Json*> merge_order(const std::vector<Json>& events, LangfuseRecords& records) {
  absl::flat_hash_set<std::string_view> seen;
  std::vector<std::tuple<Timestamp, bool, const Json*>> taken;
  for (const Json& event : events) {
    if (const std::optional<std::string> reason = langfuse_rejection(event)) {
      records.rejections.push_back(
          std::format("Langfuse would reject the event {}, so it is lost: {}",
                      json_text(abridged(text_in(member(event, "id")), 60)), *reason));
    } else if (seen.insert(text_in(event["id"])).second) {
      taken.emplace_back(event_time(event["timestamp"]),
                         text_in(event["type"]).ends_with("-update"), &event);
    }
  }
  std::ranges::sort(taken);
  std::vector<const Json*> ordered;
  ordered.reserve(taken.size());
  for (const auto& entry : taken) {
    ordered.push_back(std::get<const Json*>(entry));
  }
  return ordered;
}

void update_trace(Json update, LangfuseRecords& records) {
  Json& fields = records.trace(text_member(update, "id")).fields;
  const Json& earlier = member(fields, "environment");
  update["environment"] = earlier.is_null()
                              ? Json(environment_called(text_in(member(update, "environment"))))
                              : earlier;
  update.emplace("tags", Json::array());
  merge_fields(fields, std::move(update));
}

Observation merged_observation(Json fields) {
  fields["type"] = absl::AsciiStrToLower(text_in(fields["type"]));
  fields.emplace("level", "DEFAULT");
  Observation made{.id = text_member(fields, "id"),
                   .parent = text_member(fields, "parentObservationId"),
                   .trace_id = text_member(fields, "traceId"),
                   .start = event_time(member(fields, "startTime")),
                   .end = event_time(member(fields, "endTime"))};
  made.fields = std::move(fields);
  return made;
}

}  // namespace
}  // namespace conform::langfuse

namespace conform {

void read_langfuse_batch(JsonCursor document, Telemetry& telemetry) {
  document.members([&](std::string_view key, JsonCursor value) {
    if (key == "batch") {
      value.items([&](JsonCursor event) { telemetry.langfuse_events.push_back(event.value()); });
    } else {
      value.pass_over(telemetry.langfuse_unread);
    }
  });
}

std::optional<std::string> langfuse_rejection(const Json& event) {
  using namespace langfuse;
  for (const auto& [key, form] : members_of(event_schema("envelope"))) {
    if (member(event, key).is_null()) {
      return std::format("it has no `{}`", key);
    }
  }
  const Json& type = member(event_schema("types"), text_in(member(event, "type")));
  if (type.is_null()) {
    return "its `type` is not one that Langfuse takes";
  }
  const std::optional<std::string> fault = fault_in_fields(event, event_schema("envelope"));
  return fault ? fault : fault_in_body(event["body"], type);
}

void ingest_langfuse_events(const std::vector<Json>& events, LangfuseRecords& records,
                            LangfuseForm form) {
  using namespace langfuse;
  absl::flat_hash_map<std::string_view, std::size_t> positions;
  std::vector<Json> merged;
  for (const Json* event : merge_order(events, records)) {
    const std::string_view type = text_in(event->at("type"));
    const std::string_view subject = type.substr(0, type.rfind('-'));
    if (subject == "score" || subject == "sdk") {
      continue;
    }
    Json update = update_in(*event);
    if (subject == "trace") {
      update_trace(std::move(update), records);
      continue;
    }
    const Json& id = event->at("body").at("id");
    const auto [position, is_new] = positions.try_emplace(text_in(id), merged.size());
    if (is_new) {
      // What its first event leaves out, it gets from that event. Its trace is then its own.
      update.emplace("type", subject);
      update.emplace("startTime", Json(event->at("timestamp")));
      update.emplace("traceId", Json(id));
      merged.push_back(std::move(update));
      continue;
    }
    for (const Json& key : event_schema("fixed")) {
      update.erase(text_in(key));
    }
    merge_fields(merged[position->second], std::move(update));
  }
  for (Json& fields : merged) {
    if (form == LangfuseForm::as_stored) {
      add_usage_total(fields);
    }
    records.add(merged_observation(std::move(fields)));
  }
}

}  // namespace conform
