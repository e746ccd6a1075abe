#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "adapter/reference/graph/state_schema.hpp"
#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

struct Call;
struct Graph;

/// What a node does, inside its middleware.
class NodeBody {
 public:
  virtual ~NodeBody() = default;

  virtual NodeEvent::Kind kind() const = 0;
  /// The one graph that it runs, if there is one.
  virtual const Graph* subgraph() const { return nullptr; }
  /// The resolved configuration that its events carry, if they carry one.
  virtual Json config(const Context& /*context*/) const { return nullptr; }
  virtual Task<Update> run(Context context, Call& call) const = 0;
};

struct Node {
  std::string name;
  std::unique_ptr<NodeBody> body;
  std::vector<const Json*> middleware;  ///< The graph's, then its own.
  const Json* edge = nullptr;
};

/// A compiled graph. It points into the plan that it was compiled from.
struct Graph {
  std::string name;
  std::string schema_version;
  StateSchema schema;
  std::string entry;
  std::map<std::string, Node> nodes;
  Observers observers;
};

class Compiler;

/// Compiles the part of a node that names its kind, for a graph whose state is `schema`.
using NodeKind = std::function<std::unique_ptr<NodeBody>(
    const Json& config, const StateSchema& schema, Compiler& compiler)>;

/// By the node's key that holds the configuration: `steps`, `subgraph`, `fan_out`, ...
struct NodeKinds {
  std::map<std::string, NodeKind> by_key;
};

/// Turns the plan's graphs into compiled ones, each once, and owns them.
class Compiler {
 public:
  /// `observers` lists the plan's observers, of which those that name a graph are attached to it.
  Compiler(Engine& engine, const Json& observers);

  /// Throws a compile error of graph-engine §2 or pipeline-utilities.
  const Graph& compile(const std::string& name);

  void warn(std::string category);
  /// The categories of the warnings since the last call.
  std::vector<std::string> take_warnings();

 private:
  Node compile_node(const Json& node, const Json& graph, const StateSchema& schema);

  Engine& engine_;
  const Json& observers_;
  std::map<std::string, Graph> graphs_;
  std::vector<std::string> in_progress_;
  std::vector<std::string> warnings_;
};

}  // namespace conform::reference
