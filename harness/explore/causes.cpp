#include "harness/explore/causes.hpp"

#include <algorithm>
#include <iterator>

#include "harness/explore/model/shapes.hpp"

namespace conform::explore {
namespace {

/// A symptom that has been shrunk to this many scenarios is hardly tied to a scenario at all, as
/// with an engine that fails at random. Its further cases join the first cause.
constexpr std::size_t most_precedents = 40;

bool same_fixture(const Failure& left, const Failure& right) {
  return write_document(left.scenario).fixture == write_document(right.scenario).fixture;
}

/// One node, with and without a call, by itself and in each construct.
std::vector<Scenario> plainest_scenarios(const Repertoire& repertoire) {
  std::vector<Unit> nodes{{}};
  if (!repertoire.calls.empty()) {
    nodes.push_back({.body = {{.kind = repertoire.calls.front()}}});
  }
  for (const Unit::Kind kind : repertoire.composites) {
    Unit holder{.kind = kind, .units = {nodes.front()}};
    if (holder.dispatches()) {
      const bool is_fan_out = kind == Unit::Kind::fan_out;
      holder.units = {{.kind = is_fan_out ? Unit::Kind::instance : Unit::Kind::branch,
                       .units = {nodes.front()}}};
    }
    nodes.push_back(std::move(holder));
  }
  std::vector<Scenario> scenarios;
  for (const Unit& node : nodes) {
    scenarios.emplace_back(Scenario{.checks = repertoire.checks}).root.units = {node};
  }
  return scenarios;
}

}  // namespace

void Causes::add(const Scenario& scenario, const Trial& trial, std::size_t case_index) {
  std::map<Symptom, std::size_t> cause_of_family;
  for (const Symptom& symptom : leading(trial.symptoms)) {
    const auto [known, is_new] = cause_of_family.try_emplace(symptom.family());
    if (is_new) {
      known->second = cause_of({scenario, symptom}, trial.result);
    }
    causes_[known->second].symptoms.insert(symptom);
    causes_[known->second].cases.insert(case_index);
  }
}

std::vector<Symptom> Causes::leading(std::vector<Symptom> symptoms) {
  for (Symptom& symptom : symptoms) {
    symptom.widespread = symptom.surface != Surface::none && is_widespread(symptom);
  }
  std::vector<Symptom> kept;
  std::ranges::copy_if(symptoms, std::back_inserter(kept), [&](const Symptom& symptom) {
    return std::ranges::none_of(
        symptoms, [&](const Symptom& other) { return symptom.may_follow_from(other); });
  });
  return kept;
}

bool Causes::is_widespread(const Symptom& symptom) {
  if (!widespread_) {
    std::set<Symptom> found;
    for (const Scenario& scenario : plainest_scenarios(repertoire_)) {
      std::ranges::copy(trials_.symptoms(scenario), std::inserter(found, found.end()));
    }
    widespread_ = std::move(found);
  }
  return widespread_->contains(symptom);
}

std::size_t Causes::cause_of(const Failure& failure, const CaseResult& result) {
  const std::vector<Precedent>& known = precedents_[failure.symptom.family()];
  for (const Precedent& precedent : known) {
    if (holds_part(failure.scenario, precedent.scenario)) {
      return precedent.cause;
    }
  }
  const bool exhausted = known.size() >= (failure.symptom.is_timeout() ? 1 : most_precedents);
  return exhausted ? known.front().cause : investigate(failure, result);
}

std::size_t Causes::investigate(const Failure& failure, const CaseResult& result) {
  Shrinking shrinking = shrink(failure, repertoire_, [this](const Scenario& scenario) {
    return leading(trials_.symptoms(scenario));
  });
  const Failure& minimal = shrinking.trail.back();
  const auto same = std::ranges::find_if(
      causes_, [&](const Cause& known) { return same_fixture(known.minimal(), minimal); });
  const auto cause = static_cast<std::size_t>(same - causes_.begin());
  if (same == causes_.end()) {
    causes_.push_back({.trail = std::move(shrinking.trail), .first_result = result});
  }
  for (Failure& irreducible : shrinking.irreducible) {
    precedents_[irreducible.symptom.family()].push_back({std::move(irreducible.scenario), cause});
  }
  return cause;
}

std::vector<Cause> Causes::sorted() const {
  std::vector<Cause> all = causes_;
  std::ranges::stable_sort(all, {}, [](const Cause& cause) {
    return std::pair(size_of(cause.minimal().scenario), cause.minimal().symptom);
  });
  return all;
}

}  // namespace conform::explore
