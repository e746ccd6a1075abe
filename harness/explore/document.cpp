#include "harness/explore/document.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <utility>

#include "harness/explore/generator.hpp"
#include "harness/explore/portable/document.hpp"
#include "harness/plan/llm_provider.hpp"

namespace conform::explore {
namespace {

/// The key of each `Step::Kind`. Only a portable case has a user's span.
constexpr std::array step_directives{"calls_tool",   "calls_llm", "calls_embed",
                                     "calls_rerank", "",          "augment_metadata",
                                     "yields",       "sleep_ms",  "awaits_event_delivery"};

std::string retried_prompt(const Step& call) {
  return std::format("Retry {}.", call.number);
}

Json step_arguments(const Step& step) {
  switch (step.kind) {
    case Step::Kind::tool:
      return {{"tool_name", step.tool_name()}, {"mock_tool", {{"returns", "done"}}}};
    case Step::Kind::llm:
      if (step.retried) {
        const Json message = {{"role", "user"}, {"content", retried_prompt(step)}};
        return {{"messages", Json::array({message})}, {"retry", {{"max_attempts", 2}}}};
      }
      return {{"response", "done"}};
    case Step::Kind::embedding:
      return {{"input", Json::array({"text"})}};
    case Step::Kind::rerank:
      return {{"query", "text"}, {"documents", Json::array({"text"})}};
    case Step::Kind::metadata:
      return {{step.metadata_key(), step.from_item ? "item" : plain_metadata}};
    case Step::Kind::sleep:
      return delay_ms;
    default:
      return true;
  }
}

Json script_directives(const Script& script) {
  Json directives = Json::object();
  for (const Step& step : script) {
    Json& arguments =
        directives[step.from_item ? "augment_metadata_from_field"
                                  : step_directives.at(static_cast<std::size_t>(step.kind))];
    arguments = step_arguments(step);
    if (step.delayed) {
      arguments["reply_delay_ms"] = delay_ms;
    }
  }
  return directives;
}

Json body_directives(const Unit& unit) {
  Json directives = script_directives(unit.body);
  if (unit.flaky) {
    directives["flaky"] = {{"fail_count", 1}};
  }
  return directives.empty() ? Json{{"update", Json::object()}} : directives;
}

int flaky_count(const Unit& unit) {
  int count = 0;
  for_each_unit(unit, [&](const Unit& inner) { count += inner.flaky ? 1 : 0; });
  return count;
}

void add_middleware(const Unit& unit, Json& site) {
  Json chain = Json::array();
  if (unit.retried) {
    chain.push_back({{"type", "retry"},
                     {"max_attempts", attempts_of(unit)},
                     {"classifier", "transient_marker"}});
  }
  Json steps = {{"type", "steps"}};
  for (const auto& [phase, script] : {std::pair{"pre", &unit.pre}, {"post", &unit.post}}) {
    if (!script->empty()) {
      steps[phase] = script_directives(*script);
    }
  }
  if (steps.size() > 1) {
    chain.push_back(std::move(steps));
  }
  if (!chain.empty()) {
    site[unit.kind == Unit::Kind::instance ? "instance_middleware" : "middleware"] =
        std::move(chain);
  }
}

/// Whether some step of the unit, or of one below it, passes the test.
template <class Test>
bool any_step(const Unit& unit, const Test& test) {
  bool found = false;
  for_each_script(
      unit, [&](const Script& script) { found = found || std::ranges::any_of(script, test); });
  return found;
}

/// Writes graphs, and gathers the subgraphs that they run.
class GraphWriter {
 public:
  Json subgraphs = Json::object();

  Json graph(const Unit& owner) {
    Json fields = Json::object();
    if (owner.kind == Unit::Kind::instance) {
      fields["item"] = {{"type", "string"}, {"default", ""}};
    }
    Json nodes = Json::object();
    Json edges = Json::array();
    for (const Unit& unit : owner.units) {
      nodes[unit.name] = node(unit, fields);
      if (!edges.empty()) {
        edges.back()["to"] = unit.name;
      }
      edges.push_back({{"from", unit.name}, {"to", "END"}});
    }
    return {{"state", {{"fields", std::move(fields)}}},
            {"entry", owner.units.front().name},
            {"nodes", std::move(nodes)},
            {"edges", std::move(edges)}};
  }

 private:
  /// Inner graphs are declared before those that run them. Equal ones are declared once, unless
  /// they would share the count of a mock's failures.
  std::string declare(const Unit& owner) {
    Json written = graph(owner);
    for (const auto& declared : subgraphs.items()) {
      if (declared.value() == written && flaky_count(owner) == 0) {
        return declared.key();
      }
    }
    std::string name = std::format("graph_{}", subgraphs.size() + 1);
    subgraphs[name] = std::move(written);
    return name;
  }

