// Follows the spec's prose alone. Nothing here may come from an engine, the reference included.

#include "harness/explore/oracle.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "harness/explore/model/reach.hpp"
#include "harness/explore/model/state.hpp"

namespace conform::explore {
namespace {

using Outcome = Happening::Outcome;

Actor actor_of_node(const Unit& node) {
  if (node.kind == Unit::Kind::subgraph) {
    return Actor::subgraph;
  }
  return node.dispatches() ? Actor::dispatcher : Actor::node;
}

Json initial_state(const Unit& graph) {
  Json state = state_fields(graph, true);
  for (Json& field : state) {
    field = Json(field.at("default"));
  }
  return state;
}

void extend(Json& list, const Json& items) {
  list.insert(list.end(), items.begin(), items.end());
}

/// A failure cancels the other lanes wherever they have got to (pipeline-utilities §9.5, §11.5).
/// Only a lane that alone fails is sure to have run, with those that a serial fan-out ran before
/// it.
void cancel_siblings(Happening& dispatcher) {
  std::vector<Happening> lanes = std::exchange(dispatcher.children, {});
  const auto first = std::ranges::find_if(lanes, &Happening::raised);
  const bool alone = std::ranges::count_if(lanes, &Happening::raised) == 1;
  for (auto lane = lanes.begin(); lane != lanes.end(); ++lane) {
    const bool ran = dispatcher.unit->serial ? lane <= first : alone && lane == first;
    (ran ? dispatcher.children : dispatcher.cancelled).push_back(std::move(*lane));
  }
}

/// Runs a scenario one lane after another, and then leaves open what another order could change.
/// Each function that runs something says whether it succeeded.
class Oracle {
 public:
  Happening invoke(const Unit& root) {
    Happening invocation = begin(Actor::invocation, root);
    open_.push_back(&invocation);
    states_.push_back(initial_state(root));
    invocation.states = states_;
    invocation.raised = !run_graph(root);
    invocation.outcome = invocation.raised ? Outcome::fails : Outcome::succeeds;
    invocation.state_after = states_.back();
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
    happening.raised = !succeeded;
    // §4.2 gives the status of a node's attempts, and not of what merely wraps them.
    if (happening.actor == Actor::lane || happening.actor == Actor::subgraph) {
      happening.outcome = failures_ == failures_before ? Outcome::succeeds : Outcome::unfixed;
    } else {
      happening.outcome = succeeded ? Outcome::succeeds : Outcome::fails;
      happening.state_after = states_.back();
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
    bool succeeded = false;
    for (attempt_ = 0; attempt_ < attempts_of(unit) && !succeeded; ++attempt_) {
      succeeded = once();
      if (!succeeded) {
        metadata_ = baseline;
        next_step_.reset();
      }
    }
    attempt_ = outer_attempt;
    return succeeded;
  }

  [[nodiscard]] bool is_reached(const Unit& node) const {
    if (node.route == Unit::Route::last_instance) {
      return lineage_.back().instance == open_.at(open_.size() - 2)->unit->instances - 1;
    }
    return node.route != Unit::Route::bypassed;
  }

  /// An edge sees the state after its node's update (graph-engine §3).
  bool run_graph(const Unit& graph) {
    for (auto node = graph.units.begin(); node != graph.units.end();) {
      if (is_reached(*node) && !through_middleware(*node, [&] { return attempt_node(*node); })) {
        return false;
      }
      node = node->loops && states_.back().at("done") == false ? graph.units.begin() : node + 1;
    }
    return true;
  }

  /// Runs an inner graph from its own first state, and gives its trail.
  bool run_inner(const Unit& graph, Json& trail) {
    states_.push_back(initial_state(graph));
    if (graph.kind == Unit::Kind::instance &&
        !items_field(*open_.at(open_.size() - 2)->unit).empty()) {
      states_.back()["item"] = item_of(lineage_.back().instance.value_or(0));
    }
    const bool succeeded = run_graph(graph);
    trail = std::move(states_.back().at("trail"));
    states_.pop_back();
    return succeeded;
  }

  bool attempt_node(const Unit& node) {
    Happening happening = begin(actor_of_node(node), node);
    happening.states = states_;
    if (node.kind != Unit::Kind::subgraph && next_step_) {
      happening.step = (*next_step_)++;
    }
    return enclose(std::move(happening), [&] {
      Json trail = Json::array();
      if (!run_node(node, trail)) {
        return false;
      }
      Json& state = states_.back();
      extend(state.at("trail"), trail);
      if (node.loops) {
        state.at("done") = std::exchange(state.at("primed"), true);
      }
      return true;
    });
  }

  bool run_node(const Unit& node, Json& trail) {
    if (node.kind == Unit::Kind::function) {
      return run_body(node, trail);
    }
    if (node.dispatches()) {
      return dispatch(node, trail);
    }
    lineage_.push_back({.node = node.name});
    const bool succeeded = run_inner(node, trail);
    lineage_.pop_back();
    return succeeded;
  }

  /// Results are merged in the order of the instances or branches, without those that failed
  /// (pipeline-utilities §9.4, §9.5 and §11.4).
  bool dispatch(const Unit& node, Json& trail) {
    // Whether the nodes of a lane count as steps of the invocation is not said.
    next_step_.reset();
    bool succeeded = true;
    for (const Unit& lane : node.units) {
      for (int index = 0; index < node.instances && !lane.skipped; ++index) {
        Json result;
        if (run_lane(node, lane, index, result)) {
          extend(trail, node.kind == Unit::Kind::fan_out ? Json::array({result}) : result);
        } else {
          succeeded = node.collects;
        }
      }
    }
    if (!succeeded && node.can_cancel()) {
      cancel_siblings(*open_.back());
      spare_from_cancelled_metadata(open_, node);
    }
    return succeeded;
  }

  /// A lane has one span however often its middleware runs it (§4.3), and its own copy of the
  /// metadata (§3.4).
  bool run_lane(const Unit& dispatcher, const Unit& lane, int index, Json& trail) {
    const bool is_instance = lane.kind == Unit::Kind::instance;
    lineage_.push_back(is_instance ? Crossing{.node = dispatcher.name, .instance = index}
                                   : Crossing{.node = dispatcher.name, .branch = lane.name});
    std::map<std::string, std::string> outside = metadata_;
    Happening happening = begin(Actor::lane, lane);
    happening.name = is_instance ? dispatcher.name : lane.name;
    const bool succeeded = enclose(std::move(happening), [&] {
      return through_middleware(
          lane, [&] { return lane.has_body() ? run_body(lane, trail) : run_inner(lane, trail); });
    });
    metadata_ = std::move(outside);
    lineage_.pop_back();
    return succeeded;
  }

  bool run_body(const Unit& unit, Json& trail) {
    perform(unit.body, unit, Actor::body_call);
    std::vector<std::optional<int>> instances;
    std::ranges::transform(lineage_, std::back_inserter(instances), &Crossing::instance);
    const bool fails =
        unit.fails() || (unit.flaky && has_failed_.emplace(&unit, std::move(instances)).second);
    failures_ += fails ? 1 : 0;
    trail = Json::array({unit.name});
    return !fails;
  }

  /// A call belongs to whatever encloses it in the graph (§5.5, proposal 0124). For middleware that
  /// is never the node that it wraps.
  void perform(const Script& script, const Unit& unit, Actor actor) {
    for (const Step& step : script) {
      if (step.is_call()) {
        Happening& call = open_.back()->children.emplace_back(begin(actor, unit));
        call.call = &step;
        call.raised = step.fails;
        call.outcome = step.fails ? Outcome::fails : Outcome::succeeds;
      } else if (step.kind == Step::Kind::metadata) {
        const std::string value =
            step.from_item ? item_of(lineage_.back().instance.value_or(0)) : plain_metadata;
        metadata_[step.metadata_key()] = value;
        spread_metadata(open_, step, value);
      }
    }
  }

  /// From the invocation inwards.
  std::vector<Happening*> open_;
  std::vector<Crossing> lineage_;
  /// Of the graphs that have been entered, outermost first.
  std::vector<Json> states_;
  int attempt_ = 0;
  /// Unset once the spec no longer fixes it.
  std::optional<int> next_step_ = 0;
  std::map<std::string, std::string> metadata_;
  std::set<std::pair<const Unit*, std::vector<std::optional<int>>>> has_failed_;
  int failures_ = 0;
};

}  // namespace

Happening predict(const Scenario& scenario) {
  return Oracle().invoke(scenario.root);
}

}  // namespace conform::explore
