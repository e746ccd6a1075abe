#include "harness/record/recorded_trees.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <unordered_map>

#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_fields.hpp"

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

/// Makes entries of trees, and numbers them so that equal subtrees have one number.
class TreeRecorder {
 public:
  using Nodes = std::vector<const TreeNode*>;

  explicit TreeRecorder(const LangfuseRecords& langfuse) : langfuse_(langfuse) {}

  Json span_entries(const TraceTree& spans) { return listed(folded(spans.roots(), 0)); }

  Json trace_entries(const TraceTree& observations) {
    std::map<std::string_view, Nodes> by_trace;
    for (const TreeNode* root : observations.roots()) {
      by_trace[root->trace_id].push_back(root);
    }
    Siblings siblings;
    Places places;
    for (const Trace& trace : langfuse_.traces) {
      add({without(fields_.langfuse_entry(trace.fields), langfuse_.unknown_of_traces),
           folded(by_trace[trace.id], 1)},
          siblings, places);
    }
    return listed(siblings, "observations");
  }

 private:
  /// The numbers of siblings, each with how many there are, in order of first start.
  using Siblings = std::vector<std::pair<std::size_t, std::size_t>>;
  /// The place of each number among them.
  using Places = std::unordered_map<std::size_t, std::size_t>;

  struct Subtree {
    Json fields;
    Siblings children;
  };

  Siblings folded(const Nodes& items, std::size_t depth) {
    if (depth >= deepest_recorded_tree && !items.empty()) {
      throw std::runtime_error(
          std::format("a tree is deeper than the limit of {}", deepest_recorded_tree));
    }
    Siblings siblings;
    Places places;
    for (const TreeNode* item : items) {
      Json fields = fields_.entry_for(*item);
      if (item->observation != nullptr) {
        fields = without(std::move(fields), langfuse_.unknown_of_observations);
      }
      add({std::move(fields), folded(item->children, depth + 1)}, siblings, places);
    }
    return siblings;
  }

  void add(Subtree subtree, Siblings& siblings, Places& places) {
    const auto [place, is_new] = places.try_emplace(number_of(std::move(subtree)), siblings.size());
    if (is_new) {
      siblings.emplace_back(place->first, 0);
    }
    ++siblings[place->second].second;
  }

  std::size_t number_of(Subtree subtree) {
    Siblings children = subtree.children;
    std::ranges::sort(children);
    const auto [known, is_new] =
        numbers_.try_emplace({json_text(subtree.fields), std::move(children)}, subtrees_.size());
    if (is_new) {
      subtrees_.push_back(std::move(subtree));
    }
    return known->second;
  }

  Json listed(const Siblings& siblings, const char* children_key = "children") const {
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
      entry[children_key] = listed(subtree.children);
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  FieldRecorder fields_;
  const LangfuseRecords& langfuse_;
  std::vector<Subtree> subtrees_;
  std::map<std::pair<std::string, Siblings>, std::size_t> numbers_;
};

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

Json recorded_trees(const Evidence& evidence) {
  const Traffic& traffic = evidence.actions.front().traffic;
  TreeRecorder recorder(traffic.langfuse);
  Json expected = Json::object();
  if (!traffic.spans.empty()) {
    expected["span_tree"] = recorder.span_entries(span_tree(evidence.actions));
    add_absent_payloads(traffic, expected);
  }
  if (!traffic.langfuse.traces.empty()) {
    expected["langfuse_traces"] = recorder.trace_entries(observation_tree(evidence.actions));
  }
  return expected;
}

}  // namespace conform::record
