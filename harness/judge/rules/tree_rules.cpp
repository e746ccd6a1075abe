#include <array>
#include <format>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

/// JavaScript's SDK and Langfuse cut times to whole milliseconds, on either span.
constexpr double start_tolerance_ms = 2;

/// Langfuse's attributes are booleans on a span, and text on an observation.
bool is_marked(const TreeNode& span, std::string_view key) {
  return span.attribute(key) == true || text_in(span.attribute(key)) == "true";
}

/// For a span that is to be the root of a given trace, Langfuse's Python SDK invents a parent. With
/// the JavaScript SDK the caller does, by custom with one well-known id.
std::optional<Breach> missing_parent(const TreeNode& span) {
  if (span.parent != nullptr || span.parent_id.empty() || span.has_remote_parent() ||
      is_marked(span, "langfuse.internal.as_root")) {
    return std::nullopt;
  }
  const bool tops_langfuse_trace = is_marked(span, "langfuse.internal.is_app_root");
  if (tops_langfuse_trace && span.parent_id == customary_invented_parent) {
    return std::nullopt;
  }
  return Breach{"a parent that was never exported",
                tops_langfuse_trace ? "; the Langfuse SDK's span filter may have left it out" : ""};
}

std::optional<Breach> missing_id(const TreeNode& span) {
  return breach_if(span.id.empty() || span.trace_id.empty(), "an empty or all-zero id");
}

std::optional<Breach> missing_time(const TreeNode& span) {
  return breach_if(span.span != nullptr && span.start == 0,
                   span.end == 0 ? "no start and no end" : "no start");
}

/// An observation may be exported before it ends, which is for `never_ended` to judge.
std::optional<Breach> ends_before_start(const TreeNode& span) {
  return breach_if(span.end < span.start && (span.end != 0 || span.span != nullptr),
                   "an end before its start");
}

/// A remote parent is timed by another clock.
std::optional<Breach> starts_before_parent(const TreeNode& span) {
  if (span.parent == nullptr || span.start == 0 || span.has_remote_parent()) {
    return std::nullopt;
  }
  const double lead = milliseconds_since(span.start, span.parent->start);
  if (lead <= start_tolerance_ms) {
    return std::nullopt;
  }
  return Breach{"a start before its parent's",
                std::format(", {:.1f} ms before {}", lead, span.parent->name)};
}

/// Some formats keep whole milliseconds, and a tool may well take less than one.
std::optional<Breach> no_width(const TreeNode& span) {
  const bool has_fine_times = span.span != nullptr && !span.span->origin->has_coarse_times;
  const bool takes_time =
      span.meaning.is_model_call() || (span.meaning.role == Role::tool && has_fine_times);
  return breach_if(takes_time && span.start != 0 && span.start == span.end,
                   "the same start and end");
}

/// It is not in `structure`, which `run` applies, since an adapter may report observations untimed.
std::optional<Breach> never_started(const TreeNode& span) {
  return breach_if(span.observation != nullptr && span.start == 0, "no start");
}

std::optional<Breach> never_ended(const TreeNode& span) {
  return breach_if(
      span.observation != nullptr && span.end == 0 && text_in(span.field("type")) != "event",
      "no end");
}

constexpr std::array structure_and_timing{
    Rule{"structure", "missing_parent", "an exported parent",
         "A parent that was filtered out or never ended.", missing_parent},
    Rule{"structure", "missing_id", "a span id and a trace id",
         "An empty or all-zero span id or trace id.", missing_id},
    Rule{"structure", "duplicate_id", "an id of its own", "The id of another span of its trace.",
         [](const TreeNode& span) { return breach_if(span.repeats_id, "another span's id"); }},
    Rule{"structure", "cycle", "a path to a root", "A span that is its own ancestor.",
         [](const TreeNode& span) { return breach_if(span.on_cycle, "itself as an ancestor"); }},
    Rule{"structure", "missing_time", "a start and an end", "A span without a start time.",
         missing_time},
    Rule{"structure", "ends_before_start", "an end at or after its start",
         "An end before the start, or a start and no end.", ends_before_start},
    Rule{"timing", "starts_before_parent", "a start no earlier than its parent's",
         "A start more than 2 ms before the parent's.", starts_before_parent},
    Rule{"timing", "no_width", "a call that takes time",
         "A model or tool call with the same start and end.", no_width},
    Rule{"timing", "never_started", "a start", "An observation without a start.", never_started},
    Rule{"timing", "never_ended", "an end", "An observation without an end.", never_ended},
};

}  // namespace

std::span<const Rule> tree_rules() {
  return structure_and_timing;
}

}  // namespace conform::judge
