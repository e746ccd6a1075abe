#include "harness/explore/placements.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>

#include "harness/base/random.hpp"
#include "harness/base/text.hpp"
#include "harness/plan/expression.hpp"

namespace conform::explore {
namespace {

/// Longer than a call to the mock takes, so that another task can make one meanwhile.
constexpr int placed_delay_ms = 5;
constexpr std::size_t most_pauses_described = 3;

/// In the order of `Pause`.
constexpr std::array pause_phrases{"a yield", "a wait for event delivery", "a delay",
                                   "a delay of the first instance"};

/// What a step that observers hear of is called, or nothing for any other step.
std::string_view observed_step(const Json& step) {
  static const std::map<std::string, std::string_view> phrases{
      {"complete", "the LLM call"},
      {"embed", "the embedding call"},
      {"rerank", "the rerank call"},
      {"tool", "the tool call"},
      {"set_metadata", "setting metadata"}};
  const auto found = phrases.find(text_member(step, "do"));
  return found != phrases.end() ? found->second : "";
}

/// Adds the graphs that run inside a fan-out, from `name` downwards.
void find_instance_graphs(const Json& graphs, const std::string& name, bool inside,
                          std::set<std::string>& found) {
  if (inside && !found.insert(name).second) {
    return;
  }
  for (const Json& node : member(member(graphs, name), "nodes")) {
    if (node.contains("fan_out")) {
      find_instance_graphs(graphs, text_member(node["fan_out"], "graph"), true, found);
    } else if (inside) {
      find_instance_graphs(graphs, text_member(member(node, "subgraph"), "graph"), true, found);
      for (const Json& branch : member(member(node, "parallel_branches"), "branches")) {
        find_instance_graphs(graphs, text_member(branch, "graph"), true, found);
      }
    }
  }
}

}  // namespace

Placements::Placements(const Json& plan, const protocol::Description& adapter)
    : plan_(plan), has_barrier_(std::ranges::count(adapter.features, "graph.drain_events") > 0) {
  const Json& graphs = member(plan, "graphs");
  std::set<std::string> instance_graphs;
  for (const auto& graph : graphs.items()) {
    find_instance_graphs(graphs, graph.key(), false, instance_graphs);
  }
  for (const auto& graph : graphs.items()) {
    const bool is_root = graph.key().starts_with('@');
    add_unit(graph.value(), Json::json_pointer("/graphs") / graph.key(),
             is_root ? "the outermost graph" : std::format("graph `{}`", graph.key()),
             instance_graphs.contains(graph.key()));
  }
}

/// A unit is a graph, a node, a fan-out's instances or a branch.
void Placements::add_unit(const Json& unit, const Json::json_pointer& at, const std::string& name,
                          bool in_fan_out) {
  const Json& middleware = member(unit, "middleware");
  for (std::size_t index = 0; index < middleware.size(); ++index) {
    for (const std::string phase : {"pre", "post", "on_error"}) {
      if (middleware[index].contains(phase)) {
        add_steps(at / "middleware" / index / phase, "the middleware of " + name, false,
                  in_fan_out);
      }
    }
  }
  if (unit.contains("steps")) {
    add_steps(at / "steps", name, true, in_fan_out);
  }
  if (unit.contains("fan_out")) {
    add_unit(unit["fan_out"], at / "fan_out", "the instances of " + name, true);
  }
  for (const auto& list : {at / "nodes", at / "parallel_branches" / "branches"}) {
    for (std::size_t index = 0; plan_.contains(list / index); ++index) {
      const Json& inner = plan_.at(list / index);
      add_unit(inner, list / index, std::format("`{}` in {}", text_member(inner, "name"), name),
               in_fan_out);
    }
  }
}

void Placements::add_steps(const Json::json_pointer& list, const std::string& owner, bool is_body,
                           bool in_fan_out) {
  // Instances share their steps, so only a delay of one of them can change their order.
  const Pause delay = in_fan_out ? Pause::first_instance_delay : Pause::delay;
  if (is_body) {
    places_.push_back({list, 0, "at the start of " + owner, {Pause::yield, delay}});
  }
  const Json& steps = plan_.at(list);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const std::string_view step = observed_step(steps[index]);
    if (step.empty()) {
      continue;
    }
    if (index > 0 || !is_body) {
      places_.push_back({list, index, std::format("before {} in {}", step, owner), {delay}});
    }
    places_.push_back({list,
                       index + 1,
                       std::format("after {} in {}", step, owner),
                       {Pause::yield, has_barrier_ ? Pause::barrier : Pause::delay}});
  }
}

