#include "harness/explore/expected.hpp"

#include <array>
#include <map>
#include <string>
#include <utility>

namespace conform::explore {
namespace {

struct CallNames {
  const char* span;
  const char* observation_type;
  const char* event;
};

/// In the order of `Step::Kind`.
constexpr std::array<CallNames, 4> call_names{{
    {"openarmature.tool.call", "tool", "ToolCallEvent"},
    {"openarmature.llm.complete", "generation", "LlmCompletionEvent"},
    {"openarmature.embedding.complete", "embedding", "EmbeddingEvent"},
    {"openarmature.rerank.complete", "retriever", "RerankEvent"},
}};

const CallNames& names_of(const Step& call) {
  return call_names.at(static_cast<std::size_t>(call.kind));
}

/// A fact that both trees carry: its span attribute, and its key in an observation's metadata.
struct FactNames {
  const char* attribute;
  const char* metadata;
};

constexpr FactNames namespace_fact{"openarmature.node.namespace", "namespace"};
constexpr FactNames attempt_fact{"openarmature.node.attempt_index", "attempt_index"};
constexpr FactNames instance_fact{"openarmature.node.fan_out_index", "fan_out_index"};
constexpr FactNames branch_fact{"openarmature.node.branch_name", "branch_name"};
constexpr FactNames tool_fact{"openarmature.tool.name", "openarmature_tool_name"};

Json namespace_of(const Happening& happening) {
  Json names = Json::array();
  for (const Crossing& crossing : happening.lineage) {
    names.push_back(crossing.node);
  }
  names.push_back(happening.name);
  return names;
}

template <class Value>
Json chain_of(const Happening& happening, std::optional<Value> Crossing::* field) {
  Json chain = Json::array();
  for (const Crossing& crossing : happening.lineage) {
    chain.push_back(crossing.*field);
  }
  return chain;
}

template <class Value>
Json innermost_of(const Happening& happening, std::optional<Value> Crossing::* field) {
  std::optional<Value> found;
  for (const Crossing& crossing : happening.lineage) {
    found = crossing.*field ? crossing.*field : found;
  }
  return found;
}

/// A subgraph node is left out: engines differ on whether it has events and a node's attributes.
bool is_plain_node(const Happening& happening) {
  return happening.actor == Actor::node || happening.actor == Actor::dispatcher;
}

class ExpectedWriter {
 public:
  ExpectedWriter(const Scenario& scenario, Actors& actors)
      : checks_(scenario.checks), actors_(actors) {
    for_each_script(scenario.root, [this](const Script& script) {
      for (const Step& step : script) {
        if (step.kind == Step::Kind::metadata) {
          metadata_keys_.push_back(step.metadata_key());
        }
      }
    });
  }

  Json write(const Happening& invocation) && {
    Json block = Json::object();
    if (checks_.spans) {
      add_spans(invocation, block["span_tree"]);
    }
    if (checks_.observations) {
      Json traces;
      add_observation(invocation, traces);
      block["langfuse_trace"] = std::move(traces.front());
    }
    if (checks_.events) {
      add_events(invocation);
      for (auto& [type, events] : events_) {
        for (auto& [actor, event] : events) {
          note(Surface::events, actor);
          block["observers"][type]["contains_events"].push_back(std::move(event));
        }
      }
    }
    return block;
  }

 private:
  void note(Surface surface, Actor actor) {
    actors_.at(static_cast<std::size_t>(surface)).push_back(actor);
  }

  /// What §5.2, §5.4 and §5.7 require of a span, and §8.4.2 of its observation.
  [[nodiscard]] Json facts(const Happening& happening, const char* FactNames::* spelling) const {
    Json found = Json::object();
    const auto add = [&](const FactNames& names, Json value) {
      if (!value.is_null()) {
        found[names.*spelling] = std::move(value);
      }
    };
    if (!checks_.attributes) {
      return found;
    }
    if (happening.actor == Actor::lane) {
      add(instance_fact, happening.lineage.back().instance);
      add(branch_fact, happening.lineage.back().branch);
    } else if (is_plain_node(happening)) {
      add(namespace_fact, namespace_of(happening));
      add(attempt_fact, happening.attempt);
      add(instance_fact, innermost_of(happening, &Crossing::instance));
      add(branch_fact, innermost_of(happening, &Crossing::branch));
    } else if (happening.call != nullptr && happening.call->kind == Step::Kind::tool) {
      add(tool_fact, happening.call->tool_name());
    }
    return found;
  }

