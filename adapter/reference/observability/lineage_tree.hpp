#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "adapter/reference/observability/backend.hpp"
#include "adapter/reference/options.hpp"
#include "adapter/reference/runtime/observer.hpp"

namespace conform::observability {

/// The nodes whose work goes to traces of its own (observability §4.4).
struct Detached {
  /// Reads `detached_subgraphs` and `detached_fan_outs` from an observer's section of the plan.
  static Detached of(const Json& observer);

  std::set<std::string> subgraphs;
  std::set<std::string> fan_outs;
};

/// The observer that turns events into a tree of units of work, for a backend to render. Every rule
/// about parents is here, so that all backends agree (observability §3.4, §4, §5.5 and §6).
class LineageTree final : public reference::Observer {
 public:
  LineageTree(std::shared_ptr<Backend> backend, Detached detached, reference::Options options);
  ~LineageTree() override;

  void on_dispatch(const reference::Event& event) override;
  reference::Task<> receive(const reference::Event& event) override;

 private:
  class InvocationTree;

  void track(const reference::Event& event);

  std::shared_ptr<Backend> backend_;
  Detached detached_;
  reference::Options options_;
  std::size_t opened_units_ = 0;
  std::map<std::shared_ptr<const reference::Identity>, std::unique_ptr<InvocationTree>>
      invocations_;
};

}  // namespace conform::observability
