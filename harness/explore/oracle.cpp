// Follows the spec's prose alone. Nothing here may come from an engine, the reference included.

#include "harness/explore/oracle.hpp"

#include <ranges>
#include <utility>

namespace conform::explore {
namespace {

using Outcome = Happening::Outcome;

Actor actor_of_node(const Unit& node) {
  if (node.kind == Unit::Kind::subgraph) {
    return Actor::subgraph;
  }
  return node.dispatches() ? Actor::dispatcher : Actor::node;
}

void leave_unfixed(Happening& happening, const std::string& key) {
  happening.metadata.erase(key);
  happening.unfixed_keys.insert(key);
}

/// Runs a scenario one lane after another, which no normalised scenario can tell from any other
/// order. Each function that runs something says whether it succeeded.
class Oracle {
 public:
  Happening invoke(const Unit& root) {
    Happening invocation = begin(Actor::invocation, root);
    open_.push_back(&invocation);
    run_graph(root);
    return invocation;
  }

 private:
  [[nodiscard]] Happening begin(Actor actor, const Unit& unit) const {
    return {.actor = actor,
            .name = unit.name,
            .unit = &unit,
            .lineage = lineage_,
            .attempt = attempt_,
            .metadata = metadata_};
  }

  /// Runs `inside` with the happening open, and adds it to the one that encloses it (§4.3).
  template <class Inside>
  bool enclose(Happening happening, const Inside& inside) {
    const int failures_before = failures_;
    open_.push_back(&happening);
    const bool succeeded = inside();
    open_.pop_back();
    // §4.2 gives the status of a node's attempts, and not of what merely wraps them.
    if (happening.actor == Actor::lane || happening.actor == Actor::subgraph) {
      happening.outcome = failures_ == failures_before ? Outcome::succeeds : Outcome::unfixed;
    } else {
      happening.outcome = succeeded ? Outcome::succeeds : Outcome::fails;
    }
    open_.back()->children.push_back(std::move(happening));
    return succeeded;
  }

  /// Runs `inside` within the unit's middleware. A retry discards the metadata of a failed attempt
  /// (§3.4), and its count shadows that of an outer one (graph-engine §6).
  template <class Inside>
  bool through_middleware(const Unit& unit, const Inside& inside) {
    const auto once = [&] {
      perform(unit.pre, unit, Actor::middleware_call);
      const std::size_t wrapped = open_.back()->children.size();
      if (!inside()) {
        return false;
      }
      perform(unit.post, unit, Actor::middleware_call);
      if (!unit.is_lane()) {
        spare_from_late_metadata(open_.back()->children.at(wrapped), unit.post);
      }
      return true;
    };
    if (!unit.retried) {
      return once();
    }
    const int outer_attempt = attempt_;
    const std::map<std::string, std::string> baseline = metadata_;
    for (attempt_ = 0; !once(); ++attempt_) {
      metadata_ = baseline;
    }
    attempt_ = outer_attempt;
    return true;
  }

  /// §4.1 lets a node's span close before or after the post phase of its middleware, and its lanes
  /// may close with it.
  static void spare_from_late_metadata(Happening& node, const Script& post) {
    for (const Step& step : post) {
      if (step.kind != Step::Kind::metadata) {
        continue;
      }
      leave_unfixed(node, step.metadata_key());
      for (Happening& child : node.children) {
        if (child.actor == Actor::lane) {
          leave_unfixed(child, step.metadata_key());
        }
      }
    }
  }

  bool run_graph(const Unit& graph) {
    for (const Unit& node : graph.units) {
      const auto attempt = [&] {
        return enclose(begin(actor_of_node(node), node), [&] { return run_node(node); });
      };
      if (!through_middleware(node, attempt)) {
        return false;
      }
    }
    return true;
  }

  bool run_node(const Unit& node) {
    if (node.kind == Unit::Kind::function) {
      return run_body(node);
    }
    if (node.kind == Unit::Kind::subgraph) {
      lineage_.push_back({.node = node.name});
      const bool succeeded = run_graph(node);
      lineage_.pop_back();
      return succeeded;
    }
    bool succeeded = true;
    for (const Unit& lane : node.units) {
      for (int index = 0; index < node.instances && !lane.skipped; ++index) {
        succeeded = run_lane(node, lane, index) && succeeded;
      }
    }
    return succeeded;
  }

  /// A lane has one span however often its middleware runs it (§4.3), and its own copy of the
  /// metadata (§3.4).
  bool run_lane(const Unit& dispatcher, const Unit& lane, int index) {
    const bool is_instance = lane.kind == Unit::Kind::instance;
    lineage_.push_back(is_instance ? Crossing{.node = dispatcher.name, .instance = index}
                                   : Crossing{.node = dispatcher.name, .branch = lane.name});
    std::map<std::string, std::string> outside = metadata_;
    Happening happening = begin(Actor::lane, lane);
    happening.name = is_instance ? dispatcher.name : lane.name;
    const bool succeeded = enclose(std::move(happening), [&] {
      return through_middleware(lane,
                                [&] { return lane.has_body() ? run_body(lane) : run_graph(lane); });
    });
    metadata_ = std::move(outside);
    lineage_.pop_back();
    return succeeded;
  }

  bool run_body(const Unit& unit) {
    perform(unit.body, unit, Actor::body_call);
    std::vector<std::optional<int>> instances;
    instances.reserve(lineage_.size());
    for (const Crossing& crossing : lineage_) {
      instances.push_back(crossing.instance);
    }
    const bool fails = unit.flaky && has_failed_.emplace(&unit, std::move(instances)).second;
    failures_ += fails ? 1 : 0;
    return !fails;
  }

  /// A call belongs to whatever encloses it in the graph (§5.5, proposal 0124). For middleware that
  /// is never the node that it wraps.
  void perform(const Script& script, const Unit& unit, Actor actor) {
    for (const Step& step : script) {
      if (step.is_call()) {
        open_.back()->children.emplace_back(begin(actor, unit)).call = &step;
      } else if (step.kind == Step::Kind::metadata) {
        augment(step);
      }
    }
  }

  /// New metadata reaches what is open on its own path, but for the shared parents (§3.4).
  void augment(const Step& step) {
    const std::string key = step.metadata_key();
    const std::string value =
        step.from_item ? item_of(lineage_.back().instance.value_or(0)) : plain_metadata;
    metadata_[key] = value;
    bool above_fork = false;
    for (Happening* enclosing : std::views::reverse(open_)) {
      if (enclosing->actor == Actor::dispatcher) {
        above_fork = true;
      } else if (!above_fork || (enclosing->actor == Actor::lane && !step.from_item)) {
        enclosing->metadata[key] = value;
      } else if (enclosing->actor != Actor::invocation) {
        // Lanes would race to set it. And §3.4 both updates a subgraph and spares what is shared.
        leave_unfixed(*enclosing, key);
      }
    }
  }

  /// From the invocation inwards.
  std::vector<Happening*> open_;
  std::vector<Crossing> lineage_;
  int attempt_ = 0;
  std::map<std::string, std::string> metadata_;
  std::set<std::pair<const Unit*, std::vector<std::optional<int>>>> has_failed_;
  int failures_ = 0;
};

}  // namespace

Happening predict(const Scenario& scenario) {
  return Oracle().invoke(scenario.root);
}

}  // namespace conform::explore
