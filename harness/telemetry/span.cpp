#include "harness/telemetry/span.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/telemetry/named.hpp"

namespace conform {
namespace {

constexpr double nanoseconds_per_millisecond = 1e6;

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

void add_origin(Json& view, const std::shared_ptr<const Origin>& origin) {
  if (origin) {
    view["scope"] = origin->scope;
    view["scope_version"] = origin->scope_version;
    view["scope_attributes"] = origin->scope_attributes;
    view["resource"] = origin->resource;
  }
}

Json events_view(const Span& span, Timestamp epoch) {
  Json::array_t events;
  for (const SpanEvent& event : span.events) {
    events.push_back({{"name", event.name},
                      {"time", milliseconds_since(epoch, event.time)},
                      {"attributes", event.attributes}});
  }
  return events;
}

Json links_view(const Span& span, Timestamp /*epoch*/) {
  Json::array_t links;
  for (const SpanLink& link : span.links) {
    links.push_back({{"target_trace_id", text_or_null(link.trace_id)},
                     {"target_span_id", text_or_null(link.span_id)},
                     {"attributes", link.attributes}});
  }
  return links;
}

template <const auto& Names>
const Json& name_view(auto enumerator) {
  static const Json views = Names;
  return views[static_cast<std::size_t>(enumerator)];
}

/// A member of a span's view, which is made or else is at hand.
struct SpanMember {
  std::string_view name;
  Json (*make)(const Span&, Timestamp epoch) = nullptr;
  const Json& (*find)(const Span&) = nullptr;
};

constexpr auto span_members = std::to_array<SpanMember>({
    {"id", [](const Span& span, Timestamp) -> Json { return span.id.text(); }},
    {"parent", [](const Span& span, Timestamp) { return text_or_null(span.parent); }},
    {"trace_id", [](const Span& span, Timestamp) -> Json { return span.trace_id.text(); }},
    {"name", [](const Span& span, Timestamp) -> Json { return span.name; }},
    {"kind", nullptr,
     [](const Span& span) -> const Json& { return name_view<kind_names>(span.kind); }},
    {"status", nullptr,
     [](const Span& span) -> const Json& { return name_view<status_names>(span.status); }},
    {"status_description",
     [](const Span& span, Timestamp) { return text_or_null(span.status_description); }},
    {"attributes", nullptr, [](const Span& span) -> const Json& { return span.attributes; }},
    {"events", events_view},
    {"links", links_view},
    {"start",
     [](const Span& span, Timestamp epoch) -> Json {
       return milliseconds_since(epoch, span.start);
     }},
    {"end",
     [](const Span& span, Timestamp epoch) -> Json { return milliseconds_since(epoch, span.end); }},
    {"duration_ms",
     [](const Span& span, Timestamp) { return duration_view(span.start, span.end); }},
    {"remote_parent", [](const Span& span, Timestamp) -> Json { return span.remote_parent; }},
    {"dropped_attributes",
     [](const Span& span, Timestamp) -> Json { return span.dropped_attributes; }},
});

}  // namespace

std::string_view Origin::language() const {
  return text_in(member(resource, "telemetry.sdk.language"));
}

bool Origin::operator==(const Origin& other) const {
  return scope == other.scope && scope_version == other.scope_version &&
         has_coarse_times == other.has_coarse_times &&
         has_lower_case_names == other.has_lower_case_names &&
         scope_attributes == other.scope_attributes && resource == other.resource;
}

Json double_value(double number) {
  if (std::isfinite(number)) {
    return number;
  }
  const char* const infinity = number > 0 ? "Infinity" : "-Infinity";
  return {{"$double", std::isnan(number) ? "NaN" : infinity}};
}

bool answers_another_process(const Span& span) {
  return !span.parent.empty() && (span.kind == SpanKind::server || span.kind == SpanKind::consumer);
}

double milliseconds_since(Timestamp epoch, Timestamp time) {
  return static_cast<double>(static_cast<std::int64_t>(time - epoch)) / nanoseconds_per_millisecond;
}

Json duration_view(Timestamp start, Timestamp end) {
  return start != 0 && end >= start ? Json(milliseconds_since(start, end)) : Json();
}

const Json* span_member(const Span& span, std::string_view key, Timestamp epoch, Json& room) {
  const auto* const found = find_named(span_members, key);
  if (found == span_members.end()) {
    return nullptr;
  }
  return found->make != nullptr ? &(room = found->make(span, epoch)) : &found->find(span);
}

Json span_view(Span span, Timestamp epoch) {
  // Room for its origin, and for the members that a list and a tree add.
  Json::object_t members;
  members.reserve(span.origin ? 22 : 18);
  for (const auto& [name, make, find] : span_members) {
    if (name == "attributes") {
      members.emplace_back(name, std::exchange(span.attributes, {}));
    } else {
      members.emplace_back(name, make != nullptr ? make(span, epoch) : find(span));
    }
  }
  Json view = std::move(members);
  add_origin(view, span.origin);
  return view;
}

Json log_view(LogRecord record, Timestamp epoch) {
  constexpr std::uint64_t severities_per_level = 4;
  const std::uint64_t lowest = record.severity - ((record.severity - 1) % severities_per_level);
  Json view = Json::object();
  view["body"] = std::move(record.body);
  view["level"] = record.severity != 0 ? Json(severity_names.at(lowest)) : Json();
  view["severity"] = record.severity;
  view["severity_text"] = record.severity_text;
  view["event_name"] = text_or_null(record.event_name);
  view["attributes"] = std::move(record.attributes);
  view["trace_id"] = text_or_null(record.trace_id);
  view["span_id"] = text_or_null(record.span_id);
  view["time"] = milliseconds_since(epoch, record.time);
  add_origin(view, record.origin);
  return view;
}

}  // namespace conform
