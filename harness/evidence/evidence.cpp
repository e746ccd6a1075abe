#include "harness/evidence/evidence.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "harness/telemetry/langfuse/langfuse.hpp"

namespace conform {
namespace {

bool is_silent(const Traffic& traffic) {
  return traffic.spans.empty() && traffic.global_spans.empty() && traffic.logs.empty() &&
         traffic.requests.empty() && traffic.langfuse_spans.empty() &&
         traffic.langfuse_events.empty();
}

/// Traffic can be given to the right actions only if the adapter marked each boundary.
void check_boundaries(const Capture& capture, std::size_t results, Evidence& evidence) {
  const auto& marked = capture.actions;
  const bool marks_the_end = marked.size() == results + 1 && is_silent(marked.back());
  if (marked.size() != results && !marks_the_end && !std::ranges::all_of(marked, is_silent)) {
    evidence.errors.push_back(
        std::format("the adapter gave {} results but sent POST /next-action {} times; send it once "
                    "between each two actions",
                    results, marked.size() - 1));
  }
}

void check_arrival(const Json& reply, std::string_view provider, SpanList spans,
                   Evidence& evidence) {
  std::size_t arrived = 0;
  for (const ActionEvidence& action : evidence.actions) {
    arrived += (action.traffic.*spans).size();
  }
  const Json& counted = member(member(reply, "spans_ended"), provider);
  if (counted.is_null() ? arrived != 0 : counted != arrived) {
    evidence.errors.push_back(
        std::format("{} spans arrived from the {} tracer provider, but the adapter's `spans_ended` "
                    "is {}; count "
                    "every span that ends, and shut the exporter down before replying",
                    arrived, provider, counted.is_null() ? "missing" : json_text(counted)));
  }
}

/// Does what a Langfuse server would with all that the action sent it.
void add_action(Json result, Traffic traffic, Evidence& evidence) {
  const LangfuseForm form = evidence.has_adapter ? LangfuseForm::as_sent : LangfuseForm::as_stored;
  try {
    read_langfuse_result(member(result, "langfuse"), traffic.langfuse);
    ingest_langfuse_spans(traffic.langfuse_spans, traffic.langfuse, form);
    ingest_langfuse_events(traffic.langfuse_events, traffic.langfuse, form);
  } catch (const DecodeError& error) {
    evidence.errors.push_back(std::format("the Langfuse data cannot be read: {}", error.what()));
  }
  // One fault tends to repeat with every event, and the first few say it all.
  constexpr std::size_t most_rejections = 10;
  std::vector<std::string>& rejections = traffic.langfuse.rejections;
  rejections.resize(std::min(rejections.size(), most_rejections));
  evidence.errors.insert(evidence.errors.end(), rejections.begin(), rejections.end());
  for (Observation& observation : traffic.langfuse.observations) {
    if (observation.source.empty() && traffic.event_sources.contains(observation.id)) {
      observation.source = traffic.event_sources[observation.id];
    }
  }
  if (traffic.langfuse.is_exported) {
    evidence.doubtful_roots += settle_langfuse_exports(traffic.langfuse);
  }
  evidence.actions.push_back({std::move(result), std::move(traffic)});
}

Timestamp epoch_of(const Evidence& evidence) {
  std::array<Timestamp, 3> firsts{};
  const auto note = [](Timestamp& first, const auto& records, auto time) {
    for (const auto& record : records) {
      first = first == 0 || (record.*time != 0 && record.*time < first) ? record.*time : first;
    }
  };
  for (const auto& [result, traffic] : evidence.actions) {
    for (const SpanList list : span_lists) {
      note(firsts[0], traffic.*list, &Span::start);
    }
    note(firsts[1], traffic.langfuse.observations, &Observation::start);
    note(firsts[2], traffic.logs, &LogRecord::time);
  }
  const Timestamp first_start = firsts[0] != 0 ? firsts[0] : firsts[1];
  return first_start != 0 ? first_start : firsts[2];
}

template <typename Record>
TraceTree tree_of(const std::vector<std::span<const Record>>& lists) {
  std::size_t count = 0;
  for (const std::span<const Record> records : lists) {
    count += records.size();
  }
  // The meanings never move, and the room that they leave takes no memory.
  std::vector<TreeNode> nodes;
  std::vector<Meaning> meanings;
  nodes.reserve(count);
  meanings.reserve(count);
  for (const std::span<const Record> records : lists) {
    for (const Record& record : records) {
      const Meaning meaning = meaning_of(record);
      nodes.emplace_back(record,
                         meaning == no_meaning ? no_meaning : meanings.emplace_back(meaning));
    }
  }
  return TraceTree(std::move(nodes), std::move(meanings));
}

}  // namespace

Evidence assemble_evidence(const Json& reply, Capture capture) {
  Evidence evidence{.errors = std::move(capture.errors), .has_adapter = true};
  const Json& results = member(reply, "results");
  if (!results.is_array() || !std::ranges::all_of(results, &Json::is_object)) {
    evidence.errors.emplace_back("the adapter's `results` is not a list of objects");
    return evidence;
  }
  check_boundaries(capture, results.size(), evidence);
  capture.actions.resize(results.size());
  for (const Json& result : results) {
    add_action(result, std::move(capture.actions[evidence.actions.size()]), evidence);
  }
  if (evidence.errors.empty()) {
    check_arrival(reply, "private", &Traffic::spans, evidence);
    check_arrival(reply, "global", &Traffic::global_spans, evidence);
  }
  evidence.epoch = epoch_of(evidence);
  return evidence;
}

Evidence evidence_of(Traffic traffic) {
  Evidence evidence;
  add_action(Json::object(), std::move(traffic), evidence);
  evidence.epoch = epoch_of(evidence);
  return evidence;
}

TraceTree span_tree(std::span<const ActionEvidence> actions,
                    std::initializer_list<SpanList> lists) {
  std::vector<std::span<const Span>> spans;
  for (const ActionEvidence& action : actions) {
    for (const SpanList list : lists) {
      spans.emplace_back(action.traffic.*list);
    }
  }
  return tree_of(spans);
}

TraceTree observation_tree(std::span<const ActionEvidence> actions) {
  std::vector<std::span<const Observation>> observations;
  for (const ActionEvidence& action : actions) {
    observations.emplace_back(action.traffic.langfuse.observations);
  }
  return tree_of(observations);
}

EvidenceTrees::EvidenceTrees(const Evidence& of)
    : evidence(of),
      spans(span_tree(of.actions, {&Telemetry::spans, &Telemetry::global_spans})),
      sent_to_langfuse(span_tree(of.actions, {&Telemetry::langfuse_spans})),
      observations(observation_tree(of.actions)) {}

}  // namespace conform
