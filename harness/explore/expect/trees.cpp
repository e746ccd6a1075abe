#include "harness/explore/expect/trees.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "harness/explore/expect/facts.hpp"
#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// Writes one of the two trees, which differ only where §8.3 says so.
class TreeWriter {
 public:
  TreeWriter(Surface surface, const Scenario& scenario)
      : surface_(surface), of_spans_(surface == Surface::spans), scenario_(scenario) {
    for_each_script(scenario.root, [this](const Script& script) {
      for (const Step& step : script) {
        if (step.kind == Step::Kind::metadata) {
          metadata_keys_.push_back(step.metadata_key());
        }
      }
    });
    for_each_placing(scenario.root,
                     [this](const Unplaced& one) { loose_ = loose_ || is_set(one); });
  }

  void write(Json& block, const Happening& invocation) && {
    Json root = root_entry(facts_of(invocation, scenario_), invocation.raised);
    add_metadata(root, invocation);
    put_list(root, of_spans_ ? "children" : "observations", children_of(invocation));
    if (!anywhere_.empty()) {
      block[of_spans_ ? "spans_anywhere" : "observations_anywhere"] = std::move(anywhere_);
    }
    // Among traces that are not all listed, a root with a fault may be taken for a detached one.
    if (loose_ && of_spans_) {
      block["span_tree"] = Json::array({root});
      put_list(block, "traces", std::move(detached_));
      return;
    }
    if (detached_.empty() && !loose_) {
      block[of_spans_ ? "span_tree" : "langfuse_trace"] = of_spans_ ? Json::array({root}) : root;
      return;
    }
    detached_.insert(detached_.begin(),
                     of_spans_ ? Json{{"span_tree", Json::array({root})}} : root);
    put_list(block, of_spans_ ? "traces" : "langfuse_traces", std::move(detached_));
  }

 private:
  [[nodiscard]] bool is_set(const Unplaced& unplaced) const {
    return of_spans_ ? unplaced.span : unplaced.observation;
  }

  [[nodiscard]] bool is_unplaced(const Happening& happening) const {
    return is_set(happening.call != nullptr ? happening.call->unplaced : happening.unit->unplaced);
  }

  /// What has no place may turn up under any parent, or as a trace of its own.
  void put_list(Json& entry, const std::string& key, Json items) const {
    if (!loose_) {
      entry[key] = std::move(items);
    } else if (!items.empty()) {
      entry[key + "_include"] = std::move(items);
    }
  }

  /// For an unplaced part and all inside it. An unplaced unit need have no entry of its own.
  void add_anywhere(const Happening& happening) {
    if (happening.call != nullptr) {
      add_call(happening, anywhere_);
    } else if (!is_unplaced(happening)) {
      // Whether metadata reaches what holds nodes depends on where that is.
      anywhere_.push_back(entry_for(happening, facts_of(happening, scenario_), happening.raised,
                                    happening.actor == Actor::node));
    }
    for (const Happening& child : happening.children) {
      add_anywhere(child);
    }
  }

  /// An invocation span, or the Langfuse trace that stands for it and has no status.
  [[nodiscard]] Json root_entry(Facts facts, bool raised) const {
    Json entry = marked_entry(Actor::invocation);
    if (of_spans_) {
      entry["name"] = "openarmature.invocation";
      add_status(entry, raised);
    } else {
      facts.values["category"] = open_fact;
    }
    add_fields(entry, surface_, facts, scenario_);
    return entry;
  }

  void add_status(Json& entry, bool fails) const {
    if (scenario_.checks.statuses && of_spans_) {
      entry["status"] = fails ? "ERROR" : "OK";
    } else if (scenario_.checks.statuses && fails) {
      entry["level"] = "ERROR";
    }
  }

  void add_metadata(Json& entry, const Happening& happening) const {
    const std::string holder = of_spans_ ? "attributes" : "metadata";
    const std::string prefix = of_spans_ ? "openarmature.user." : "";
    for (const std::string& key : metadata_keys_) {
      if (happening.unfixed_keys.contains(key)) {
        continue;
      }
      if (const auto value = happening.metadata.find(key); value != happening.metadata.end()) {
        entry[holder][prefix + key] = value->second;
      } else {
        entry[holder + "_absent"].push_back(prefix + key);
      }
    }
  }

