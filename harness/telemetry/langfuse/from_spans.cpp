/// How the Langfuse server (version 4.16) turns OTLP spans into traces and observations.

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <unordered_set>

#include <absl/strings/ascii.h>

#include "harness/telemetry/langfuse/langfuse.hpp"

namespace conform {
namespace {

using AttributeKeys = std::initializer_list<std::string_view>;
using NameTable = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The value of the first of `keys` that the span has, or null.
Json first_attribute(const Span& span, AttributeKeys keys) {
  for (const std::string_view key : keys) {
    if (const Json& value = member(span.attributes, key); !value.is_null()) {
      return value;
    }
  }
  return nullptr;
}

/// What `table` makes of an attribute's text, in any case; null if it does not list it.
Json translated(const Span& span, std::string_view key, NameTable table) {
  const Json& value = member(span.attributes, key);
  const std::string text = value.is_string() ? absl::AsciiStrToLower(value.get<std::string>()) : "";
  const auto* const row = std::ranges::find(table, text, &NameTable::value_type::first);
  return row == table.end() ? Json() : Json(row->second);
}

Json first_set(std::initializer_list<Json> candidates) {
  const auto* const found = std::ranges::find_if_not(candidates, &Json::is_null);
  return found == candidates.end() ? Json() : *found;
}

Json model_of(const Span& span) {
  return first_attribute(span,
                         {"langfuse.observation.model.name", "gen_ai.response.model", "ai.model.id",
                          "gen_ai.request.model", "llm.response.model", "llm.model_name", "model"});
}

Json observation_type_of(const Span& span) {
  const bool names_tool =
      !first_attribute(span, {"gen_ai.tool.name", "gen_ai.tool.call.id"}).is_null();
  return first_set({
      translated(span, "langfuse.observation.type",
                 {{"span", "SPAN"},
                  {"generation", "GENERATION"},
                  {"event", "EVENT"},
                  {"embedding", "EMBEDDING"},
                  {"agent", "AGENT"},
                  {"tool", "TOOL"},
                  {"chain", "CHAIN"},
                  {"retriever", "RETRIEVER"},
                  {"guardrail", "GUARDRAIL"},
                  {"evaluator", "EVALUATOR"}}),
      translated(span, "openinference.span.kind",
                 {{"llm", "GENERATION"},
                  {"embedding", "EMBEDDING"},
                  {"agent", "AGENT"},
                  {"tool", "TOOL"},
                  {"chain", "CHAIN"},
                  {"retriever", "RETRIEVER"},
                  {"guardrail", "GUARDRAIL"},
                  {"evaluator", "EVALUATOR"}}),
      translated(span, "gen_ai.operation.name",
                 {{"chat", "GENERATION"},
                  {"text_completion", "GENERATION"},
                  {"generate_content", "GENERATION"},
                  {"embeddings", "EMBEDDING"},
                  {"invoke_agent", "AGENT"},
                  {"create_agent", "AGENT"},
                  {"execute_tool", "TOOL"}}),
      names_tool ? Json("TOOL") : Json(),
      model_of(span).is_null() ? "SPAN" : "GENERATION",
  });
}

Json observation_level_of(const Span& span) {
  return first_set({
      translated(span, "langfuse.observation.level",
                 {{"debug", "DEBUG"},
                  {"default", "DEFAULT"},
                  {"info", "DEFAULT"},
                  {"warning", "WARNING"},
                  {"warn", "WARNING"},
                  {"error", "ERROR"}}),
      span.status == SpanStatus::error ? "ERROR" : "DEFAULT",
  });
}

/// The usage that the SDK gave, else the conventions' counts as disjoint buckets.
Json usage_details_of(const Span& span) {
  if (Json given = stored_value(first_attribute(span, {"langfuse.observation.usage_details"}));
      given.is_object()) {
    return given;
  }
  struct Bucket {
    const char* name;
    /// The bucket whose reported count includes this one's.
    const char* part_of;
    AttributeKeys keys;
  };
  const std::initializer_list<Bucket> buckets = {
      {"input",
       nullptr,
       {"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"}},
      {"output",
       nullptr,
       {"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens",
        "llm.token_count.completion"}},
      {"total", nullptr, {"gen_ai.usage.total_tokens", "llm.token_count.total"}},
      {"input_cached_tokens",
       "input",
       {"gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"}},
      {"input_cache_creation",
       "input",
       {"gen_ai.usage.cache_creation.input_tokens", "llm.token_count.prompt_details.cache_write"}},
      {"output_reasoning_tokens",
       "output",
       {"gen_ai.usage.reasoning.output_tokens", "llm.token_count.completion_details.reasoning"}},
  };
  Json usage = Json::object();
  for (const Bucket& bucket : buckets) {
    const Json count = stored_value(first_attribute(span, bucket.keys));
    if (!count.is_number_integer()) {
      continue;
    }
    usage[bucket.name] = count;
    if (bucket.part_of != nullptr && usage.contains(bucket.part_of)) {
      const auto whole = usage[bucket.part_of].get<std::int64_t>();
      const auto part = std::max<std::int64_t>(count.get<std::int64_t>(), 0);
      usage[bucket.part_of] = whole > part ? whole - part : 0;
    }
  }
  return usage;
}

/// The members of the attributes named `<prefix>.<key>`.
Json prefixed_attributes(const Span& span, const std::string& prefix) {
  Json members = Json::object();
  for (const auto& [key, value] : span.attributes.items()) {
    if (key.starts_with(prefix) && key.size() > prefix.size() && key[prefix.size()] == '.') {
      members[key.substr(prefix.size() + 1)] = stored_value(value);
    }
  }
  return members;
}

/// The object in a bare `metadata` attribute, overlaid by the prefixed ones. `subject` is `trace`
/// or `observation`.
Json metadata_of(const Span& span, const std::string& subject) {
  Json metadata = Json::object();
  for (const std::string& prefix :
       {std::string("langfuse.metadata"), "langfuse." + subject + ".metadata"}) {
    if (const Json whole = stored_value(member(span.attributes, prefix)); whole.is_object()) {
      metadata.update(whole);
    }
    metadata.update(prefixed_attributes(span, prefix));
  }
  return metadata;
}

/// Adds what the server notes about where a span came from.
void add_provenance(const Span& span, Json& metadata) {
  if (span.origin->scope != "langfuse-sdk") {
    metadata["attributes"] = span.attributes;
  }
  metadata["resourceAttributes"] = span.origin->resource;
  metadata["scope"] = {{"name", span.origin->scope},
                       {"version", span.origin->scope_version},
                       {"attributes", span.origin->scope_attributes}};
}

Json observation_fields_of(const Span& span) {
  Json fields = {
      {"type", observation_type_of(span)},
      {"name", first_set({first_attribute(span, {"gen_ai.tool.name", "logfire.msg"}), span.name})},
      {"level", observation_level_of(span)},
      {"statusMessage",
       first_set({first_attribute(span, {"langfuse.observation.status_message"}),
                  span.status_description.empty() ? Json() : Json(span.status_description)})},
      {"input",
       stored_value(first_attribute(span, {"langfuse.observation.input", "gen_ai.input.messages",
                                           "gen_ai.tool.call.arguments", "input.value"}))},
      {"output",
       stored_value(first_attribute(span, {"langfuse.observation.output", "gen_ai.output.messages",
                                           "gen_ai.tool.call.result", "output.value"}))},
      {"metadata", metadata_of(span, "observation")},
  };
  add_provenance(span, fields["metadata"]);
  if (member(span.attributes, "gen_ai.operation.name") != "invoke_agent") {
    Json requested = prefixed_attributes(span, "gen_ai.request");
    requested.erase("model");
    fields["model"] = model_of(span);
    fields["modelParameters"] =
        first_set({stored_value(first_attribute(span, {"langfuse.observation.model.parameters"})),
                   requested});
    fields["usageDetails"] = usage_details_of(span);
  }
  if (fields["type"] == "GENERATION") {
    fields["promptName"] = first_attribute(span, {"langfuse.observation.prompt.name"});
    fields["promptVersion"] = first_attribute(span, {"langfuse.observation.prompt.version"});
  }
  return fields;
}

bool is_marked_as_root(const Span& span) {
  return stored_value(member(span.attributes, "langfuse.internal.as_root")) == true;
}

/// Sets those of `values` that are not null; metadata is merged.
void update_trace(Trace& trace, const Json& values) {
  for (const auto& [key, value] : values.items()) {
    if (key == "metadata" && member(trace.fields, key).is_object()) {
      trace.fields[key].update(value);
    } else if (!value.is_null()) {
      trace.fields[key] = value;
    }
  }
}

Json trace_fields_of(const Span& span) {
  const auto setting = [&](std::string_view key) {
    return first_set({member(span.attributes, key), member(span.origin->resource, key)});
  };
  return {
      {"name", first_attribute(span, {"langfuse.trace.name"})},
      {"userId", first_attribute(span, {"langfuse.user.id", "user.id"})},
      {"sessionId",
       first_attribute(span, {"langfuse.session.id", "session.id", "gen_ai.conversation.id"})},
      {"input", stored_value(first_attribute(span, {"langfuse.trace.input"}))},
      {"output", stored_value(first_attribute(span, {"langfuse.trace.output"}))},
      {"metadata", metadata_of(span, "trace")},
      {"tags", stored_value(first_attribute(span, {"langfuse.trace.tags"}))},
      {"release", setting("langfuse.release")},
      {"version", setting("langfuse.version")},
      {"environment", setting("langfuse.environment")},
  };
}

/// Langfuse keeps whole milliseconds. It copies a missing time from the other, but that is no
/// duration to judge.
Timestamp stored_time(Timestamp time) {
  constexpr Timestamp millisecond = 1'000'000;
  return time / millisecond * millisecond;
}

}  // namespace

void ingest_langfuse_spans(const std::vector<Span>& spans, LangfuseRecords& records) {
  std::unordered_set<std::string> exported;
  for (const Span& span : spans) {
    exported.insert(span.trace_id + span.id);
  }
  for (const Span& span : spans) {
    // Given a trace id alone, the Python SDK invents a parent that it never exports.
    const bool invented_parent =
        is_marked_as_root(span) && !exported.contains(span.trace_id + span.parent);
    Json fields = observation_fields_of(span);
    if (span.parent.empty() || is_marked_as_root(span)) {
      update_trace(records.trace(span.trace_id), {{"name", fields["name"]},
                                                  {"input", fields["input"]},
                                                  {"output", fields["output"]},
                                                  {"metadata", fields["metadata"]}});
    }
    records.add({.id = span.id,
                 .parent = invented_parent ? "" : span.parent,
                 .trace_id = span.trace_id,
                 .start = stored_time(span.start),
                 .end = stored_time(span.end),
                 .fields = std::move(fields)});
  }
  // What any span says about its trace outranks what a root only implies.
  for (const Span& span : spans) {
    update_trace(records.trace(span.trace_id), trace_fields_of(span));
  }
}

}  // namespace conform