  /// Writes the facts and the invocation metadata under `key`, and what must be absent beside it.
  void add_facts(Json& entry, const std::string& key, Json facts, const Happening& happening,
                 const std::string& prefix) const {
    Json absent = Json::array();
    for (const std::string& name : metadata_keys_) {
      if (happening.unfixed_keys.contains(name)) {
        continue;
      }
      if (const auto value = happening.metadata.find(name); value != happening.metadata.end()) {
        facts[prefix + name] = value->second;
      } else {
        absent.push_back(prefix + name);
      }
    }
    if (!facts.empty()) {
      entry[key] = std::move(facts);
    }
    if (!absent.empty()) {
      entry[key + "_absent"] = std::move(absent);
    }
  }

  /// Instances that nothing asserted tells apart are written once, with their number.
  Json children_of(const Happening& parent, void (ExpectedWriter::*add)(const Happening&, Json&)) {
    Json children = Json::array();
    if (parent.actor == Actor::dispatcher && parent.unit->instances > 1 && !checks_.attributes &&
        metadata_keys_.empty()) {
      (this->*add)(parent.children.front(), children);
      Json counted = {{"name", parent.name}, {"count", parent.unit->instances}};
      counted.update(children.front());
      return Json::array({std::move(counted)});
    }
    for (const Happening& child : parent.children) {
      (this->*add)(child, children);
    }
    return children;
  }

  /// A call that its client retries has a span for each attempt (§5.5).
  void add_spans(const Happening& happening, Json& siblings) {
    const bool retried = happening.call != nullptr && happening.call->retried;
    for (int attempt = 0; attempt < (retried ? 2 : 1); ++attempt) {
      note(Surface::spans, happening.actor);
      Json entry = Json::object();
      entry["name"] = span_name(happening);
      if (checks_.statuses && happening.outcome != Happening::Outcome::unfixed) {
        const bool fails = happening.outcome == Happening::Outcome::fails;
        entry["status"] = fails || (retried && attempt == 0) ? "ERROR" : "OK";
      }
      Json attributes = facts(happening, &FactNames::attribute);
      if (retried) {
        attributes["openarmature.llm.attempt_index"] = attempt;
      }
      add_facts(entry, "attributes", std::move(attributes), happening, "openarmature.user.");
      // An engine may add spans of its own below a call, as its HTTP client's.
      if (happening.call == nullptr) {
        entry["children"] = children_of(happening, &ExpectedWriter::add_spans);
      }
      siblings.push_back(std::move(entry));
    }
  }

  static std::string span_name(const Happening& happening) {
    if (happening.actor == Actor::invocation) {
      return "openarmature.invocation";
    }
    return happening.call != nullptr ? names_of(*happening.call).span : happening.name;
  }

  /// The invocation is the trace, and a retried call is one generation (§8.3).
  void add_observation(const Happening& happening, Json& siblings) {
    note(Surface::observations, happening.actor);
    const bool is_trace = happening.actor == Actor::invocation;
    Json entry = Json::object();
    if (!is_trace) {
      entry["name"] = span_name(happening);
    }
    if (happening.call != nullptr) {
      entry["type"] = names_of(*happening.call).observation_type;
    }
    if (checks_.statuses && happening.outcome == Happening::Outcome::fails) {
      entry["level"] = "ERROR";
    }
    add_facts(entry, "metadata", facts(happening, &FactNames::metadata), happening, "");
    if (happening.call == nullptr) {
      entry[is_trace ? "observations" : "children"] =
          children_of(happening, &ExpectedWriter::add_observation);
    }
    siblings.push_back(std::move(entry));
  }

  /// Chains are aligned to a namespace (graph-engine §6). A lane's middleware has none, and a
  /// callable branch only a synthetic one, so their calls are left out.
  void add_events(const Happening& happening) {
    const bool from_call = is_call(happening.actor);
    if (from_call ? !happening.unit->is_lane() : is_plain_node(happening)) {
      Json event = Json::object();
      if (!from_call) {
        event["phase"] = "started";
      }
      if (happening.actor != Actor::middleware_call) {
        event["namespace"] = namespace_of(happening);
      }
      event["fan_out_index_chain"] = chain_of(happening, &Crossing::instance);
      event["branch_name_chain"] = chain_of(happening, &Crossing::branch);
      if (checks_.attributes) {
        event["fan_out_index"] = innermost_of(happening, &Crossing::instance);
        event["branch_name"] = innermost_of(happening, &Crossing::branch);
      }
      if (checks_.attributes && !from_call) {
        event["attempt_index"] = happening.attempt;
      }
      events_[from_call ? names_of(*happening.call).event : "NodeEvent"].emplace_back(
          happening.actor, std::move(event));
    }
    for (const Happening& child : happening.children) {
      add_events(child);
    }
  }

  Checks checks_;
  Actors& actors_;
  std::vector<std::string> metadata_keys_;
  /// By type.
  std::map<std::string, std::vector<std::pair<Actor, Json>>> events_;
};

}  // namespace

Json write_expected(const Scenario& scenario, const Happening& invocation, Actors& actors) {
  return ExpectedWriter(scenario, actors).write(invocation);
}

}  // namespace conform::explore
