// Readers for typed-event collectors. A collector is `{events: [...]}`.

#include <algorithm>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

Json events_of_type(const Json& collector, const Json& type) {
  return items_with(member(collector, "events"), "type", type);
}

Json collectors(const Reading& reading) {
  Json all = Json::object();
  for (const Json& observer : member(reading.plan, "observers")) {
    all[text_member(observer, "name")]["events"] =
        items_with(member(reading.block, "deliveries"), "observer", member(observer, "name"));
  }
  return all;
}

/// The events of the written family if there are any, so that a mismatch is about one of those.
Json events_to_search(const Reading& reading) {
  const Json family =
      events_of_type(reading.observed, member(reading.written.peek_json(), "event_type"));
  Json candidates = Json::array();
  for (const Json& event : family.empty() ? member(reading.observed, "events") : family) {
    Json set_fields = Json::object();
    for (const auto& [field, value] : event.items()) {
      if (!value.is_null()) {
        set_fields[field] = value;
      }
    }
    candidates.push_back(
        {{"event_type", member(event, "type")}, {"fields", event}, {"set_fields", set_fields}});
  }
  return candidates;
}

Json event_types(const Reading& reading) {
  return values_of_field(member(reading.observed, "events"), "type");
}

Json event_types_as_written(const Reading& reading) {
  return values_of_field(events_of_type(reading.observed, reading.written.peek_json()), "type");
}

/// A count for the written entry, or for each of a list.
Json event_counts(const Reading& reading) {
  const auto count = [&reading](const fixture::Node& entry) {
    const Json type = member(entry.peek_json(), "event_type");
    return Json{{"event_type", type}, {"count", events_of_type(reading.observed, type).size()}};
  };
  if (!reading.written.is_list()) {
    return count(reading.written);
  }
  Json counts = Json::array();
  std::ranges::transform(reading.written.children, std::back_inserter(counts), count);
  return counts;
}

Json events_of_family(const Reading& reading) {
  return events_of_type(reading.observed, reading.sibling("event_type"));
}

Json event_field_values(const Reading& reading) {
  return values_of_field(member(reading.observed, "events"),
                         reading.sibling("field").get<std::string>());
}

Json filtered_events(const Reading& reading) {
  Json events = member(reading.observed, "events");
  const Json filter = reading.sibling("filter");
  for (const auto& [field, value] : filter.items()) {
    events = items_with(events, field == "event_type" ? "type" : field, value);
  }
  return events;
}

}  // namespace

AssertionFamily event_assertions() {
  return {.readers = {
              {"collectors", collectors},
              {"events_to_search", events_to_search},
              {"event_types", event_types},
              {"event_types_as_written", event_types_as_written},
              {"event_counts", event_counts},
              {"events_of_family", events_of_family},
              {"event_field_values", event_field_values},
              {"filtered_events", filtered_events},
          }};
}

}  // namespace conform::judge
