/// How the Langfuse server turns OTLP spans into traces and observations.

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/langfuse/mapping.hpp"

namespace conform::langfuse {
namespace {

Json observed(const Span& span, std::string_view field) {
  return first_of(span.attributes, mapping("observation").at(field));
}

Json first_set(Json preferred, Json fallback) {
  return std::move(preferred.is_null() ? fallback : preferred);
}

Json type_by_row(const Json& row, const Span& span) {
  const auto starts_version = [&](const Json& start) {
    return span.origin->scope_version.starts_with(text_in(start));
  };
  if ((row.contains("scope") && text_in(row["scope"]) != span.origin->scope) ||
      (row.contains("versions") && std::ranges::none_of(row["versions"], starts_version)) ||
      (row.contains("any_of") && first_of(span.attributes, row["any_of"]).is_null())) {
    return nullptr;
  }
  const Json by = row.contains("by") ? first_of(span.attributes, row["by"]) : Json(span.name);
  const std::string_view word = text_in(by).substr(0, text_in(by).find(' '));
  return first_set(member(row, "type"), member(member(row, "values"), word));
}

Json type_of(const Span& span) {
  for (const Json& row : mapping("types")) {
    if (Json type = type_by_row(row, span); !type.is_null()) {
      return type;
    }
  }
  return "span";
}

/// The Vercel AI SDK's spans are named after their function and operation.
Json name_of(const Span& span) {
  const std::string operation = text_member(span.attributes, "ai.operationId");
  const std::string function = text_member(span.attributes, "ai.telemetry.functionId");
  const std::string prefix = function.empty() ? "" : function + ":";
  return first_set(as_text(observed(span, "name")),
                   operation.empty() ? span.name : prefix + operation);
}

std::string level_of(const Span& span) {
  const std::string word = absl::AsciiStrToUpper(
      absl::StripAsciiWhitespace(text_in(member(span.attributes, "langfuse.observation.level"))));
  for (const auto& [level, words] : members_of(mapping("levels"))) {
    if (lists(words, word)) {
      return level;
    }
  }
  if (span.status == SpanStatus::error) {
    return "ERROR";
  }
  return lists(member(mapping("debug_spans"), span.origin->scope), span.name) ? "DEBUG" : "DEFAULT";
}

/// What JavaScript's `toString` makes of a value.
std::string javascript_text(const Json& value) {
  if (value.is_array()) {
    return absl::StrJoin(value, ",",
                         [](std::string* out, const Json& item) { *out += javascript_text(item); });
  }
  const std::string text(text_in(as_text(value)));
  return value.is_number_float() && text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
}

/// Any parameter but a number is stored as text.
Json parameters_of(const Span& span, LangfuseForm form) {
  const Json& table = mapping("parameters");
  const Json& own = member(table.at("scopes"), span.origin->scope);
  Json given = stored_value(first_of(span.attributes, table.at("whole")));
  if (!given.is_object()) {
    given = Json::object();
    for (const Json& prefix : own.is_null() ? table.at("prefixes") : Json()) {
      given.update(attributes_below(span.attributes, text_in(prefix)));
    }
    given.erase("model");
  }
  Json parameters = Json::object();
  for (const auto& [name, keys] : members_of(own)) {
    const Json value = first_of(span.attributes, keys);
    parameters[name] = value.is_null() ? Json() : Json(javascript_text(value));
  }
  for (const auto& [name, value] : members_of(given)) {
    const bool stays = form == LangfuseForm::as_sent || value.is_number() || value.is_string();
    parameters[name] = stays ? value : Json(json_text(value));
  }
  return parameters;
}

Json cost_of(const Span& span) {
  const Json given = stored_value(observed(span, "costDetails"));
  return stored_cost(given.is_object() ? given : Json{{"total", observed(span, "totalCost")}});
}

/// The object in the attribute `prefix`, overlaid by the attributes below the prefixes.
Json metadata_in(const Json& attributes, std::string_view prefix) {
  Json metadata =
      stored_value(first_set(member(attributes, prefix), member(attributes, "langfuse.metadata")));
  metadata = metadata.is_object() ? std::move(metadata) : Json::object();
  const auto add_below = [&](std::string_view start) {
    const Json below = attributes_below(attributes, start);
    for (const auto& [key, value] : members_of(below)) {
      if (!lists(mapping("not_metadata"), std::string(start) + "." + key)) {
        metadata[key] = stored_value(value);
      }
    }
  };
  for (const Json& shared : mapping("metadata_prefixes")) {
    add_below(text_in(shared));
  }
  add_below(prefix);
  return metadata;
}

constexpr std::string_view trace_metadata = "langfuse.trace.metadata";
constexpr std::string_view observation_metadata = "langfuse.observation.metadata";

/// What the server notes about where a span came from.
Json provenance_of(const Span& span) {
  return {{"resourceAttributes", span.origin->resource},
          {"scope",
           {{"name", span.origin->scope},
            {"version", span.origin->scope_version},
            {"attributes", span.origin->scope_attributes}}}};
}

/// Of a span from another SDK, the server also keeps the attributes that no field has taken.
Json own_metadata_of(const Span& span) {
  Json metadata = metadata_in(span.attributes, observation_metadata);
  if (!span.origin->scope.starts_with("langfuse-sdk")) {
    Json::object_t others;
    for (const auto& [key, value] : members_of(span.attributes)) {
      if (!is_payload_key(key) && key != "langfuse.trace.input" && key != "langfuse.trace.output" &&
          !key.starts_with(trace_metadata) && !key.starts_with(observation_metadata) &&
          !key.starts_with("ai.telemetry.metadata")) {
        others.emplace_back(key, as_text(value));
      }
    }
    metadata["attributes"] = std::move(others);
  }
  metadata.update(provenance_of(span));
  return metadata;
}

Json observation_fields_of(const Span& span, LangfuseForm form) {
  Payloads payloads = payloads_of(span);
  Json metadata = metadata_in(span.origin->resource, trace_metadata);
  metadata.update(own_metadata_of(span));
  Json fields = {
      {"type", type_of(span)},
      {"name", name_of(span)},
      {"level", level_of(span)},
      {"statusMessage",
       first_set(observed(span, "statusMessage"),
                 span.status_description.empty() ? Json() : Json(span.status_description))},
      {"input", std::move(payloads.input)},
      {"output", std::move(payloads.output)},
      {"metadata", std::move(metadata)},
  };
  const std::string type = fields["type"];
  if (type == "span" || type == "event") {
    return fields;
  }
  fields["modelParameters"] = parameters_of(span, form);
  if (!lists(mapping("agent_operations"),
             text_in(member(span.attributes, "gen_ai.operation.name")))) {
    fields["model"] = as_text(observed(span, "model"));
    fields["usageDetails"] = usage_of(span);
    fields["costDetails"] = cost_of(span);
  }
  if (form == LangfuseForm::as_stored) {
    add_usage_total(fields);
  }
  if (type == "generation") {
    fields["promptName"] = observed(span, "promptName");
    fields["promptVersion"] = observed(span, "promptVersion");
  }
  return fields;
}

bool is_marked_as_root(const Span& span) {
  return stored_value(member(span.attributes, "langfuse.internal.as_root")) == true;
}

bool describes_trace(const Span& span) {
  return std::ranges::any_of(members_of(span.attributes), [](const auto& attribute) {
    const auto has_it = [&](const Json& keys) { return lists(keys, attribute.first); };
    return attribute.first.starts_with(trace_metadata) ||
           (std::ranges::any_of(mapping("trace"), has_it) &&
            !has_it(mapping("weak_trace_attributes")));
  });
}

Json setting_of(const Span& span, std::string_view name) {
  for (const Json& key : mapping("settings").at(name)) {
    const Json keys = Json::array({key});
    if (Json value =
            first_set(first_of(span.attributes, keys), first_of(span.origin->resource, keys));
        !value.is_null()) {
      return value;
    }
  }
  return nullptr;
}

/// Tags are a list, its JSON text, or a text with commas.
Json tags_in(const Json& given) {
  Json tags = Json::array();
  if (const Json list = stored_value(given); list.is_array()) {
    for (const Json& tag : list) {
      tags.push_back(javascript_text(tag));
    }
  } else if (given.is_string()) {
    for (const std::string_view tag : absl::StrSplit(text_in(given), ',')) {
      tags.push_back(absl::StripAsciiWhitespace(tag));
    }
  }
  return tags;
}

/// What a span says of its trace. `root` is its observation's fields if it is a root, or else null.
Json trace_fields_of(const Span& span, const Json& root) {
  const auto said = [&](std::string_view field) {
    return first_of(span.attributes, mapping("trace").at(field));
  };
  Json metadata = metadata_in(span.origin->resource, trace_metadata);
  metadata.update(metadata_in(span.attributes, trace_metadata));
  metadata.update(root.is_null() ? provenance_of(span) : own_metadata_of(span));
  return {
      {"name", first_set(said("name"), member(root, "name"))},
      {"userId", as_text(said("userId"))},
      {"sessionId", as_text(said("sessionId"))},
      {"input", first_set(stored_value(said("input")), member(root, "input"))},
      {"output", first_set(stored_value(said("output")), member(root, "output"))},
      {"metadata", std::move(metadata)},
      {"tags", tags_in(said("tags"))},
      {"release", setting_of(span, "release")},
      {"version",
       first_set(setting_of(span, "version"), member(span.origin->resource, "service.version"))},
  };
}

/// The server merges what spans say of a trace in the order of their starts, and the environment is
/// that of the first. A parent arrives after a child that starts with it.
void describe_traces(const std::vector<Span>& spans, std::span<const Observation> observations,
                     LangfuseRecords& records) {
  std::vector<std::size_t> order;
  std::ranges::copy(std::views::iota(std::size_t{0}, spans.size()) | std::views::reverse,
                    std::back_inserter(order));
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return spans[index].start; });
  const Json none;
  for (const std::size_t index : order) {
    const Span& span = spans[index];
    Json& fields = records.trace(span.trace_id.text()).fields;
    if (member(fields, "environment").is_null()) {
      merge_fields(fields,
                   {{"environment", environment_called(text_in(setting_of(span, "environment")))},
                    {"tags", Json::array()}});
    }
    const bool is_root = span.parent.empty() || is_marked_as_root(span);
    if (is_root || describes_trace(span)) {
      merge_fields(fields, trace_fields_of(span, is_root ? observations[index].fields : none));
    }
  }
}

}  // namespace
}  // namespace conform::langfuse

/// Langfuse copies a missing time from the other, and moves an end up to its start. Here the times
/// stay as they are, so that no duration is made up.
void conform::ingest_langfuse_spans(const std::vector<Span>& spans, LangfuseRecords& records,
                                    LangfuseForm form) {
  using namespace langfuse;
  std::unordered_set<std::string> exported;
  for (const Span& span : spans) {
    exported.insert(span.trace_id.text() + span.id.text());
  }
  for (const Span& span : spans) {
    // Given a trace id alone, the Python SDK invents a parent that it never exports.
    const bool invented_parent =
        is_marked_as_root(span) && !exported.contains(span.trace_id.text() + span.parent.text());
    records.add({.id = span.id.text(),
                 .parent = invented_parent ? "" : span.parent.text(),
                 .trace_id = span.trace_id.text(),
                 .start = stored_time(span.start),
                 .end = stored_time(span.end),
                 .fields = observation_fields_of(span, form)});
  }
  describe_traces(spans, std::span(records.observations).last(spans.size()), records);
}