  /// Adds to `fields` those of its graph's state that it needs.
  Json node(const Unit& unit, Json& fields) {
    Json written = Json::object();
    if (unit.kind == Unit::Kind::function) {
      written = body_directives(unit);
    } else if (unit.kind == Unit::Kind::subgraph) {
      written["subgraph"] = declare(unit);
    } else if (unit.kind == Unit::Kind::fan_out) {
      written["fan_out"] = fan_out(unit, fields);
    } else {
      for (const Unit& lane : unit.units) {
        written["parallel_branches"]["branches"][lane.name] = branch(lane, fields);
      }
    }
    add_middleware(unit, written);
    return written;
  }

  Json fan_out(const Unit& unit, Json& fields) {
    const Unit& instance = unit.units.front();
    Json written = {{"subgraph", declare(instance)}};
    if (any_step(instance, &Step::from_item)) {
      const std::string items = std::format("items_{}", unit.instances);
      fields[items] = {{"type", "list<string>"}};
      for (int index = 0; index < unit.instances; ++index) {
        fields[items]["default"].push_back(item_of(index));
      }
      written["items_field"] = items;
      written["item_field"] = "item";
    } else {
      written["count"] = unit.instances;
    }
    fields["results"] = {{"type", "list<string>"}, {"default", Json::array()}};
    written["collect_field"] = "item";
    written["target_field"] = "results";
    if (unit.serial) {
      written["concurrency"] = 1;
    }
    add_middleware(instance, written);
    return written;
  }

  Json branch(const Unit& unit, Json& fields) {
    Json written =
        unit.has_body() ? Json{{"call", body_directives(unit)}} : Json{{"subgraph", declare(unit)}};
    if (unit.skipped) {
      fields["wanted"] = {{"type", "bool"}, {"default", false}};
      written["when"] = {{"field", "wanted"}};
    }
    add_middleware(unit, written);
    return written;
  }
};

/// Scripts a reply for each call that is made. A plain LLM call brings its own.
void add_mock_replies(const Happening& happening, Json& fixture) {
  for (const Happening& child : happening.children) {
    add_mock_replies(child, fixture);
  }
  if (happening.call == nullptr) {
    return;
  }
  static const Json replies = parse_json(R"({
    "embedding": {"body": {"model": "embedder", "data": [{"index": 0, "embedding": [0.5]}]}},
    "rerank": {"body": {"results": [{"index": 0, "relevance_score": 0.5}]}},
    "busy": {"status": 503, "body": {"error": {"message": "Busy."}}}})");
  const Step& call = *happening.call;
  if (call.kind == Step::Kind::embedding) {
    fixture["mock_embedding"].push_back(replies.at("embedding"));
  } else if (call.kind == Step::Kind::rerank) {
    fixture["mock_rerank"].push_back(replies.at("rerank"));
  } else if (call.retried) {
    for (Json reply : {replies.at("busy"), Json{{"body", plan::openai_reply("done")}}}) {
      reply["when_request_contains"] = retried_prompt(call);
      fixture["mock_llm"].push_back(std::move(reply));
    }
  }
}

}  // namespace

int attempts_of(const Unit& unit) {
  return 1 + std::max(1, flaky_count(unit));
}

bool relies_on_lane_lineage(const Unit& root) {
  bool relies = false;
  for_each_unit(root, [&](const Unit& unit) {
    const bool only_pauses = std::ranges::all_of(unit.pre, &Step::is_pause) &&
                             std::ranges::all_of(unit.post, &Step::is_pause);
    relies = relies || (unit.is_lane() && !only_pauses);
  });
  return relies;
}

Document write_document(const Scenario& unlabelled) {
  if (unlabelled.checks.portable) {
    return {.fixture = portable_fixture(unlabelled)};
  }
  const Scenario scenario = labelled(unlabelled);
  const Happening invocation = predict(scenario);
  Actors actors;
  Json expected = write_expected(scenario, invocation, actors);
  GraphWriter writer;
  Json outermost = writer.graph(scenario.root);

  Json fixture = Json::object();
  if (relies_on_lane_lineage(scenario.root)) {
    fixture["requires_capability"][boundary_lineage] = true;
  }
  if (!writer.subgraphs.empty()) {
    fixture["subgraphs"] = std::move(writer.subgraphs);
  }
  for (auto& [key, value] : outermost.get_ref<Json::object_t&>()) {
    fixture[key] = std::move(value);
  }
  add_mock_replies(invocation, fixture);
  for (const auto& collector : member(expected, "observers").items()) {
    fixture["typed_observers"].push_back(
        {{"name", collector.key()}, {"filter_event_type", collector.key()}});
  }
  fixture["expected"] = std::move(expected);
  return {std::move(fixture), std::move(actors)};
}

}  // namespace conform::explore