double Placements::total() const {
  double product = 1;
  for (const Place& place : places_) {
    product *= static_cast<double>(place.pauses.size() + 1);
  }
  return product - 1;
}

std::vector<Placements::Choice> Placements::every_choice() const {
  std::vector<Choice> all{Choice(places_.size())};
  for (std::size_t place = 0; place < places_.size(); ++place) {
    const std::size_t without = all.size();
    for (std::size_t pause = 1; pause <= places_[place].pauses.size(); ++pause) {
      for (std::size_t index = 0; index < without; ++index) {
        all.emplace_back(Choice(all[index]))[place] = static_cast<std::uint8_t>(pause);
      }
    }
  }
  all.erase(all.begin());
  std::ranges::stable_sort(all, std::greater(),
                           [](const Choice& choice) { return std::ranges::count(choice, 0); });
  return all;
}

std::vector<Placements::Choice> Placements::choices(std::size_t most) const {
  if (total() <= static_cast<double>(most)) {
    return every_choice();
  }
  std::vector<Choice> chosen;
  std::set<Choice> seen{Choice(places_.size())};
  const auto offer = [&](const auto& pause_at) {
    Choice choice;
    for (std::size_t place = 0; place < places_.size() && chosen.size() < most; ++place) {
      const std::size_t pause = pause_at(place);
      choice.push_back(pause <= places_[place].pauses.size() ? static_cast<std::uint8_t>(pause)
                                                             : 0);
    }
    if (chosen.size() < most && seen.insert(choice).second) {
      chosen.push_back(std::move(choice));
    }
  };
  constexpr std::array<std::size_t, 2> pauses{1, 2};
  for (const std::size_t pause : pauses) {
    offer([&](std::size_t /*place*/) { return pause; });
  }
  for (std::size_t only = 0; only < places_.size(); ++only) {
    for (const std::size_t pause : pauses) {
      offer([&](std::size_t place) { return place == only ? pause : 0; });
    }
  }
  Random random(0);
  while (chosen.size() < most) {
    offer([&](std::size_t place) { return random.below(places_[place].pauses.size() + 1); });
  }
  return chosen;
}

Json Placements::plan_with(const Choice& choice) const {
  const Json sleep = {{"do", "sleep"}, {"ms", placed_delay_ms}};
  const Json is_first = plan::operation("==", {plan::operation("fan_out_index"), 0});
  const std::array<Json, 4> steps{Json{{"do", "yield"}}, Json{{"do", "await_delivery"}}, sleep,
                                  plan::guarded(sleep, is_first)};
  Json changed = plan_;
  // From the end, so that no insertion moves a place that is still to come.
  for (std::size_t index = places_.size(); index-- > 0;) {
    if (const Place& place = places_[index]; choice[index] > 0) {
      const Pause pause = place.pauses[choice[index] - 1U];
      Json& list = changed.at(place.list);
      list.insert(list.begin() + static_cast<std::ptrdiff_t>(place.index),
                  steps.at(static_cast<std::size_t>(pause)));
      Json& features = changed["features"];
      if (pause == Pause::barrier &&
          std::ranges::count(features, Json("graph.drain_events")) == 0) {
        features.push_back("graph.drain_events");
      }
    }
  }
  return changed;
}

std::string Placements::describe(const Choice& choice) const {
  std::vector<std::string> phrases;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    if (const Place& place = places_[index]; choice[index] > 0) {
      const auto pause = static_cast<std::size_t>(place.pauses[choice[index] - 1U]);
      phrases.push_back(std::format("{} {}", pause_phrases.at(pause), place.where));
    }
  }
  if (phrases.size() > most_pauses_described) {
    const std::size_t more = phrases.size() - most_pauses_described;
    phrases.resize(most_pauses_described);
    phrases.push_back(counted(more, "more pause"));
  }
  return join(phrases, ", and ");
}

}  // namespace conform::explore
