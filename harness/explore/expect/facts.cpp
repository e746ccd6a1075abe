#include "harness/explore/expect/facts.hpp"

#include <optional>

#include "harness/explore/model/calls.hpp"

namespace conform::explore {
namespace {

/// Pipeline-utilities §9.
constexpr int default_concurrency = 10;
constexpr const char* invocation_token = "<invocation_id_run>";

template <class Value>
void add_lineage(Json& facts, const char* chain, const char* innermost, const Happening& happening,
                 std::optional<Value> Crossing::* field) {
  facts[chain] = Json::array();
  for (const Crossing& crossing : happening.lineage) {
    facts[chain].push_back(crossing.*field);
    if (crossing.*field) {
      facts[innermost] = crossing.*field;
    }
  }
}

Json common_facts(const Happening& happening, const Options& options) {
  Json facts = {{"correlation_id", options.caller ? given_correlation_id : "<corr_id_run>"},
                {"invocation_id", invocation_token},
                {"name", happening.name},
                {"attempt", happening.attempt}};
  if (options.caller) {
    facts["tenant"] = given_tenant;
  }
  for (const Crossing& crossing : happening.lineage) {
    facts["namespace"].push_back(crossing.node);
  }
  facts["namespace"].push_back(happening.name);
  add_lineage(facts, "instances", "instance", happening, &Crossing::instance);
  add_lineage(facts, "branches", "branch", happening, &Crossing::branch);
  return facts;
}

void leave_open(Json& facts, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    facts[name] = open_fact;
  }
}

void add_outcome(Json& facts, Happening::Outcome outcome, const Json& category) {
  if (outcome == Happening::Outcome::unfixed) {
    leave_open(facts, {"level", "category", "has_exception"});
    return;
  }
  const bool fails = outcome == Happening::Outcome::fails;
  facts["level"] = fails ? "ERROR" : "DEFAULT";
  facts["category"] = fails ? category : Json();
  facts["has_exception"] = fails;
}

Facts call_facts(const Happening& happening, const Scenario& scenario, bool refused) {
  const Step& call = *happening.call;
  const Json& variant = variant_of(call);
  Json facts = common_facts(happening, scenario.options);
  facts["event_correlation_id"] = Json(facts.at("correlation_id"));
  facts["observed_branch"] = Json(member(facts, "branch"));
  facts["tool"] = call.tool_name();
  facts["model"] = model_of(call);
  facts["observed_model"] = model_of(call);
  facts["call_attempt"] = call.retried && !refused ? 1 : 0;
  facts["level"] = refused ? "ERROR" : "DEFAULT";
  facts["has_exception"] = refused;
  facts.update(variant.at("asked"));
  facts.update(variant.at(refused ? "refused" : "answered"));
  facts["event_category"] = Json(member(facts, "category"));
  if (happening.actor == Actor::middleware_call) {
    leave_open(facts, {"name", "namespace", "attempt", "observed_branch"});
  }
  Facts all{{"everything", "call", kind_of(call).word}, std::move(facts)};
  if (call.kind != Step::Kind::tool) {
    all.groups.emplace_back("provider");
  }
  return all;
}

/// A failed invocation takes its status from its nodes, and need not say more (§4.2).
Facts invocation_facts(const Happening& invocation, const Scenario& scenario) {
  Json facts = common_facts(invocation, scenario.options);
  leave_open(facts, {"category", "has_exception"});
  const std::string& entry = invocation.unit->units.front().name;
  facts["entry_node"] = entry;
  facts["user"] = scenario.options.caller ? Json(given_user) : Json();
  if (scenario.options.state_payload) {
    const bool is_known = scenario.checks.state;
    facts["trace_input"] = is_known ? invocation.states.front() : Json(open_fact);
    facts["trace_output"] =
        is_known && !invocation.raised ? invocation.state_after : Json(open_fact);
  } else {
    // Where a node holds others, §8.4.1 does not say which of them is the final one.
    const Happening& last = last_node(invocation);
    const bool is_plain = last.actor == Actor::node;
    facts["trace_input"] =
        Json{{"entry_node", entry}, {"correlation_id", facts.at("correlation_id")}};
    facts["trace_output"] = Json{{"final_node", is_plain ? last.name : "<any-string>"},
                                 {"status", invocation.raised ? "failed" : "completed"}};
  }
  return {{"everything", "invocation"}, std::move(facts)};
}

void add_configuration(Json& facts, const Unit& unit) {
  const char* policy = unit.collects ? "collect" : "fail_fast";
  Json config = {{"error_policy", policy}, {"parent_node_name", unit.name}};
  if (unit.kind == Unit::Kind::fan_out) {
    const Json counts = {{"item_count", unit.instances},
                         {"concurrency", unit.serial ? 1 : default_concurrency}};
    facts.update(counts);
    config.update(counts);
    facts["fan_out_policy"] = policy;
    facts["fan_out_config"] = std::move(config);
  } else if (unit.kind == Unit::Kind::branches) {
    for (const Unit& branch : unit.units) {
      config["branch_names"].push_back(branch.name);
    }
    config["branch_count"] = unit.lanes();
    facts["branch_count"] = unit.lanes();
    facts["branch_policy"] = policy;
    facts["parallel_branches_config"] = std::move(config);
  }
}

void add_node_facts(Json& facts, const Happening& node, const Checks& checks) {
  facts["step"] = node.step ? Json(*node.step) : Json("<any>");
  facts["succeeded"] = !node.raised;
  add_configuration(facts, *node.unit);
  leave_open(facts, {"pre_state", "post_state", "parent_states"});
  if (checks.state) {
    facts["pre_state"] = node.states.back();
    facts["parent_states"] = std::vector(node.states.begin(), node.states.end() - 1);
    facts["post_state"] = node.raised ? Json(open_fact) : node.state_after;
  }
}

}  // namespace