  [[nodiscard]] Json entry_for(const Happening& happening, Facts facts, bool fails,
                               bool with_metadata = true) const {
    Json entry = marked_entry(happening.actor);
    entry["name"] = happening.call != nullptr ? kind_of(*happening.call).span : happening.name;
    if (happening.call != nullptr && !of_spans_) {
      entry["type"] = kind_of(*happening.call).observation_type;
    }
    if (happening.outcome != Happening::Outcome::unfixed) {
      add_status(entry, fails);
    }
    // An observation that may be a warning may also say why (§8.4.3).
    if (!of_spans_ && facts.values.at("level") == open_fact) {
      facts.values["category"] = open_fact;
    }
    add_fields(entry, surface_, facts, scenario_);
    if (with_metadata) {
      add_metadata(entry, happening);
    }
    return entry;
  }

  /// Instances that nothing asserted tells apart are written once, with their number.
  Json children_of(const Happening& parent) {
    Json children = Json::array();
    for (const Happening& child : parent.children) {
      add(child, children);
    }
    const auto is_like_first = [&](const Json& child) { return child == children.front(); };
    if (parent.actor == Actor::dispatcher && children.size() > 1 &&
        std::ranges::all_of(children, is_like_first)) {
      Json counted = {{"name", parent.name}, {"count", children.size()}};
      counted.update(children.front());
      return Json::array({std::move(counted)});
    }
    return children;
  }

  /// An engine may add spans of its own below a call, as its HTTP client's. A call that its client
  /// retries has a span for each attempt (§5.5), and one generation (§8.3).
  void add_call(const Happening& call, Json& siblings) const {
    if (of_spans_ && call.call->kind == Step::Kind::llm && scenario_.options.without_llm_spans) {
      return;
    }
    if (of_spans_ && call.call->retried) {
      siblings.push_back(entry_for(call, facts_of_refused_attempt(call, scenario_), true));
    }
    siblings.push_back(entry_for(call, facts_of(call, scenario_), call.raised));
  }

  void add(const Happening& happening, Json& siblings) {
    if (is_unplaced(happening)) {
      add_anywhere(happening);
      return;
    }
    if (happening.call != nullptr) {
      add_call(happening, siblings);
      return;
    }
    Json entry = entry_for(happening, facts_of(happening, scenario_), happening.raised);
    // Unplaced instances are not looked for in traces of their own.
    const Unit& unit = *happening.unit;
    if (unit.detached && !(unit.dispatches() && is_set(unit.units.front().unplaced))) {
      if (happening.actor == Actor::subgraph) {
        detach(happening, entry);
      } else {
        for (const Happening& instance : happening.children) {
          detach(instance, entry);
        }
      }
      put_list(entry, "children", Json::array());
    } else if (happening.cancelled.empty()) {
      put_list(entry, "children", children_of(happening));
    } else if (Json sure = children_of(happening); !sure.empty()) {
      entry["children_include"] = std::move(sure);
    }
    siblings.push_back(std::move(entry));
  }

  /// Gives a subgraph or an instance its own trace, to which its dispatcher links (§4.4, §8.5).
  void detach(const Happening& happening, Json& dispatcher) {
    Facts facts = facts_of(happening, scenario_);
    facts.values["detached"] = open_fact;
    facts.values["detached_traces"] = open_fact;
    Json top = entry_for(happening, std::move(facts), happening.raised);
    if (happening.actor == Actor::subgraph) {
      // §4.5 and the spec's fixtures disagree on its name.
      top.erase("name");
    }
    put_list(top, "children", children_of(happening));
    Json root = root_entry(facts_of_detached_trace(happening, scenario_), happening.raised);
    put_list(root, of_spans_ ? "children" : "observations", Json::array({std::move(top)}));
    if (of_spans_) {
      const std::string token = std::format("<trace_id_{}>", detached_.size() + 1);
      dispatcher["links"].push_back({{"target_trace_id", token}});
      root = Json{{"trace_id", token}, {"span_tree", Json::array({root})}};
    }
    detached_.push_back(std::move(root));
  }

  Surface surface_;
  bool of_spans_;
  const Scenario& scenario_;
  std::vector<std::string> metadata_keys_;
  /// Some part is unplaced.
  bool loose_ = false;
  Json detached_ = Json::array();
  Json anywhere_ = Json::array();
};

}  // namespace

void expect_trees(Json& block, Surface surface, const Happening& invocation,
                  const Scenario& scenario) {
  TreeWriter(surface, scenario).write(block, invocation);
}

}  // namespace conform::explore
