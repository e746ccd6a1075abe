#include "harness/record/recorded_trees.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "harness/record/payload_keys.hpp"

namespace conform::record {
namespace {

/// Each level of a tree is two of YAML.
constexpr std::size_t deepest_recorded_tree = 200;

/// A field that a Langfuse listing left out must not be recorded as unset.
Json without(Json fields, const std::set<std::string, std::less<>>& unknown) {
  for (const std::string& name : unknown) {
    fields.erase(name);
  }
  return fields;
}

/// A span that also went to Langfuse has the ids of its observation. A trace has no `trace_id`.
std::string identity_of(bool is_span, std::string_view trace_id, std::string_view id) {
  return std::format("{} {} {}", is_span, trace_id, id);
}

/// Asserts that no span, span event or log record gains a kind of payload that none has.
void add_absent_payloads(const Traffic& traffic, Json& expected) {
  AbsentPayloads in_spans;
  AbsentPayloads in_events;
  AbsentPayloads in_logs;
  AbsentPayloads in_bodies;
  for (const Span& span : traffic.spans) {
    in_spans.see(span.attributes);
    for (const SpanEvent& event : span.events) {
      in_events.see(event.attributes);
    }
  }
  for (const LogRecord& record : traffic.logs) {
    in_logs.see(record.attributes);
    in_bodies.see(record.body);
  }
  const auto add = [&](const char* list, Json entry, const char* key,
                       const AbsentPayloads& absent) {
    absent.write(entry, key);
    if (entry.contains(key)) {
      expected[list].push_back(std::move(entry));
    }
  };
  add("spans_anywhere", {{"count", 0}}, "attributes_present", in_spans);
  add("spans_anywhere", {{"count", 0}}, "event_attributes_present", in_events);
  add("log_records_absent", Json::object(), "attributes_present", in_logs);
  add("log_records_absent", Json::object(), "body_keys_present", in_bodies);
}

}  // namespace

RecordedTrees::RecordedTrees(const Evidence& evidence, Ties ties)
    : traffic_(evidence.actions.front().traffic), values_(evidence) {
  const TraceTree spans = span_tree(evidence.actions);
  if (ties == Ties::equal_ids) {
    values_.tie_ids(spans, traffic_.langfuse);
  }
  spans_ = folded(spans.roots(), 0);
  traces_ = folded_traces(observation_tree(evidence.actions));
}

Json RecordedTrees::expected() const {
  Json expected = Json::object();
  if (!spans_.empty()) {
    expected["span_tree"] = listed(spans_);
    expected.update(absent_payloads());
  }
  if (!traces_.empty()) {
    expected["langfuse_traces"] = listed(traces_);
  }
  return expected;
}

Json RecordedTrees::absent_payloads() const {
  Json expected = Json::object();
  add_absent_payloads(traffic_, expected);
  return expected;
}

std::size_t RecordedTrees::number_of(const Json& item) const {
  return numbers_by_identity_.at(identity_of(
      item.contains("attributes"), text_in(member(item, "trace_id")), text_in(member(item, "id"))));
}

const Json& RecordedTrees::fields_of(const Json& item) const {
  return subtrees_[number_of(item)].fields;
}

Json RecordedTrees::entries_of(const std::vector<const Json*>& items) const {
  std::vector<std::size_t> numbers;
  numbers.reserve(items.size());
  for (const Json* item : items) {
    numbers.push_back(number_of(*item));
  }
  return listed(counted_siblings(numbers));
}

RecordedTrees::Siblings RecordedTrees::counted_siblings(const std::vector<std::size_t>& numbers) {
  Siblings siblings;
  std::unordered_map<std::size_t, std::size_t> places;
  for (const std::size_t number : numbers) {
    const auto [place, is_new] = places.try_emplace(number, siblings.size());
    if (is_new) {
      siblings.emplace_back(number, 0);
    }
    ++siblings[place->second].second;
  }
  return siblings;
}

RecordedTrees::Siblings RecordedTrees::folded(const std::vector<const TreeNode*>& nodes,
                                              std::size_t depth) {
  if (depth >= deepest_recorded_tree && !nodes.empty()) {
    throw std::runtime_error(
        std::format("a tree is deeper than the limit of {}", deepest_recorded_tree));
  }
  std::vector<std::size_t> numbers;
  for (const TreeNode* node : nodes) {
    Json fields = fields_.entry_for(*node);
    if (node->observation != nullptr) {
      fields = without(std::move(fields), traffic_.langfuse.unknown_of_observations);
    }
    numbers.push_back(add({std::move(fields), folded(node->children, depth + 1)},
                          identity_of(node->span != nullptr, node->trace_id, node->id)));
  }
  return counted_siblings(numbers);
}

RecordedTrees::Siblings RecordedTrees::folded_traces(const TraceTree& observations) {
  std::map<std::string_view, std::vector<const TreeNode*>> by_trace;
  for (const TreeNode* root : observations.roots()) {
    by_trace[root->trace_id].push_back(root);
  }
  std::vector<std::size_t> numbers;
  for (const Trace& trace : traffic_.langfuse.traces) {
    Json fields = without(fields_.trace_entry(trace), traffic_.langfuse.unknown_of_traces);
    numbers.push_back(add({std::move(fields), folded(by_trace[trace.id], 1), "observations"},
                          identity_of(false, "", trace.id)));
  }
  return counted_siblings(numbers);
}

std::size_t RecordedTrees::add(Subtree subtree, std::string identity) {
  Siblings children = subtree.children;
  std::ranges::sort(children);
  const auto [known, is_new] = numbers_.try_emplace(
      {subtree.children_key + json_text(subtree.fields), std::move(children)}, subtrees_.size());
  if (is_new) {
    subtrees_.push_back(std::move(subtree));
  }
  numbers_by_identity_.try_emplace(std::move(identity), known->second);
  return known->second;
}

Json RecordedTrees::listed(const Siblings& siblings) const {
  Json entries = Json::array();
  for (const auto& [number, count] : siblings) {
    const Subtree& subtree = subtrees_[number];
    Json entry = Json::object();
    if (subtree.fields.contains("name")) {
      entry["name"] = subtree.fields["name"];
    }
    if (count > 1) {
      entry["count"] = count;
    }
    entry.update(subtree.fields);
    entry[subtree.children_key] = listed(subtree.children);
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace conform::record
