#include "harness/explore/symptom.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>
#include <utility>

#include "harness/judge/lineage/lineage.hpp"
#include "harness/results/causes.hpp"
#include "harness/run/messages.hpp"

namespace conform::explore {
namespace {

struct ActorWords {
  const char* phrase;
  const char* slug;
  /// What fixes the place of its span.
  const char* clause;
};

/// In the order of `Actor`.
constexpr std::array<ActorWords, 7> actor_words{{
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

const ActorWords& words_for(Actor actor) {
  return actor_words.at(static_cast<std::size_t>(actor));
}

/// What each place in a fixture's `expected` block speaks of, as the start of a symptom.
class Subjects {
 public:
  Subjects(const fixture::Node& source, const Actors& actors) : actors_(actors) {
    if (source.has("portable_graph")) {
      return;
    }
    for (const fixture::Node& block : source.at("expected").children) {
      if (block.key == "observers") {
        for (const fixture::Node& collector : block.children) {
          add(collector.at("contains_events"), {.surface = Surface::events}, false);
        }
      } else {
        add(block, {.surface = block.is_list() ? Surface::spans : Surface::observations},
            block.is_map());
      }
    }
  }

  [[nodiscard]] Symptom at(fixture::Position position) const {
    const auto found = subjects_.find(position);
    return found != subjects_.end() ? found->second : Symptom{};
  }

 private:
  void add(const fixture::Node& node, Symptom subject, bool is_entry) {
    const auto surface = static_cast<std::size_t>(subject.surface);
    subject.actor = is_entry ? actors_.at(surface).at(met_.at(surface)++) : subject.actor;
    subjects_.try_emplace(node.position, subject);
    // Entries are the only mappings that the block's lists hold.
    for (const fixture::Node& child : node.children) {
      add(child, subject, node.is_list() && child.is_map());
    }
  }

  const Actors& actors_;
  std::array<std::size_t, 3> met_{};
  std::map<fixture::Position, Symptom> subjects_;
};

Symptom symptom_of(const Mismatch& mismatch, Symptom symptom) {
  using Kind = Mismatch::Kind;
  const PathStep& last = mismatch.path.back();
  symptom.kind = std::min(mismatch.kind, Kind::value);
  if (mismatch.path.front().name == judge::lineage_key) {
    return {.detail = mismatch.path.at(2).name + "-" + mismatch.path.at(1).name,
            .lineage = judge::lineage_symptom(mismatch.path)};
  }
  if (symptom.surface == Surface::none) {
    return {.detail = signature_of(mismatch).field};
  }
  if (last.form == PathStep::Form::item) {
    symptom.kind = Kind::missing;
  } else if (symptom.kind == Kind::extra && mismatch.subject.starts_with("openarmature.") &&
             mismatch.subject != "openarmature.invocation") {
    symptom.actor = Actor::body_call;
  } else if (symptom.kind == Kind::value) {
    symptom.detail = last.name;
    // Only its parent depends on where a call is made.
    symptom.actor = is_call(symptom.actor) ? Actor::body_call : symptom.actor;
    if (last.name.ends_with("_absent")) {
      symptom.detail = leaked_metadata_field;
    } else if (last.name.starts_with("key") || last.name.starts_with("openarmature.user.")) {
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
    return {.surface = surface, .actor = is_call(actor) ? Actor::body_call : Actor::node};
  }
  if (is_structural()) {
    return {.surface = surface, .kind = Kind::moved, .actor = is_call(actor) ? actor : Actor::node};
  }
  return detail.ends_with(metadata_field)
             ? Symptom{.surface = surface, .kind = kind, .detail = detail}
             : *this;
}

bool Symptom::may_follow_from(const Symptom& other) const {
  if (other.surface == Surface::none) {
    return other.detail == "raised" && (surface != Surface::none || !lineage.empty());
  }
  if (widespread || other.widespread || surface != other.surface || !other.is_structural()) {
    return false;
  }
  return is_call(other.actor) ? is_call(actor) && !is_structural()
                              : is_call(actor) || !is_structural();
}

std::string Symptom::sentence() const {
  const char* noun = surface_nouns.at(static_cast<std::size_t>(surface));
  const std::string subject = std::format("the {} of {}", noun, words_for(actor).phrase);
  switch (kind) {
    case Kind::missing:
      return subject + " is missing";
    case Kind::moved:
      return subject + " has the wrong parent";
    case Kind::extra:
      return subject + (is_call(actor) ? " is not expected" : " has a child too many");
    case Kind::value:
      return subject + (detail == leaked_metadata_field ? " has " : " has the wrong ") + detail;
    default:
      return lineage.empty() ? "the case fails as a whole: " + detail : lineage;
  }
}

std::string Symptom::slug() const {
  constexpr std::array endings{"missing", "moved", "extra"};
  std::string text = is_structural() ? endings.at(static_cast<std::size_t>(kind))
                                     : detail.substr(detail.rfind('.') + 1);
  std::ranges::replace_if(text, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '-');
  return surface == Surface::none
             ? text
             : std::format("{}-{}-{}", words_for(actor).slug,
                           surface_nouns.at(static_cast<std::size_t>(surface)), text);
}

std::string Symptom::clause() const {
  if (surface == Surface::none) {
    return "observability §4.3 and §5.5, and graph-engine §6, which fix what this graph must give";
  }
  if (surface == Surface::events) {
    return "graph-engine §6, the shape of events and their lineage chains (proposal 0084)";
  }
  std::string text = words_for(actor).clause;
  if (detail.ends_with(metadata_field)) {
    text = "observability §3.4, Mid-invocation augmentation, and §5.6";
  } else if (detail == "status" || detail == "level") {
    text = "observability §4.2";
  } else if (kind == Kind::value) {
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
  const Subjects subjects(source, document.actors);
  std::set<Symptom> symptoms;
  for (const auto& [mismatch, excuse] : result.findings) {
    if (excuse.empty()) {
      symptoms.insert(symptom_of(mismatch, subjects.at(mismatch.position)));
    }
  }
  return {symptoms.begin(), symptoms.end()};
}

}  // namespace conform::explore
