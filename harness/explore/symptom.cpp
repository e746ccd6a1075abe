#include "harness/explore/symptom.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>
#include <utility>

#include "harness/run/messages.hpp"

namespace conform::explore {
namespace {

struct RoleWords {
  const char* phrase;
  const char* slug;
  /// What fixes the place of its span.
  const char* clause;
};

/// In the order of `Role`.
constexpr std::array<RoleWords, 7> role_words{{
    {"the invocation", "invocation", "observability §4"},
    {"a node", "node", "observability §4 and §4.3 (proposal 0084)"},
    {"a subgraph", "subgraph", "observability §4 and §4.3 (proposal 0084)"},
    {"a fan-out or parallel-branches node", "dispatcher", "observability §4.3 (proposal 0084)"},
    {"an instance or branch", "dispatch", "observability §4.3, §5.4 and §5.7 (proposal 0084)"},
    {"a call", "call", "observability §5.5, Lineage-resolved parent (proposal 0084)"},
    {"a call from middleware", "middleware-call",
     "observability §5.5, Lineage-resolved parent (proposals 0084 and 0124)"},
}};

/// In the order of `Surface`.
constexpr std::array surface_nouns{"span", "observation", "event", "case"};

/// Stands for whichever key of the invocation metadata is wrong.
constexpr std::string_view metadata_field = "invocation metadata";
constexpr std::string_view leaked_metadata_field = "leaked invocation metadata";

const RoleWords& words_for(Role role) {
  return role_words.at(static_cast<std::size_t>(role));
}

/// Finds the entry that a place in a fixture belongs to.
class EntryIndex {
 public:
  struct Entry {
    Surface surface = Surface::none;
    Role role = Role::invocation;
  };

  EntryIndex(const fixture::Node& source, const Document& document) : document_(document) {
    for (const fixture::Node& block : source.at("expected").children) {
      if (block.key == "span_tree") {
        add_list(block, {Surface::spans});
      } else if (block.key == "langfuse_trace") {
        add_entry(block, Surface::observations);
      } else {
        for (const fixture::Node& collector : block.children) {
          add_list(collector.at("contains_events"), {Surface::events});
        }
      }
    }
  }

  [[nodiscard]] Entry at(fixture::Position position) const {
    const auto found = entries_.find({position.line, position.column});
    return found != entries_.end() ? found->second : Entry{};
  }

 private:
  void add_list(const fixture::Node& list, const Entry& owner) {
    entries_.try_emplace({list.position.line, list.position.column}, owner);
    for (const fixture::Node& entry : list.children) {
      add_entry(entry, owner.surface);
    }
  }

  void add_entry(const fixture::Node& node, Surface surface) {
    const auto which = static_cast<std::size_t>(surface);
    add_fields(node, {surface, document_.roles.at(which).at(met_.at(which)++)});
  }

  void add_fields(const fixture::Node& node, const Entry& owner) {
    entries_.try_emplace({node.position.line, node.position.column}, owner);
    for (const fixture::Node& field : node.children) {
      const bool holds_entries = field.key == "children" || field.key == "observations";
      holds_entries ? add_list(field, owner) : add_fields(field, owner);
    }
  }

