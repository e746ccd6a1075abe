#include "adapter/reference/graph/nodes.hpp"

#include "adapter/reference/graph/execution.hpp"
#include "adapter/reference/graph/projection.hpp"
#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

class FunctionBody final : public NodeBody {
 public:
  FunctionBody(const Json& steps, NodeEvent::Kind kind) : steps_(steps), kind_(kind) {}

  NodeEvent::Kind kind() const override { return kind_; }

  Task<Update> run(Context context, Call& /*call*/) const override {
    begin_steps(steps_, context);
    co_await run_steps(steps_, context);
    co_return std::move(context.update);
  }

 private:
  const Json& steps_;
  NodeEvent::Kind kind_;
};

class SubgraphBody final : public NodeBody {
 public:
  explicit SubgraphBody(Projection projection) : projection_(std::move(projection)) {}

  NodeEvent::Kind kind() const override { return NodeEvent::Kind::subgraph; }
  const Graph* subgraph() const override { return &projection_.child(); }

  Task<Update> run(Context context, Call& call) const override {
    const Graph& graph = projection_.child();
    Context inner = descend(context, Boundary{}, graph, projection_.project_in(*context.state));
    const Snapshot state = co_await run_graph(graph, std::move(inner), call);
    co_return projection_.project_out(projection_.select_outputs(*state));
  }

 private:
  Projection projection_;
};

Json same_name_mapping(const Json& names) {
  Json mapping = Json::object();
  for (const Json& name : names) {
    mapping[name.get<std::string>()] = name;
  }
  return mapping;
}

Json shared_field_names(const StateSchema& parent, const StateSchema& child) {
  Json names = Json::array();
  for (const Field& field : child.fields()) {
    if (parent.find(field.name) != nullptr) {
      names.push_back(field.name);
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<NodeBody> make_function_body(const Json& steps, NodeEvent::Kind kind) {
  return std::make_unique<FunctionBody>(steps, kind);
}

std::unique_ptr<NodeBody> compile_subgraph_node(const Json& config, const StateSchema& schema,
                                                Compiler& compiler) {
  const Graph& child = compiler.compile(text_member(config, "graph"));
  Json inputs = member(config, "inputs");
  Json outputs = member(config, "outputs");
  if (config.contains("projects_in") || config.contains("projects_out")) {
    if (!inputs.is_null() || !outputs.is_null()) {
      throw Error("ConflictingProjectionForms", "conflicting_projection_forms",
                  "a subgraph node declares both same-name sets and mappings");
    }
    inputs = same_name_mapping(member(config, "projects_in"));
    outputs = same_name_mapping(member(config, "projects_out"));
  } else if (outputs.is_null()) {
    outputs = same_name_mapping(shared_field_names(schema, child.schema));
  }
  return std::make_unique<SubgraphBody>(Projection(schema, child, inputs, outputs, compiler));
}

}  // namespace conform::reference
