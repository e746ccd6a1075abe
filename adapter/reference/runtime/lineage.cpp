#include "adapter/reference/runtime/lineage.hpp"

#include <ranges>

namespace conform::reference {
namespace {

template <class T>
std::optional<T> innermost(const Lineage& lineage, std::optional<T> Boundary::* field) {
  for (const Boundary& boundary : std::views::reverse(lineage.boundaries)) {
    if (boundary.*field) {
      return boundary.*field;
    }
  }
  return std::nullopt;
}

template <class T>
Json chain_of(const Lineage& lineage, std::optional<T> Boundary::* field) {
  Json chain = Json::array();
  for (const Boundary& boundary : lineage.boundaries) {
    chain.push_back(boundary.*field);
  }
  return chain;
}

}  // namespace

std::string Lineage::node_name() const {
  return node.empty() && !boundaries.empty() ? boundaries.back().node : node;
}

std::vector<std::string> Lineage::path() const {
  std::vector<std::string> names;
  for (const Boundary& boundary : boundaries) {
    // A callable branch stands in for the node that dispatched it (graph-engine §6).
    if (boundary.kind != Boundary::Kind::callable_branch || node.empty()) {
      names.push_back(boundary.node);
    }
  }
  if (!node.empty()) {
    names.push_back(node);
  }
  return names;
}

std::optional<int> Lineage::fan_out_index() const {
  return innermost(*this, &Boundary::fan_out_index);
}

std::optional<std::string> Lineage::branch_name() const {
  return innermost(*this, &Boundary::branch_name);
}

Json Lineage::fan_out_index_chain() const {
  return chain_of(*this, &Boundary::fan_out_index);
}

Json Lineage::branch_name_chain() const {
  return chain_of(*this, &Boundary::branch_name);
}

Json describe(const Lineage& lineage) {
  return {{"node_name", lineage.node_name()},
          {"namespace", lineage.path()},
          {"attempt_index", lineage.attempt_index},
          {"fan_out_index", lineage.fan_out_index()},
          {"branch_name", lineage.branch_name()},
          {"fan_out_index_chain", lineage.fan_out_index_chain()},
          {"branch_name_chain", lineage.branch_name_chain()}};
}

}  // namespace conform::reference
