#include "adapter/reference/pipeline/fan_out.hpp"

#include <format>

#include "adapter/reference/graph/attempts.hpp"
#include "adapter/reference/graph/projection.hpp"
#include "adapter/reference/pipeline/concurrency.hpp"
#include "adapter/reference/runtime/engine.hpp"
#include "adapter/reference/runtime/expression.hpp"

namespace conform::reference {
namespace {

constexpr int default_concurrency = 10;
/// More instances than this could not report their events within the limit on evidence.
constexpr std::size_t max_instances = 100'000;

/// How many instances a plan's fan-outs have had. Nested ones multiply before any reports an event.
struct InstanceCount {
  std::size_t started = 0;
};

using Contributions = std::vector<std::optional<Contribution>>;

Error fan_out_error(const Context& context, const char* category, const std::string& problem) {
  Error error = node_exception(context, problem, nullptr);
  error.fields["fan_out_category"] = category;
  return error;
}

void check_fan_out_mode(const Json& config, const StateSchema& parent, const StateSchema& child) {
  const bool over_items = config.contains("items_field");
  if (over_items == config.contains("count") || over_items != config.contains("item_field")) {
    throw Error("FanOutCountModeAmbiguous", "fan_out_count_mode_ambiguous",
                "a fan-out needs either items_field with item_field, or count");
  }
  if (over_items) {
    const Field& items = mapped_field(parent, text_member(config, "items_field"));
    if (!items.admits(Json::array())) {
      throw Error("FanOutFieldNotList", "fan_out_field_not_list",
                  std::format("the items field '{}' is not a list", items.name));
    }
    mapped_field(child, text_member(config, "item_field"));
  }
  const std::string on_empty = text_member(config, "on_empty", "raise");
  if (on_empty != "raise" && on_empty != "noop") {
    throw Error("ValueError", "", std::format("on_empty is '{}', not raise or noop", on_empty));
  }
  if (config.contains("count_field") &&
      !mapped_field(parent, text_member(config, "count_field")).admits(0)) {
    throw Error("MappingReferencesUndeclaredField", "mapping_references_undeclared_field",
                "the count field is not an integer");
  }
}

void check_collection(const Json& config, const StateSchema& parent, const StateSchema& child,
                      Compiler& compiler) {
  const std::string& collected = mapped_field(child, text_member(config, "collect_field")).name;
  const Field& target = mapped_field(parent, text_member(config, "target_field"));
  if (member(member(config, "inputs"), collected) == target.name ||
      (member(config, "item_field") == collected && member(config, "items_field") == target.name)) {
    check_round_trip(target, compiler);
  }
  for (const Json& middleware : member(config, "middleware")) {
    if (middleware.contains("degraded_update") &&
        !middleware["degraded_update"].contains(collected)) {
      throw Error("FanOutDegradedUpdateMissingCollectField",
                  "fan_out_degraded_update_missing_collect_field",
                  std::format("a degraded update does not give the collected '{}'", collected));
    }
  }
}

/// Adds the instances' values of an extra output, in the form that the field's reducer takes.
void add_extra_output(Update& update, const Field& field, Json values) {
  const Reducer::Takes takes = field.reducer.takes();
  if (takes == Reducer::Takes::anything || takes == Reducer::Takes::mapping) {
    for (Json& value : values) {
      update.writes.push_back({field.name, std::move(value)});
    }
    return;
  }
  Json items = Json::array();
  for (Json& value : values) {
    if (takes == Reducer::Takes::list && value.is_array() && field.admits(value)) {
      items.insert(items.end(), value.begin(), value.end());
    } else {
      items.push_back(std::move(value));
    }
  }
  update.writes.push_back({field.name, std::move(items)});
}

class FanOutBody final : public NodeBody {
 public:
  FanOutBody(const Json& config, const StateSchema& schema, Projection projection)
      : config_(config),
        schema_(schema),
        projection_(std::move(projection)),
        policy_(config, schema),
        middleware_(middleware_of(config)),
        collect_field_(text_member(config, "collect_field")) {}

  NodeEvent::Kind kind() const override { return NodeEvent::Kind::fan_out; }
  const Graph* subgraph() const override { return &projection_.child(); }

  Json config(const Context& context) const override {
    Json resolved = {{"item_count", 0},
                     {"concurrency", nullptr},
                     {"error_policy", policy_.name()},
                     {"parent_node_name", context.lineage.node}};
    try {
      resolved["item_count"] = resolve_count(context);
      resolved["concurrency"] = resolve_concurrency(context);
    } catch (const Error&) {
      return resolved;  // As far as it got: `run` meets the same error, and reports it.
    }
    return resolved;
  }

  Task<Update> run(Context context, Call& call) const override {
    const std::size_t count = resolve_count(context);
    auto& instances = context.engine->service<InstanceCount>();
    instances.started += count;
    if (instances.started > max_instances) {
      throw PlanError(std::format("with '{}', the case's fan-outs pass the limit of {} instances",
                                  context.lineage.node, max_instances));
    }
    const std::size_t limit = resolve_concurrency(context).value_or(count);
    Contributions contributions = call.journal->fan_out_started(context, count);
    if (count == 0 && member(config_, "on_empty") != "noop") {
      throw fan_out_error(context, "fan_out_empty", "the fan-out has no instances");
    }
    try {
      co_await context.scheduler().run_all(count, limit, [&](std::size_t index) {
        return run_instance(context, call, index, contributions[index]);
      });
    } catch (Suspension& suspension) {
      suspension.gathered = fan_in(contributions);
      throw;
    }
    co_return fan_in(contributions);
  }

