#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "harness/telemetry/trace_tree.hpp"

namespace conform {

/// An attribute as reports show it. `text` is its value as JSON, or says why that is left out.
struct ShownAttribute {
  std::string key;
  std::string text;
};

struct ShownEvent {
  std::string name;
  double time_ms = 0;
  std::vector<ShownAttribute> attributes;
};

/// A span or Langfuse observation as a report draws it.
struct Bar {
  int depth = 0;
  std::string name;
  /// A span's status, or an observation's type.
  std::string detail;
  double start_ms = 0;
  double end_ms = 0;
  bool failed = false;
  bool unended = false;
  /// The trace's id, on the first bar of each trace.
  std::string trace;
  /// Its tool, model and tokens, and whether its parent is missing.
  std::string summary;
  std::vector<ShownAttribute> attributes;
  std::vector<ShownEvent> events;
};

struct Timeline {
  /// Trace by trace, depth first, siblings in order of start.
  std::vector<Bar> bars;
  /// How many more there were than a report has room for.
  std::size_t left_out = 0;
};

/// How much of a tree a timeline keeps.
struct TimelineScope {
  /// More than anybody reads, and few enough to keep for every case.
  std::size_t most_bars = 500;
  /// Keep prompts, replies and the like. A value that is known for a key is never kept.
  bool payloads = false;
  /// Keep attributes and events at all.
  bool attributes = true;
};

/// Times count from `epoch`.
Timeline timeline_of(const TraceTree& tree, Timestamp epoch, const TimelineScope& scope = {});

void rewrite_texts(Timeline& timeline, const std::function<std::string(std::string)>& rewrite);

}  // namespace conform