  const Document& document_;
  std::array<std::size_t, 3> met_{};
  std::map<std::pair<int, int>, Entry> entries_;
};

Symptom symptom_of(const Mismatch& mismatch, const EntryIndex::Entry& entry) {
  Symptom symptom{.surface = entry.surface, .role = entry.role};
  const PathStep& step = mismatch.path.back();
  const std::string& last = step.name;
  if (entry.surface == Surface::none) {
    // The path of a broken rule ends in the name of a span.
    const bool is_rule = mismatch.kind == Mismatch::Kind::rule;
    symptom.detail = text_of(Path(mismatch.path.begin(), mismatch.path.end() - (is_rule ? 1 : 0)));
  } else if (mismatch.kind == Mismatch::Kind::extra) {
    symptom.kind = Symptom::Kind::extra;
    const bool of_call = mismatch.subject.starts_with("openarmature.") &&
                         mismatch.subject != "openarmature.invocation";
    symptom.role = of_call ? Role::body_call : entry.role;
  } else if (mismatch.kind == Mismatch::Kind::missing || step.form == PathStep::Form::item) {
    symptom.kind = Symptom::Kind::missing;
  } else if (mismatch.kind == Mismatch::Kind::moved) {
    symptom.kind = Symptom::Kind::moved;
  } else {
    symptom.kind = Symptom::Kind::field;
    symptom.detail = last;
    // Only its parent depends on where a call is made.
    symptom.role = entry.role == Role::middleware_call ? Role::body_call : entry.role;
    if (last.ends_with("_absent")) {
      symptom.detail = leaked_metadata_field;
    } else if (last.starts_with("key") || last.starts_with("openarmature.user.")) {
      symptom.detail = metadata_field;
    }
  }
  return symptom;
}

}  // namespace

bool Symptom::is_timeout() const {
  return detail == run::adapter_timeout;
}

Symptom Symptom::family() const {
  if (widespread) {
    return *this;
  }
  if (surface == Surface::events) {
    return {.surface = surface, .role = is_call(role) ? Role::body_call : Role::node};
  }
  if (is_structural()) {
    return {.surface = surface, .kind = Kind::moved, .role = is_call(role) ? role : Role::node};
  }
  return detail.ends_with(metadata_field)
             ? Symptom{.surface = surface, .kind = kind, .detail = detail}
             : *this;
}

bool Symptom::may_follow_from(const Symptom& other) const {
  if (other.surface == Surface::none) {
    return other.detail == "raised" && surface != Surface::none;
  }
  if (widespread || other.widespread || surface != other.surface || !other.is_structural()) {
    return false;
  }
  return is_call(other.role) ? is_call(role) && !is_structural()
                             : is_call(role) || !is_structural();
}

std::string Symptom::sentence() const {
  const char* noun = surface_nouns.at(static_cast<std::size_t>(surface));
  const std::string subject = std::format("the {} of {}", noun, words_for(role).phrase);
  switch (kind) {
    case Kind::missing:
      return subject + " is missing";
    case Kind::moved:
      return subject + " has the wrong parent";
    case Kind::extra:
      return subject + (is_call(role) ? " is not expected" : " has a child too many");
    case Kind::field:
      return subject + (detail == leaked_metadata_field ? " has " : " has the wrong ") + detail;
    default:
      return "the case fails as a whole: " + detail;
  }
}

std::string Symptom::slug() const {
  constexpr std::array endings{"missing", "moved", "extra"};
  std::string text = is_structural() ? endings.at(static_cast<std::size_t>(kind))
                                     : detail.substr(detail.rfind('.') + 1);
  std::ranges::replace_if(text, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '-');
  return surface == Surface::none
             ? text
             : std::format("{}-{}-{}", words_for(role).slug,
                           surface_nouns.at(static_cast<std::size_t>(surface)), text);
}

std::string Symptom::clause() const {
  if (surface == Surface::none) {
    return "observability §4.3 and §5.5, and graph-engine §6, which fix what this graph must give";
  }
  if (surface == Surface::events) {
    return "graph-engine §6, the shape of events and their lineage chains (proposal 0084)";
  }
  std::string text = words_for(role).clause;
  if (detail.ends_with(metadata_field)) {
    text = "observability §3.4, Mid-invocation augmentation, and §5.6";
  } else if (detail == "status" || detail == "level") {
    text = "observability §4.2";
  } else if (kind == Kind::field) {
    text = "observability §5.2 to §5.7";
  }
  return text + (surface == Surface::observations ? "; for Langfuse, §8.3 and §8.4" : "");
}

std::vector<Symptom> symptoms_of(const CaseResult& result, const fixture::Node& source,
                                 const Document& document) {
  if (result.verdict == Verdict::error || result.verdict == Verdict::unsupported) {
    return {{.detail = result.category}};
  }
  if (result.verdict == Verdict::stale) {
    return {{.detail = "a stale baseline entry"}};
  }
  if (result.verdict != Verdict::fail) {
    return {};
  }
  const EntryIndex index(source, document);
  std::set<Symptom> symptoms;
  for (const auto& [mismatch, excuse] : result.findings) {
    if (excuse.empty()) {
      symptoms.insert(symptom_of(mismatch, index.at(mismatch.position)));
    }
  }
  return {symptoms.begin(), symptoms.end()};
}

}  // namespace conform::explore
