#include "harness/telemetry/span.hpp"

#include <algorithm>
#include <cmath>

namespace conform {
namespace {

constexpr double nanoseconds_per_millisecond = 1e6;

Json text_or_null(std::string text) {
  return text.empty() ? Json() : Json(std::move(text));
}

Timestamp timestamp_of(const Json& milliseconds, Timestamp epoch) {
  const auto offset = std::llround(milliseconds.get<double>() * nanoseconds_per_millisecond);
  return epoch + static_cast<Timestamp>(offset);
}

template <typename Enum, std::size_t Count>
Enum enumerator_of(const Json& name, const std::array<std::string_view, Count>& names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  return Enum(found == names.end() ? 0 : found - names.begin());
}

void add_origin(Json& view, const std::shared_ptr<const Origin>& origin) {
  if (origin) {
    view["scope"] = origin->scope;
    view["scope_version"] = origin->scope_version;
    view["scope_attributes"] = origin->scope_attributes;
    view["resource"] = origin->resource;
  }
}

std::shared_ptr<const Origin> origin_of(const Json& view) {
  return std::make_shared<const Origin>(Origin{.resource = view.at("resource"),
                                               .scope = view.at("scope"),
                                               .scope_version = view.at("scope_version"),
                                               .scope_attributes = view.at("scope_attributes")});
}

}  // namespace

double milliseconds_since(Timestamp epoch, Timestamp time) {
  return static_cast<double>(static_cast<std::int64_t>(time - epoch)) / nanoseconds_per_millisecond;
}

Json span_view(Span span, Timestamp epoch) {
  Json::array_t events;
  for (SpanEvent& event : span.events) {
    events.push_back({{"name", std::move(event.name)},
                      {"time", milliseconds_since(epoch, event.time)},
                      {"attributes", std::move(event.attributes)}});
  }
  Json::array_t links;
  for (SpanLink& link : span.links) {
    links.push_back({{"target_trace_id", text_or_null(std::move(link.trace_id))},
                     {"target_span_id", text_or_null(std::move(link.span_id))},
                     {"attributes", std::move(link.attributes)}});
  }
  // Room for its origin, and for the one member that a list or a tree adds.
  Json::object_t members;
  members.reserve(span.origin ? 20 : 16);
  members.emplace_back("id", std::move(span.id));
  members.emplace_back("parent", text_or_null(std::move(span.parent)));
  members.emplace_back("trace_id", std::move(span.trace_id));
  members.emplace_back("name", std::move(span.name));
  members.emplace_back("kind", kind_names.at(static_cast<std::size_t>(span.kind)));
  members.emplace_back("status", status_names.at(static_cast<std::size_t>(span.status)));
  members.emplace_back("status_description", text_or_null(std::move(span.status_description)));
  members.emplace_back("attributes", std::move(span.attributes));
  members.emplace_back("events", std::move(events));
  members.emplace_back("links", std::move(links));
  members.emplace_back("start", milliseconds_since(epoch, span.start));
  members.emplace_back("end", milliseconds_since(epoch, span.end));
  members.emplace_back("duration_ms", milliseconds_since(span.start, span.end));
  members.emplace_back("remote_parent", span.remote_parent);
  members.emplace_back("dropped_attributes", span.dropped_attributes);
  Json view = std::move(members);
  add_origin(view, span.origin);
  return view;
}

Span span_from_view(const Json& view, Timestamp epoch) {
  Span span{.id = view.at("id"),
            .parent = text_member(view, "parent"),
            .trace_id = view.at("trace_id"),
            .name = view.at("name"),
            .kind = enumerator_of<SpanKind>(view.at("kind"), kind_names),
            .status = enumerator_of<SpanStatus>(view.at("status"), status_names),
            .remote_parent = view.at("remote_parent"),
            .status_description = text_member(view, "status_description"),
            .attributes = view.at("attributes"),
            .start = timestamp_of(view.at("start"), epoch),
            .end = timestamp_of(view.at("end"), epoch),
            .dropped_attributes = view.at("dropped_attributes"),
            .origin = origin_of(view)};
  for (const Json& event : view.at("events")) {
    span.events.push_back({.name = event.at("name"),
                           .time = timestamp_of(event.at("time"), epoch),
                           .attributes = event.at("attributes")});
  }
  for (const Json& link : view.at("links")) {
    span.links.push_back({.trace_id = text_member(link, "target_trace_id"),
                          .span_id = text_member(link, "target_span_id"),
                          .attributes = link.at("attributes")});
  }
  return span;
}

Json log_view(const LogRecord& record, Timestamp epoch) {
  const std::uint64_t range = (record.severity - 1) / severities_per_level;
  Json view = Json::object();
  view["body"] = record.body;
  view["level"] = range < level_names.size() ? Json(level_names.at(range)) : Json();
  view["severity"] = record.severity;
  view["severity_text"] = record.severity_text;
  view["event_name"] = text_or_null(record.event_name);
  view["attributes"] = record.attributes;
  view["trace_id"] = text_or_null(record.trace_id);
  view["span_id"] = text_or_null(record.span_id);
  view["time"] = milliseconds_since(epoch, record.time);
  add_origin(view, record.origin);
  return view;
}

LogRecord log_from_view(const Json& view, Timestamp epoch) {
  return {.body = view.at("body"),
          .severity = view.at("severity"),
          .severity_text = view.at("severity_text"),
          .event_name = text_member(view, "event_name"),
          .attributes = view.at("attributes"),
          .trace_id = text_member(view, "trace_id"),
          .span_id = text_member(view, "span_id"),
          .time = timestamp_of(view.at("time"), epoch),
          .origin = origin_of(view)};
}

}  // namespace conform
