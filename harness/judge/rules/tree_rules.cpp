#include <array>
#include <format>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

/// JavaScript's SDK and Langfuse cut times to whole milliseconds, on either span.
constexpr double start_tolerance_ms = 2;

/// Langfuse's attributes are booleans on a span, and text on an observation.
bool is_marked(const PlacedSpan& span, std::string_view key) {
  return span.attribute(key) == true || text_in(span.attribute(key)) == "true";
}

/// For a span that is to be the root of a given trace, Langfuse's Python SDK invents a parent. With
/// the JavaScript SDK the caller does, by custom with one well-known id.
std::optional<Breach> missing_parent(const PlacedSpan& span) {
  if (span.parent != nullptr || !span["parent"].is_string() || span["remote_parent"] == true ||
      is_marked(span, "langfuse.internal.as_root")) {
    return std::nullopt;
  }
  const bool tops_langfuse_trace = is_marked(span, "langfuse.internal.is_app_root");
  if (tops_langfuse_trace && text_in(span["parent"]) == "0123456789abcdef") {
    return std::nullopt;
  }
  return Breach{"a parent that was never exported",
                tops_langfuse_trace ? "; the Langfuse SDK's span filter may have left it out" : ""};
}

std::optional<Breach> missing_id(const PlacedSpan& span) {
  const auto is_blank = [](const Json& id) { return id.is_string() && text_in(id).empty(); };
  return breach_if(is_blank(span["id"]) || is_blank(span["trace_id"]), "an empty or all-zero id");
}

std::optional<Breach> ends_before_start(const PlacedSpan& span) {
  const Json& end = span["end"];
  return breach_if(end.is_number() && end < span["start"], "an end before its start");
}

/// A remote parent is timed by another clock.
std::optional<Breach> starts_before_parent(const PlacedSpan& span) {
  if (span.parent == nullptr) {
    return std::nullopt;
  }
  const Json& start = span["start"];
  const Json& parent_start = (*span.parent)["start"];
  if (!start.is_number() || !parent_start.is_number()) {
    return std::nullopt;
  }
  const double lead = parent_start.get<double>() - start.get<double>();
  if (lead <= start_tolerance_ms || span["remote_parent"] == true) {
    return std::nullopt;
  }
  return Breach{"a start before its parent's",
                std::format(", {:.1f} ms before {}", lead, text_in((*span.parent)["name"]))};
}

/// Langfuse keeps whole milliseconds, and a tool may well take less than one.
std::optional<Breach> no_width(const PlacedSpan& span) {
  const bool takes_time = span.is_model_call() || (span.role == Role::tool && !span.is_observation);
  return breach_if(takes_time && span["duration_ms"] == 0, "the same start and end");
}

std::optional<Breach> never_ended(const PlacedSpan& span) {
  return breach_if(span.is_observation && span["end"].is_null() && text_in(span["type"]) != "event",
                   "no end");
}

constexpr std::array structure_and_timing{
    Rule{"structure", "missing_parent", "an exported parent", missing_parent},
    Rule{"structure", "missing_id", "a span id and a trace id", missing_id},
    Rule{"structure", "duplicate_id", "an id of its own",
         [](const PlacedSpan& span) { return breach_if(span.repeats_id, "another span's id"); }},
    Rule{"structure", "cycle", "a path to a root",
         [](const PlacedSpan& span) { return breach_if(span.on_cycle, "itself as an ancestor"); }},
    Rule{"structure", "ends_before_start", "an end at or after its start", ends_before_start},
    Rule{"timing", "starts_before_parent", "a start no earlier than its parent's",
         starts_before_parent},
    Rule{"timing", "no_width", "a call that takes time", no_width},
    Rule{"timing", "never_ended", "an end", never_ended},
};

}  // namespace

std::span<const Rule> tree_rules() {
  return structure_and_timing;
}

}  // namespace conform::judge
