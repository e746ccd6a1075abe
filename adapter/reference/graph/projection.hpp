#pragma once

#include <string>
#include <vector>

#include "adapter/reference/graph/graph.hpp"

namespace conform::reference {

/// How values cross between a parent's state and the graph that one of its nodes runs.
class Projection {
 public:
  struct Pair {
    std::string parent;
    std::string child;
  };

  /// `inputs` maps child fields to parent fields, and `outputs` the reverse; null maps nothing.
  /// Throws `mapping_references_undeclared_field`, and warns of round trips.
  Projection(const StateSchema& parent, const Graph& child, const Json& inputs, const Json& outputs,
             Compiler& compiler);

  const Graph& child() const { return *child_; }
  const std::vector<Pair>& outputs() const { return outputs_; }

  /// The values that the child starts from, beside its defaults.
  Json project_in(const Json& parent_state) const;
  /// The child's output fields, still under the child's names.
  Update select_outputs(const Json& child_state) const;
  /// Renames the output fields of a child's update for the parent, and drops the others.
  Update project_out(const Update& child_update) const;

 private:
  const Graph* child_;
  std::vector<Pair> inputs_;
  std::vector<Pair> outputs_;
};

/// The field, or else the compile error `mapping_references_undeclared_field`.
const Field& mapped_field(const StateSchema& schema, std::string_view name);

/// Warns if a value that leaves `field` and comes back would be merged into it a second time.
void check_round_trip(const Field& field, Compiler& compiler);

}  // namespace conform::reference
