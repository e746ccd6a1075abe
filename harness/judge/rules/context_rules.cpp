// Rules on the context that a span inherits: its session, its trace and its parent's lifetime.

#include <algorithm>
#include <array>
#include <format>

#include <absl/strings/match.h>

#include "harness/judge/rules/rule.hpp"

namespace conform::judge {
namespace {

/// The attribute that the span's session was read from.
std::string_view session_key(const TreeNode& span) {
  for (const Json& key : conventions().at("facts").at("session")) {
    if (text_in(span.attribute(text_in(key))) == span.meaning.session) {
      return text_in(key);
    }
  }
  return {};
}

/// An agent that a tool starts, or that its caller hands work to, may keep a conversation of its
/// own. So may a vendor, whose ids are known by their start.
std::optional<Breach> session_under_another(const TreeNode& span) {
  const std::string_view session = span.meaning.session;
  bool passes_agent = span.meaning.role == Role::agent;
  const auto decides = [&](const TreeNode& at) {
    passes_agent = passes_agent || (at.meaning.role == Role::agent && at.meaning.session.empty());
    return !at.meaning.session.empty() || at.meaning.role == Role::tool;
  };
  const TreeNode* outer = session.empty() ? nullptr : nearest_ancestor(span, decides);
  if (outer == nullptr || outer->meaning.session == session || outer->meaning.role == Role::tool) {
    return std::nullopt;
  }
  const std::string_view key = session_key(span);
  const auto is_vendors_alone = [&](const Json& start) {
    return session.starts_with(text_in(start)) &&
           !outer->meaning.session.starts_with(text_in(start));
  };
  if (key != session_key(*outer) || (passes_agent && key == "gen_ai.conversation.id") ||
      std::ranges::any_of(fault_table("vendors_conversations"), is_vendors_alone)) {
    return std::nullopt;
  }
  return Breach{std::format("another {} than its ancestor", key),
                std::format(" {}; context may have leaked between requests", outer->name)};
}

/// Langfuse's export keeps the session on the trace, so only spans can lack one.
std::optional<Breach> session_missing(const TreeNode& span) {
  const auto has_session = [](const TreeNode& at) { return !at.meaning.session.empty(); };
  const bool lacks = span.span != nullptr && span.meaning.is_model_call() && !has_session(span);
  const TreeNode* outer = lacks ? nearest_ancestor(span, has_session) : nullptr;
  if (outer == nullptr) {
    return std::nullopt;
  }
  return Breach{"no session",
                std::format(", though {} has one; sums by session miss this call", outer->name)};
}

/// A parent that ends a moment before its last child is common, and harms nothing.
std::optional<Breach> outlives_parent(const TreeNode& span) {
  constexpr double tolerance_ms = 20;
  if (!span.meaning.is_model_call() || span.parent == nullptr || span.parent->end == 0 ||
      span.has_remote_parent()) {
    return std::nullopt;
  }
  const double overhang = milliseconds_since(span.parent->end, span.end);
  if (overhang <= std::max(tolerance_ms, milliseconds_since(span.start, span.end) / 2)) {
    return std::nullopt;
  }
  return Breach{"an end long after its parent's",
                std::format(", {:.0f} ms after {}; the parent may have returned an unread stream",
                            overhang, span.parent->name)};
}

/// LangGraph's marker is an attribute's name, or a key of the JSON in OpenInference's `metadata`.
bool is_graph_node(const TreeNode& span) {
  constexpr std::string_view marker = "langgraph_node";
  return span.field("metadata").contains(marker) ||
         std::ranges::any_of(members_of(span.attributes()), [&](const auto& entry) {
           return entry.first.ends_with(marker) ||
                  (entry.first.ends_with("metadata") &&
                   absl::StrContains(text_in(entry.second), marker));
         });
}

/// A root is part of another run if it says so, or if it is a call in the middle of a lone agent's
/// run. Where runs overlap, time shows nothing.
Offences split_trace(const Subjects& subjects) {
  std::vector<const TreeNode*> roots;
  std::ranges::copy_if(subjects.nodes, std::back_inserter(roots),
                       [](const TreeNode* span) { return span->parent_id.empty(); });
  std::ranges::stable_sort(roots, {}, &TreeNode::start);
  Offences offences;
  const TreeNode* run = nullptr;
  Timestamp busy_until = 0;
  for (const TreeNode* root : roots) {
    const bool is_call = root->meaning.is_model_call() || root->meaning.role == Role::tool;
    if (is_graph_node(*root)) {
      offences.push_back({root, {"no parent", ", though it ran inside a LangGraph graph"}});
    } else if (!is_call) {
      run = root->meaning.role == Role::agent && root->start >= busy_until ? root : nullptr;
      busy_until = std::max(busy_until, root->end);
    } else if (run != nullptr && root->end <= run->end && root->trace_id != run->trace_id) {
      offences.push_back(
          {root, {"no parent", std::format(", though it ran during {}", run->name)}});
    }
  }
  return offences;
}

constexpr std::array rules_on_context{
    Rule{"genai", "session_under_another", "the session of its ancestors",
         "A span of one session under a span of another.", session_under_another},
    Rule{"advice", "session_missing", "the session of its ancestors",
         "A model call without the session that its ancestor has.", session_missing},
    Rule{"advice", "outlives_parent", "a parent that lasts as long as its call",
         "A model call that goes on long after its parent has ended.", outlives_parent},
    Rule{"advice", "split_trace", "one trace for one run",
         "A part of a run that is the root of a trace of its own.", nullptr, split_trace},
};

}  // namespace

std::span<const Rule> context_rules() {
  return rules_on_context;
}

}  // namespace conform::judge
