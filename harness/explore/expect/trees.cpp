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
  }

  void write(Json& block, const Happening& invocation) && {
    Json root = root_entry(facts_of(invocation, scenario_), invocation.raised);
    add_metadata(root, invocation);
    root[of_spans_ ? "children" : "observations"] = children_of(invocation);
    if (detached_.empty()) {
      block[of_spans_ ? "span_tree" : "langfuse_trace"] = of_spans_ ? Json::array({root}) : root;
      return;
    }
    detached_.insert(detached_.begin(),
                     of_spans_ ? Json{{"span_tree", Json::array({root})}} : root);
    block[of_spans_ ? "traces" : "langfuse_traces"] = std::move(detached_);
  }

 private:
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

  [[nodiscard]] Json entry_for(const Happening& happening, Facts facts, bool fails) const {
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
    add_metadata(entry, happening);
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
    if (happening.call != nullptr) {
      add_call(happening, siblings);
      return;
    }
    Json entry = entry_for(happening, facts_of(happening, scenario_), happening.raised);
    if (happening.unit->detached) {
      if (happening.actor == Actor::subgraph) {
        detach(happening, entry);
      } else {
        for (const Happening& instance : happening.children) {
          detach(instance, entry);
        }
      }
      entry["children"] = Json::array();
    } else if (happening.cancelled.empty()) {
      entry["children"] = children_of(happening);
    } else if (!happening.children.empty()) {
      entry["children_include"] = children_of(happening);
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
    top["children"] = children_of(happening);
    Json root = root_entry(facts_of_detached_trace(happening, scenario_), happening.raised);
    root[of_spans_ ? "children" : "observations"] = Json::array({std::move(top)});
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
  Json detached_ = Json::array();
};

}  // namespace

void expect_trees(Json& block, Surface surface, const Happening& invocation,
                  const Scenario& scenario) {
  TreeWriter(surface, scenario).write(block, invocation);
}

}  // namespace conform::explore
