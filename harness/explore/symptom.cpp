#include "harness/explore/symptom.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <set>
#include <utility>

#include <absl/strings/match.h>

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

/// Comes before the name of any other field that should be absent.
constexpr std::string_view unwanted_prefix = "unwanted ";

/// Comes before what is wrong with a resumed call.
constexpr std::string_view resume_prefix = "resumed ";

const ActorWords& words_for(Actor actor) {
  return actor_words.at(static_cast<std::size_t>(actor));
}

/// What each place in a fixture's `expected` block speaks of, as the start of a symptom.
class Subjects {
 public:
  Subjects(const fixture::Node& source, const Actors& actors) : actors_(actors) {
    const fixture::Node* expected = source.peek("expected");
    if (expected == nullptr) {
      return;
    }
    for (const fixture::Node& block : expected->children) {
      if (block.key == "observers") {
        add(block, {.surface = Surface::events}, false);
      } else if (block.key.starts_with("langfuse_") || block.key == "observations_anywhere") {
        add(block, {.surface = Surface::observations}, block.is_map());
      } else if (block.key == "span_tree" || block.key.starts_with("traces") ||
                 block.key == "spans_anywhere") {
        add(block, {.surface = Surface::spans}, false);
      }
    }
  }

  [[nodiscard]] Symptom at(fixture::Position position) const {
    const auto found = subjects_.find(position);
    return found != subjects_.end() ? found->second : Symptom{};
  }

 private:
  void add(const fixture::Node& node, Symptom subject, bool is_entry) {
    static const std::set<std::string_view> lists_of_entries{"span_tree",
                                                             "children",
                                                             "children_include",
                                                             "observations",
                                                             "observations_include",
                                                             "langfuse_traces",
                                                             "langfuse_traces_include",
                                                             "contains_events",
                                                             "spans_anywhere",
                                                             "observations_anywhere"};
    static const std::set<std::string_view> holders_of_fields{"attributes",
                                                              "attribute_parses_as_object",
                                                              "attribute_parses_as_messages",
                                                              "metadata",
                                                              "usage",
                                                              "usageDetails",
                                                              "modelParameters"};
    if (is_entry) {
      subject = {.surface = subject.surface, .actor = actors_.at(met_++)};
    }
    subjects_.try_emplace(node.position, subject);
    const bool holds_fields =
        is_entry || (subject.surface != Surface::events && subject.detail == node.key &&
                     holders_of_fields.contains(node.key));
    for (const fixture::Node& child : node.children) {
      Symptom inner = subject;
      inner.detail = holds_fields ? child.key : subject.detail;
      add(child, std::move(inner), lists_of_entries.contains(node.key));
    }
  }

  const Actors& actors_;
  std::size_t met_ = 0;
  std::map<fixture::Position, Symptom> subjects_;
};

std::string field_detail(const Mismatch& mismatch, std::string name) {
  const bool is_unwanted = name.ends_with("_absent") || name.ends_with("_absent_keys");
  if (is_unwanted && name != "error_absent") {
    const std::string observed = text_of(mismatch.observed);
    name = observed.substr(0, observed.find_first_of(" ,"));
  }
  if (name.starts_with("key") || name.starts_with("openarmature.user.key")) {
    return std::string(is_unwanted ? leaked_metadata_field : metadata_field);
  }
  return is_unwanted && name != "error_absent" ? std::string(unwanted_prefix) + name : name;
}

Symptom symptom_of(const Mismatch& mismatch, Symptom symptom) {
  using Kind = Mismatch::Kind;
  const PathStep& last = mismatch.path.back();
  symptom.kind = std::min(mismatch.kind, Kind::value);
  if (mismatch.path.front().name == judge::lineage_key) {
    return {.detail = mismatch.path.at(2).name + "-" + mismatch.path.at(1).name,
            .lineage = judge::lineage_symptom(mismatch.path)};
  }
  if (symptom.surface == Surface::none) {
    const std::string& top = mismatch.path.front().name;
    const bool is_resumed = top == "resume" || top == "call 2";
    return {.detail = std::string(is_resumed ? resume_prefix : "") + signature_of(mismatch).field};
  }
  const std::string field = std::exchange(symptom.detail, "");
  const bool is_in_field = !field.empty() && !field.starts_with("children") &&
                           !field.starts_with("observations") && field != "name" &&
                           field != "count";
  if (last.form == PathStep::Form::item && !is_in_field) {
    symptom.kind = Kind::missing;
  } else if (symptom.kind == Kind::extra && mismatch.subject.starts_with("openarmature.") &&
             mismatch.subject != "openarmature.invocation") {
    symptom.actor = Actor::body_call;
  } else if (symptom.kind == Kind::value || (is_in_field && mismatch.noun.empty())) {
    symptom.kind = Kind::value;
    symptom.detail = field_detail(mismatch, is_in_field ? field : last.name);
    // Only its parent depends on where a call is made.
    symptom.actor = is_call(symptom.actor) ? Actor::body_call : symptom.actor;
  }
  return symptom;
}

}  // namespace

bool Symptom::is_timeout() const {
  return detail == run::adapter_timeout;
}

std::string Symptom::field() const {
  return detail.substr(detail.starts_with(unwanted_prefix) ? unwanted_prefix.size() : 0);
}

Symptom Symptom::family() const {
  if (widespread) {
    return *this;
  }
  if (surface == Surface::events &&
      (kind != Kind::value || absl::StrContains(detail, "branch_name") ||
       absl::StrContains(detail, "fan_out_index"))) {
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
    const bool is_about_result = surface != Surface::none || !lineage.empty() ||
                                 detail.ends_with("final_state") ||
                                 detail.ends_with("_during_resume");
    return other.detail.ends_with("raised") && is_about_result;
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
      return subject +
             (detail == leaked_metadata_field || detail != field() ? " has " : " has the wrong ") +
             detail;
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
    if (detail.starts_with(resume_prefix)) {
      return "pipeline-utilities §10.3, §10.4 and §10.7, on saving and resuming";
    }
    if (detail.starts_with("metrics")) {
      return "observability §11.2 and §11.3";
    }
    return "graph-engine §3, §4 and §6, pipeline-utilities §9 and §11, and observability §4 and "
           "§5.5";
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
    text = "observability §5.1 to §5.7";
  }
  return surface == Surface::observations ? text + "; for Langfuse, observability §8.3 and §8.4"
                                          : text;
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