const char* category_of(Unit::Fault fault) {
  switch (fault) {
    case Unit::Fault::reducer:
      return "reducer_error";
    case Unit::Fault::edge:
      return "edge_exception";
    case Unit::Fault::routing:
      return "routing_error";
    default:
      return "node_exception";
  }
}

Facts facts_of(const Happening& happening, const Scenario& scenario) {
  if (happening.call != nullptr) {
    return call_facts(happening, scenario, happening.raised);
  }
  if (happening.actor == Actor::invocation) {
    return invocation_facts(happening, scenario);
  }
  const Unit& unit = *happening.unit;
  Json facts = common_facts(happening, scenario.options);
  // Pipeline-utilities §11.5 and §11.9 give a failed branch's error different categories.
  add_outcome(facts, happening.outcome,
              unit.kind == Unit::Kind::branches ? "<any-string>" : category_of(unit.fault));
  facts["detached"] = unit.detached ? Json(true) : Json(open_fact);
  if (unit.detached) {
    facts["detached_traces"] =
        std::vector<std::string>(static_cast<std::size_t>(unit.instances), "<any-string>");
  }
  std::string_view group = "subgraph";
  if (happening.actor == Actor::lane) {
    group = unit.kind == Unit::Kind::instance ? "instance" : "branch";
    facts["dispatcher"] = happening.lineage.back().node;
  } else if (happening.actor != Actor::subgraph) {
    group = "node";
    add_node_facts(facts, happening, scenario.checks);
  }
  return {{"everything", "graph_part", group}, std::move(facts)};
}

Facts facts_of_refused_attempt(const Happening& call, const Scenario& scenario) {
  return call_facts(call, scenario, true);
}

/// §4.4 and §8.4.1.
Facts facts_of_detached_trace(const Happening& detached, const Scenario& scenario) {
  Json facts = common_facts(detached, scenario.options);
  add_outcome(facts, detached.raised ? Happening::Outcome::fails : Happening::Outcome::succeeds,
              "<any-string>");
  leave_open(facts, {"trace_input", "trace_output"});
  facts["entry_node"] = detached.unit->units.front().name;
  facts["detached_from"] = invocation_token;
  facts["user"] = scenario.options.caller ? Json(given_user) : Json();
  return {{"everything", "invocation"}, std::move(facts)};
}

}  // namespace conform::explore
