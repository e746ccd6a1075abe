#include "harness/telemetry/span.hpp"

#include <cmath>

namespace conform {
namespace {

constexpr double nanoseconds_per_millisecond = 1e6;

Json text_or_null(std::string text) {
  return text.empty() ? Json() : Json(std::move(text));
}

void add_origin(Json& view, const std::shared_ptr<const Origin>& origin) {
  if (origin) {
    view["scope"] = origin->scope;
    view["scope_version"] = origin->scope_version;
    view["scope_attributes"] = origin->scope_attributes;
    view["resource"] = origin->resource;
  }
}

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

std::optional<std::string> lower_case_hex(std::string_view written) {
  std::string digits(written);
  unsigned char is_hex = 1;
  for (char& digit : digits) {
    // Without branches or tables, so that the compiler can take many digits at once.
    const auto lower = static_cast<unsigned char>(static_cast<unsigned char>(digit) | 0x20U);
    const bool is_decimal = static_cast<unsigned char>(digit - '0') < 10;
    const bool is_letter = static_cast<unsigned char>(lower - 'a') < 6;
    is_hex &= static_cast<unsigned char>(is_decimal || is_letter);
    digit = static_cast<char>(lower);
  }
  return is_hex != 0 ? std::optional(std::move(digits)) : std::nullopt;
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

std::string_view text_in(const Json& value) {
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr ? std::string_view(*text) : std::string_view();
}

const Json::object_t& members_of(const Json& value) {
  static const Json::object_t none;
  const auto* members = value.get_ptr<const Json::object_t*>();
  return members != nullptr ? *members : none;
}

double milliseconds_since(Timestamp epoch, Timestamp time) {
  return static_cast<double>(static_cast<std::int64_t>(time - epoch)) / nanoseconds_per_millisecond;
}

Json duration_view(Timestamp start, Timestamp end) {
  return start != 0 && end >= start ? Json(milliseconds_since(start, end)) : Json();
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
  // Room for its origin, and for the members that a list and a tree add.
  Json::object_t members;
  members.reserve(span.origin ? 22 : 18);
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
  members.emplace_back("duration_ms", duration_view(span.start, span.end));
  members.emplace_back("remote_parent", span.remote_parent);
  members.emplace_back("dropped_attributes", span.dropped_attributes);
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
