/// Where Langfuse looks for a span's input and output.

#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "harness/telemetry/langfuse/mapping.hpp"
#include "harness/telemetry/langfuse/records.hpp"

namespace conform::langfuse {
namespace {

/// The attributes of the span, or of its first event with that name.
const Json& attributes_in_event(const Span& span, const Json& name) {
  static const Json none;
  const auto event = std::ranges::find(span.events, text_in(name), &SpanEvent::name);
  if (name.is_null()) {
    return span.attributes;
  }
  return event != span.events.end() ? event->attributes : none;
}

Json first_payload(const Json& attributes, const Json& keys, const Json& blank) {
  for (const Json& key : keys) {
    if (Json value = first_of(attributes, Json::array({key})); !value.is_null() && value != blank) {
      return stored_value(std::move(value));
    }
  }
  return nullptr;
}

/// Makes lists and objects of keys such as `0.tool_calls.1.name`. Like Langfuse, it leaves out what
/// would take too many items.
Json nested_attributes(const Json& attributes, std::string_view prefix) {
  constexpr std::size_t most_steps = 32;
  std::size_t items_left = 10'001;
  Json whole = stored_value(member(attributes, prefix));
  const Json below = whole.is_null() ? attributes_below(attributes, prefix) : Json();
  for (const auto& [key, value] : members_of(below)) {
    Json* at = &whole;
    for (const std::string_view step : absl::StrSplit(key, absl::MaxSplits('.', most_steps))) {
      std::size_t index = 0;
      if (absl::SimpleAtoi(step, &index) && (at->is_null() || at->is_array())) {
        const std::size_t added = index >= at->size() ? index - at->size() : 0;
        at = added < items_left ? &(*at)[index] : nullptr;
        items_left -= at != nullptr ? added : 0;
      } else {
        at = at->is_null() || at->is_object() ? &(*at)[step] : nullptr;
      }
      if (at == nullptr) {
        break;
      }
    }
    if (at != nullptr) {
      *at = value;
    }
  }
  return whole;
}

Payloads in_message_events(const Span& span) {
  Payloads found;
  for (const SpanEvent& event : span.events) {
    const std::string_view role =
        absl::StripSuffix(absl::StripPrefix(event.name, "gen_ai."), ".message");
    if (event.name == "gen_ai.choice") {
      found.output.push_back(event.attributes);
    } else if (role != event.name &&
               (role == "system" || role == "user" || role == "assistant" || role == "tool")) {
      found.input.emplace_back(Json{{"role", role}}).update(event.attributes);
    }
  }
  found.output = found.output.size() == 1 ? Json(found.output.front()) : found.output;
  return found;
}

Payloads in_event_list(const Json& events) {
  Payloads found;
  for (const Json& event : events.is_array() ? events : Json()) {
    if (member(event, "event.name") != "gen_ai.choice") {
      found.input.push_back(event);
    } else if (found.output.is_null()) {
      found.output = event;
    }
  }
  return found;
}

void put_instructions_first(const Json& instructions, Json& messages) {
  const auto is_system = [](const Json& message) { return member(message, "role") == "system"; };
  if (instructions.is_null() || !messages.is_array() || std::ranges::any_of(messages, is_system)) {
    return;
  }
  std::vector<std::string> lines;
  for (const Json& part : instructions.is_array() ? instructions : Json::array({instructions})) {
    lines.emplace_back(text_in(as_text(part.contains("content") ? part["content"] : part)));
  }
  messages.insert(messages.begin(),
                  Json{{"role", "system"}, {"content", absl::StrJoin(lines, "\n")}});
}

Payloads payloads_by_row(const Json& row, const Span& span) {
  const std::string_view form = text_in(member(row, "form"));
  if (form == "message_events") {
    return in_message_events(span);
  }
  if (form == "numbered") {
    return {nested_attributes(span.attributes, text_in(row.at("input").front())),
            nested_attributes(span.attributes, text_in(row.at("output").front()))};
  }
  const Json& source = attributes_in_event(span, member(row, "event"));
  const Json& output_source =
      row.contains("output_event") ? attributes_in_event(span, row["output_event"]) : source;
  Payloads found{first_payload(source, member(row, "input"), member(row, "blank")),
                 first_payload(output_source, member(row, "output"), member(row, "blank"))};
  put_instructions_first(first_payload(source, member(row, "instructions"), Json()), found.input);
  return form == "event_list" ? in_event_list(found.input) : found;
}

}  // namespace

Payloads payloads_of(const Span& span) {
  for (const Json& row : mapping("payloads")) {
    const std::string_view scope = text_in(member(row, "scope"));
    Payloads found =
        scope.empty() || scope == span.origin->scope ? payloads_by_row(row, span) : Payloads();
    // The Vercel AI SDK has a reply's text and its tool calls apart.
    if (scope == "ai" && scope == span.origin->scope &&
        span.attributes.contains("ai.response.text") &&
        span.attributes.contains("ai.response.toolCalls")) {
      found.output = {{"role", "assistant"},
                      {"content", span.attributes["ai.response.text"]},
                      {"tool_calls", span.attributes["ai.response.toolCalls"]}};
    }
    if (!found.input.is_null() || !found.output.is_null()) {
      return found;
    }
  }
  return {};
}

bool is_payload_key(std::string_view key) {
  return std::ranges::any_of(mapping("payloads"), [&](const Json& row) {
    const auto is_it = [&](const Json& known) {
      return text_in(member(row, "form")) == "numbered" ? key.starts_with(text_in(known))
                                                        : key == text_in(known);
    };
    return std::ranges::any_of(member(row, "input"), is_it) ||
           std::ranges::any_of(member(row, "output"), is_it) ||
           std::ranges::any_of(member(row, "instructions"), is_it);
  });
}

}  // namespace conform::langfuse
