#include "adapter/reference/pipeline/parallel_branches.hpp"

#include <format>

#include "adapter/reference/graph/attempts.hpp"
#include "adapter/reference/graph/nodes.hpp"
#include "adapter/reference/graph/projection.hpp"
#include "adapter/reference/pipeline/concurrency.hpp"
#include "adapter/reference/runtime/expression.hpp"

namespace conform::reference {
namespace {

/// It has either a projection, onto its subgraph, or a function.
struct Branch {
  std::string name;
  const Json* config;
  std::vector<const Json*> middleware;
  std::optional<Projection> projection;
  std::unique_ptr<NodeBody> function;
};

Branch compile_branch(const Json& config, const StateSchema& schema, Compiler& compiler) {
  Branch branch{
      .name = text_member(config, "name"), .config = &config, .middleware = middleware_of(config)};
  const bool callable = config.contains("steps");
  if (branch.name.empty() || callable == config.contains("graph") ||
      (callable && (config.contains("inputs") || config.contains("outputs")))) {
    throw Error("ParallelBranchesInvalidBranchSpec", "parallel_branches_invalid_branch_spec",
                std::format("branch '{}' needs a name, and either a subgraph or a call that has "
                            "no inputs or outputs",
                            branch.name));
  }
  if (callable) {
    branch.function = make_function_body(config["steps"], NodeEvent::Kind::callable_branch);
  } else {
    branch.projection.emplace(schema, compiler.compile(text_member(config, "graph")),
                              member(config, "inputs"), member(config, "outputs"), compiler);
  }
  return branch;
}

Error branch_failure(const Context& context, const std::string& branch, const ErrorPtr& cause) {
  Error error = node_exception(context, cause->derived().message, cause);
  error.type = "ParallelBranchesBranchFailed";
  error.category = "parallel_branches_branch_failed";
  error.fields["branch_name"] = branch;
  return error;
}

class ParallelBranchesBody final : public NodeBody {
 public:
  ParallelBranchesBody(const Json& config, const StateSchema& schema, std::vector<Branch> branches)
      : schema_(schema), policy_(config, schema), branches_(std::move(branches)) {}

  NodeEvent::Kind kind() const override { return NodeEvent::Kind::parallel_branches; }

  Json config(const Context& context) const override {
    Json resolved = {{"branch_names", Json::array()},
                     {"branch_count", 0},
                     {"error_policy", policy_.name()},
                     {"parent_node_name", context.lineage.node}};
    for (const Branch& branch : branches_) {
      resolved["branch_names"].push_back(branch.name);
    }
    try {
      resolved["branch_count"] = dispatched_branches(context).size();
    } catch (const Error&) {
      return resolved;  // `run` meets the same error, and reports it.
    }
    return resolved;
  }

  Task<Update> run(Context context, Call& call) const override {
    const std::vector<const Branch*> branches = dispatched_branches(context);
    std::vector<Caught<Update>> outcomes(branches.size());
    const auto run_one = [&](std::size_t index) -> Task<> {
      const Branch& branch = *branches[index];
      Task<Caught<Update>> work = branch.function ? run_function(branch, context, call)
                                                  : run_subgraph(branch, context, call);
      outcomes[index] = co_await work;
      if (outcomes[index].error && !policy_.collects) {
        throw branch_failure(context, branch.name, outcomes[index].error);
      }
    };
    try {
      co_await context.scheduler().run_all(branches.size(), branches.size(), run_one);
    } catch (Suspension& suspension) {
      suspension.gathered = fan_in(branches, outcomes);
      throw;
    }
    co_return fan_in(branches, outcomes);
  }

 private:
  std::vector<const Branch*> dispatched_branches(const Context& context) const {
    std::vector<const Branch*> dispatched;
    for (const Branch& branch : branches_) {
      if (!branch.config->contains("when") || holds(branch.config->at("when"), context)) {
        dispatched.push_back(&branch);
      }
    }
    return dispatched;
  }

  Task<Caught<Update>> run_subgraph(const Branch& branch, const Context& context,
                                    Call& call) const {
    const Projection& projection = *branch.projection;
    const Boundary boundary{.kind = Boundary::Kind::branch, .branch_name = branch.name};
    std::optional<Context> inside;
    try {
      inside =
          descend(context, boundary, projection.child(), projection.project_in(*context.state));
    } catch (const Error& error) {
      co_return Caught<Update>{.error = std::make_shared<const Error>(error)};
    }
    const auto work = [&](Context inner) -> Task<Update> {
      const Snapshot state = co_await run_graph(projection.child(), std::move(inner), call);
      co_return projection.select_outputs(*state);
    };
    Caught<Update> outcome =
        co_await run_part(std::move(*inside), branch.middleware, work, policy_);
    if (outcome.value) {
      outcome.value = projection.project_out(*outcome.value);
    }
    co_return outcome;
  }

  Task<Caught<Update>> run_function(const Branch& branch, Context context, Call& call) const {
    Lineage& lineage = context.lineage;
    lineage.boundaries.push_back({.kind = Boundary::Kind::callable_branch,
                                  .node = std::exchange(lineage.node, ""),
                                  .attempt_index = lineage.attempt_index,
                                  .branch_name = branch.name});
    lineage.site = Lineage::Site::wrapper;
    Attempts attempts(*branch.function, schema_, call);
    const auto work = [&](Context inner) -> Task<Update> {
      inner.lineage.node = branch.name;
      Update update = co_await attempts.run(std::move(inner));
      attempts.succeed_alone();
      co_return update;
    };
    co_return co_await run_part(std::move(context), branch.middleware, work, policy_);
  }

  /// Joins the contributions in the order in which the branches were declared.
  Update fan_in(const std::vector<const Branch*>& branches,
                const std::vector<Caught<Update>>& outcomes) const {
    Update update;
    Json errors = Json::array();
    for (std::size_t index = 0; index < branches.size(); ++index) {
      if (const auto& contribution = outcomes[index].value) {
        std::ranges::copy(contribution->writes, std::back_inserter(update.writes));
      } else if (const ErrorPtr& error = outcomes[index].error) {
        errors.push_back(
            {{"branch_name", branches[index]->name}, {"category", collected_category(*error)}});
      }
    }
    if (!policy_.errors_field.empty()) {
      update.writes.push_back({policy_.errors_field, std::move(errors)});
    }
    return update;
  }

  StateSchema schema_;
  ErrorPolicy policy_;
  std::vector<Branch> branches_;
};

}  // namespace

std::unique_ptr<NodeBody> compile_parallel_branches(const Json& config, const StateSchema& schema,
                                                    Compiler& compiler) {
  std::vector<Branch> branches;
  for (const Json& branch : config.at("branches")) {
    branches.push_back(compile_branch(branch, schema, compiler));
  }
  if (branches.empty()) {
    throw Error("ParallelBranchesNoBranches", "parallel_branches_no_branches",
                "a parallel-branches node declares no branch");
  }
  return std::make_unique<ParallelBranchesBody>(config, schema, std::move(branches));
}

}  // namespace conform::reference
