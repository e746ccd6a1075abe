#include "harness/explore/model/shapes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <string_view>

#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// Each in the order of its enumeration.
constexpr std::array<std::string_view, 8> kind_words{"/invocation", "/function", "/subgraph",
                                                     "/fan_out",    "/branches", "/instance",
                                                     "/branch",     "/callable"};
constexpr std::array<std::string_view, 8> fault_words{"",
                                                      "raises",
                                                      "failing_call",
                                                      "reducer_error",
                                                      "edge_exception",
                                                      "routing_error",
                                                      "fails_first_run",
                                                      "killed"};
constexpr std::array<std::string_view, 4> route_words{"", "routed", "bypassed", "last_instance"};

/// The traits that are met on the way down to one unit or step.
using Descent = std::vector<std::string_view>;

void add_traits(Descent& descent, std::initializer_list<std::pair<bool, std::string_view>> traits) {
  for (const auto& [holds, word] : traits) {
    if (holds && !word.empty()) {
      descent.push_back(word);
    }
  }
}

/// Gathers the nodes by their namespaces. Only those in sibling branches can share one.
void gather_namesakes(const Unit& unit, std::string path,
                      std::map<std::string, std::vector<const Unit*>>& nodes) {
  if (!unit.is_lane() && unit.kind != Unit::Kind::invocation) {
    if (unit.name.empty()) {
      return;
    }
    path += "/" + unit.name;
    nodes[path].push_back(&unit);
  }
  for (const Unit& inner : unit.units) {
    gather_namesakes(inner, path, nodes);
  }
}

/// The nodes that have the namespace of another fan-out or parallel-branches node.
std::set<const Unit*> twins_of_dispatchers(const Unit& unit) {
  std::set<const Unit*> twins;
  for_each_unit(unit, [&](const Unit& fork) {
    std::map<std::string, std::vector<const Unit*>> nodes;
    for (const Unit& branch :
         fork.kind == Unit::Kind::branches ? std::span(fork.units) : std::span<const Unit>()) {
      gather_namesakes(branch, "", nodes);
    }
    for (const auto& [path, namesakes] : nodes) {
      const auto dispatchers = std::ranges::count_if(namesakes, &Unit::dispatches);
      for (const Unit* node : namesakes) {
        if (dispatchers > (node->dispatches() ? 1 : 0)) {
          twins.insert(node);
        }
      }
    }
  });
  return twins;
}

class Descents {
 public:
  /// The incidental traits are those that shrinking gives a unit, or takes from it, by the way.
  Descents(const Scenario& scenario, bool with_incidental) : incidental_(with_incidental) {
    if (incidental_) {
      twins_ = twins_of_dispatchers(scenario.root);
    }
    const Options& options = scenario.options;
    Descent top{kind_words.front()};
    add_traits(top, {{options.payloads, "payloads"},
                     {options.state_payload, "state_payload"},
                     {options.without_genai, "without_genai"},
                     {options.without_llm_spans, "without_llm_spans"},
                     {options.metrics, "metrics"},
                     {options.caller, "caller"},
                     {options.in_memory, "in_memory"}});
    add(scenario.root, top, "");
  }

  std::vector<Descent> all;

 private:
  /// `branch` names the innermost branch around the unit.
  void add(const Unit& unit, Descent above, std::string_view branch) {
    const bool repeats_branch =
        !branch.empty() && std::ranges::any_of(unit.units, [&](const Unit& lane) {
          return lane.kind == Unit::Kind::callable && lane.name == branch;
        });
    const bool fails_inside =
        any_unit(unit, [](const Unit& inner) { return inner.flaky || inner.fails(); });
    add_traits(above, {{!unit.name.empty(), "shared_name"},
                       {unit.lanes() > 1, "several_lanes"},
                       {unit.units.size() > 1 && !unit.dispatches(), "several_nodes"},
                       {unit.retried, "retried"},
                       {unit.flaky, "flaky"},
                       {unit.skipped, "skipped"},
                       {unit.serial, "serial"},
                       {unit.collects, "collects"},
                       {unit.detached, "detached"},
                       {unit.loops, "loops"},
                       {true, fault_words.at(static_cast<std::size_t>(unit.fault))},
                       {true, route_words.at(static_cast<std::size_t>(unit.route))},
                       {incidental_ && fails_inside, "has_failure"},
                       {incidental_ && any_unit(unit, &Unit::loops), "has_loop"},
                       {incidental_ && unit.cancels(), "cancels"},
                       {twins_.contains(&unit), "twin_of_dispatcher"},
                       {incidental_ && repeats_branch, "callable_namesake"}});
    all.push_back(above);
    for (const auto& [site, script] :
         {std::pair{"/pre", &unit.pre}, {"/body", &unit.body}, {"/post", &unit.post}}) {
      for (auto step = script->begin(); step != script->end(); ++step) {
        all.emplace_back(above).emplace_back(site);
        describe(*step, std::any_of(step + 1, script->end(), std::mem_fn(&Step::is_pause)));
      }
    }
    for (auto inner = unit.units.begin(); inner != unit.units.end(); ++inner) {
      const bool is_placed = incidental_ && !inner->is_lane();
      Descent below = above;
      add_traits(below,
                 {{true, kind_words.at(static_cast<std::size_t>(inner->kind))},
                  {is_placed && inner == unit.units.begin(), "first"},
                  {is_placed && inner + 1 == unit.units.end(), "last"},
                  {is_placed && std::any_of(inner, unit.units.end(), std::mem_fn(&Unit::loops)),
                   "in_loop"}});
      add(*inner, std::move(below), unit.kind == Unit::Kind::branch ? unit.name : branch);
    }
  }

  void describe(const Step& step, bool then_pauses) {
    add_traits(all.back(), {{step.is_call(), "call"},
                            {step.is_pause() || step.delayed, "pause"},
                            {step.kind == Step::Kind::metadata, "metadata"},
                            {step.retried, "retried_call"},
                            {step.from_item, "item"},
                            {incidental_ && step.fails, "fails"},
                            {incidental_ && then_pauses, "then_pauses"}});
    if (step.kind < Step::Kind::user_span && (incidental_ || step.variant > 0)) {
      all.back().emplace_back(kind_of(step).word);
      all.back().emplace_back(variant_of(step).at("name").get_ref<const std::string&>());
    }
  }

  bool incidental_;
  std::set<const Unit*> twins_;
};

bool is_subsequence(const Descent& part, const Descent& whole) {
  auto wanted = part.begin();
  for (const std::string_view trait : whole) {
    wanted += wanted != part.end() && *wanted == trait ? 1 : 0;
  }
  return wanted == part.end();
}

}  // namespace

std::vector<std::string> shapes_of(const Scenario& scenario) {
  std::vector<std::string> shapes;
  const Descents descents(scenario, true);
  for (const Descent& descent : descents.all) {
    std::string& text = shapes.emplace_back();
    for (const std::string_view word : descent) {
      text.append(word.starts_with('/') ? "" : " ").append(word);
    }
  }
  return shapes;
}

std::size_t size_of(const Scenario& scenario) {
  return Descents(scenario, false).all.size();
}

bool holds_part(const Scenario& whole, const Scenario& part) {
  const Descents offered(whole, false);
  return std::ranges::all_of(Descents(part, false).all, [&](const Descent& wanted) {
    return std::ranges::any_of(offered.all,
                               [&](const Descent& one) { return is_subsequence(wanted, one); });
  });
}

}  // namespace conform::explore
