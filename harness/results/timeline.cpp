#include "harness/results/timeline.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "harness/base/text.hpp"
#include "harness/results/shown_attributes.hpp"

namespace conform {
namespace {

std::string summary_of(const TreeNode& node) {
  const Meaning& meaning = node.meaning;
  std::vector<std::string> parts;
  if (!meaning.tool.empty() && node.name.find(meaning.tool) == std::string_view::npos) {
    parts.push_back(std::format("tool {}", meaning.tool));
  }
  if (!meaning.model().empty()) {
    parts.emplace_back(meaning.model());
  }
  for (const auto& [count, noun] :
       {std::pair{meaning.usage.input, "tokens in"}, {meaning.usage.output, "tokens out"}}) {
    if (count) {
      parts.push_back(std::format("{} {}", *count, noun));
    }
  }
  if (node.parent == nullptr && !node.parent_id.empty()) {
    parts.push_back(std::format("parent {} is not here", node.parent_id));
  }
  return join(parts, ", ");
}

void add_attributes(const TreeNode& node, Timestamp epoch, bool payloads, Bar& bar) {
  if (node.span == nullptr) {
    Observation whole = *node.observation;
    whole.decode_payloads();
    bar.attributes = shown_attributes(whole.fields, payloads);
    std::erase_if(bar.attributes, [](const ShownAttribute& field) {
      return field.text == "null" || field.key == "name" || field.key == "type";
    });
    return;
  }
  if (const std::string& description = node.span->status_description; !description.empty()) {
    bar.attributes = shown_attributes({{"status_description", description}}, payloads);
  }
  std::ranges::move(shown_attributes(node.attributes(), payloads),
                    std::back_inserter(bar.attributes));
  for (const SpanEvent& event : node.span->events) {
    bar.events.push_back({event.name,
                          milliseconds_since(epoch, event.time != 0 ? event.time : epoch),
                          shown_attributes(event.attributes, payloads)});
  }
}

Bar bar_of(const TreeNode& node, int depth, Timestamp epoch, const TimelineScope& scope) {
  const Timestamp start = node.start != 0 ? node.start : std::max(node.end, epoch);
  const std::string_view detail =
      node.span != nullptr ? node.status() : text_in(node.field("type"));
  Bar bar{.depth = depth,
          .name = std::string(node.name),
          .detail = std::string(detail),
          .start_ms = milliseconds_since(epoch, start),
          .end_ms = milliseconds_since(epoch, node.end != 0 ? node.end : start),
          .failed = node.failed(),
          .unended = node.start != 0 && node.end == 0 && detail != "event",
          .summary = summary_of(node)};
  if (scope.attributes) {
    add_attributes(node, epoch, scope.payloads, bar);
  }
  return bar;
}

/// The roots of each trace together, and the traces in order of start.
std::vector<const TreeNode*> roots_by_trace(const TraceTree& tree) {
  std::map<std::string_view, std::size_t> places;
  for (const TreeNode* root : tree.roots()) {
    places.try_emplace(root->trace_id, places.size());
  }
  std::vector<const TreeNode*> roots = tree.roots();
  std::ranges::stable_sort(roots, {}, [&](const TreeNode* root) { return places[root->trace_id]; });
  return roots;
}

}  // namespace

Timeline timeline_of(const TraceTree& tree, Timestamp epoch, const TimelineScope& scope) {
  Timeline timeline;
  std::vector<std::pair<const TreeNode*, int>> waiting;
  const auto push = [&](const std::vector<const TreeNode*>& siblings, int depth) {
    for (const TreeNode* node : std::views::reverse(siblings)) {
      waiting.emplace_back(node, depth);
    }
  };
  push(roots_by_trace(tree), 0);
  for (std::string_view trace; !waiting.empty() && timeline.bars.size() < scope.most_bars;) {
    const auto [node, depth] = waiting.back();
    waiting.pop_back();
    timeline.bars.push_back(bar_of(*node, depth, epoch, scope));
    if (node->trace_id != trace) {
      timeline.bars.back().trace = trace = node->trace_id;
    }
    push(node->children, depth + 1);
  }
  timeline.left_out = tree.nodes().size() - timeline.bars.size();
  return timeline;
}

void rewrite_texts(Timeline& timeline, const std::function<std::string(std::string)>& rewrite) {
  const auto change = [&](auto&... texts) { ((texts = rewrite(std::move(texts))), ...); };
  const auto change_all = [&](std::vector<ShownAttribute>& attributes) {
    std::ranges::for_each(attributes, [&](ShownAttribute& one) { change(one.key, one.text); });
  };
  for (Bar& bar : timeline.bars) {
    change(bar.name, bar.summary, bar.trace);
    change_all(bar.attributes);
    for (ShownEvent& event : bar.events) {
      change(event.name);
      change_all(event.attributes);
    }
  }
}

}  // namespace conform
