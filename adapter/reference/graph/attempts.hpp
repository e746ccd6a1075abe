#pragma once

#include <optional>

#include "adapter/reference/graph/call.hpp"

namespace conform::reference {

/// The attempts of one execution of a node, and their events. An attempt that raises ends at once.
/// One that returns stays open until its update is merged and its edge followed (graph-engine §3).
class Attempts {
 public:
  /// Takes the invocation's next step number, unless the node is a subgraph.
  Attempts(const NodeBody& body, const StateSchema& schema, Call& call);

  /// One attempt: the innermost link of the node's middleware chain.
  Task<Update> run(Context context);

  /// Each ends the open attempt, if there is one.
  void succeed(Snapshot post_state);
  void fail(const Error& error);
  /// As if its own update were merged: for one whose update goes elsewhere, or nowhere.
  void succeed_alone();
  /// With whatever is being thrown: an error, a suspension, a cancellation or an abort.
  void end_by(const std::exception_ptr& thrown);

  int step() const { return step_; }
  /// The attempt index of the latest attempt, if there was one.
  std::optional<int> latest_index() const { return latest_index_; }

 private:
  struct Open {
    Context context;
    NodeEvent event;
    Update update;
  };

  void close(Phase phase);

  const NodeBody& body_;
  const StateSchema& schema_;
  Call& call_;
  int step_;
  std::optional<int> latest_index_;
  std::optional<Open> open_;
};

/// A `node_exception` for the node that `context` is in, around whatever that node raised.
Error node_exception(const Context& context, const std::string& problem, ErrorPtr cause);

/// The error as the engine reports it: in a `node_exception`, unless it names a node already.
Error attributed(const Error& error, const Context& context);

}  // namespace conform::reference