 private:
  std::size_t resolve_count(const Context& context) const {
    const Json count = config_.contains("count") ? evaluate(config_["count"], context)
                                                 : Json(items(context).size());
    if (!count.is_number_integer() || count < 0) {
      throw fan_out_error(context, "fan_out_invalid_count",
                          std::format("the count {} is not a natural number", json_text(count)));
    }
    if (count > max_instances) {
      throw PlanError(std::format("fan-out '{}' has {} instances, and the limit is {}",
                                  context.lineage.node, json_text(count), max_instances));
    }
    return count.get<std::size_t>();
  }

  std::optional<std::size_t> resolve_concurrency(const Context& context) const {
    const Json limit = evaluate(config_.value("concurrency", Json(default_concurrency)), context);
    if (limit.is_null()) {
      return std::nullopt;
    }
    if (!limit.is_number_integer() || limit < 1) {
      throw fan_out_error(context, "fan_out_invalid_concurrency",
                          std::format("the concurrency {} is not positive", json_text(limit)));
    }
    return limit.get<std::size_t>();
  }

  const Json& items(const Context& context) const {
    const Json& items = context.state->at(text_member(config_, "items_field"));
    if (!items.is_array()) {
      throw fan_out_error(context, "fan_out_field_not_list", "the items are not a list");
    }
    return items;
  }

  Task<Caught<Update>> run_subgraph(const Context& context, Call& call, std::size_t index) const {
    Json values = projection_.project_in(*context.state);
    if (config_.contains("items_field")) {
      values[text_member(config_, "item_field")] = items(context)[index];
    }
    const Boundary boundary{.kind = Boundary::Kind::instance,
                            .fan_out_index = static_cast<int>(index)};
    std::optional<Context> instance;
    try {
      instance = descend(context, boundary, projection_.child(), values);
    } catch (const Error& error) {
      co_return Caught<Update>{.error = std::make_shared<const Error>(error)};
    }
    const auto work = [&](Context inner) -> Task<Update> {
      const Snapshot state = co_await run_graph(projection_.child(), std::move(inner), call);
      Update update = projection_.select_outputs(*state);
      update.set(collect_field_, state->at(collect_field_));
      co_return update;
    };
    co_return co_await run_part(std::move(*instance), middleware_, work, policy_);
  }

  Task<> run_instance(const Context& context, Call& call, std::size_t index,
                      std::optional<Contribution>& slot) const {
    if (slot) {
      co_return;  // It was completed before a resume.
    }
    call.journal->instance_started(context, index);
    const Caught<Update> outcome = co_await run_subgraph(context, call, index);
    if (outcome.error && !policy_.collects) {
      throw node_exception(context, outcome.error->derived().message, outcome.error);
    }
    Contribution& contribution = slot.emplace();
    if (outcome.error) {
      contribution.is_error = true;
      contribution.result = {{"fan_out_index", std::to_string(index)},
                             {"category", collected_category(*outcome.error)}};
    } else {
      contribution.extra_outputs = outcome.value->as_object();
      contribution.result = member(contribution.extra_outputs, collect_field_);
    }
    call.journal->instance_completed(context, index, contribution);
  }

  /// Joins the contributions in the order of the instances (pipeline-utilities §9.3).
  Update fan_in(const Contributions& contributions) const {
    Json results = Json::array();
    Json errors = Json::array();
    for (const auto& contribution : contributions) {
      if (contribution) {
        (contribution->is_error ? errors : results).push_back(contribution->result);
      }
    }
    Update update;
    update.writes.push_back({text_member(config_, "target_field"), std::move(results)});
    for (const Projection::Pair& output : projection_.outputs()) {
      Json values = Json::array();
      for (const auto& contribution : contributions) {
        if (contribution && !contribution->is_error) {
          values.push_back(member(contribution->extra_outputs, output.child));
        }
      }
      add_extra_output(update, *schema_.find(output.parent), std::move(values));
    }
    if (!policy_.errors_field.empty()) {
      update.writes.push_back({policy_.errors_field, std::move(errors)});
    }
    if (config_.contains("count_field")) {
      update.writes.push_back({text_member(config_, "count_field"), contributions.size()});
    }
    return update;
  }

  const Json& config_;
  StateSchema schema_;
  Projection projection_;
  ErrorPolicy policy_;
  std::vector<const Json*> middleware_;
  std::string collect_field_;
};

}  // namespace

std::unique_ptr<NodeBody> compile_fan_out(const Json& config, const StateSchema& schema,
                                          Compiler& compiler) {
  const Graph& child = compiler.compile(text_member(config, "graph"));
  check_fan_out_mode(config, schema, child.schema);
  check_collection(config, schema, child.schema, compiler);
  return std::make_unique<FanOutBody>(config, schema,
                                      Projection(schema, child, member(config, "inputs"),
                                                 member(config, "extra_outputs"), compiler));
}

}  // namespace conform::reference
