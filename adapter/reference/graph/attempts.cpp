#include "adapter/reference/graph/attempts.hpp"

#include <format>

namespace conform::reference {

Attempts::Attempts(const NodeBody& body, const StateSchema& schema, Call& call)
    : body_(body),
      schema_(schema),
      call_(call),
      step_(body.kind() == NodeEvent::Kind::subgraph ? call.next_step : call.next_step++) {}

Task<Update> Attempts::run(Context context) {
  succeed_alone();
  context.lineage.site = Lineage::Site::body;
  context.first_attempt = 0;
  latest_index_ = context.lineage.attempt_index;
  const Graph* subgraph = body_.subgraph();
  open_.emplace(context, NodeEvent{.kind = body_.kind(),
                                   .step = step_,
                                   .pre_state = context.state,
                                   .parent_states = context.parent_states,
                                   .config = body_.config(context),
                                   .subgraph_name = subgraph != nullptr ? subgraph->name : ""});
  context.dispatch(open_->event);
  try {
    open_->update = co_await body_.run(std::move(context), call_);
  } catch (...) {
    end_by(std::current_exception());
    throw;
  }
  co_return open_->update;
}

void Attempts::succeed(Snapshot post_state) {
  if (open_) {
    open_->event.post_state = std::move(post_state);
    close(Phase::completed);
  }
}

void Attempts::fail(const Error& error) {
  if (open_) {
    const Context context = open_->context;
    open_->event.error = std::make_shared<const Error>(attributed(error, context));
    close(Phase::completed);
    call_.journal->attempt_failed(context, body_.kind());
  }
}

void Attempts::succeed_alone() {
  if (!open_) {
    return;
  }
  try {
    succeed(schema_.merge(open_->context.state, open_->update, open_->context.lineage.node));
  } catch (const Error& error) {
    fail(error);
  }
}

void Attempts::end_by(const std::exception_ptr& thrown) {
  if (!open_) {
    return;
  }
  NodeEvent& event = open_->event;
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    fail(error);
  } catch (const Suspension& suspension) {
    event.descriptor = suspension.descriptor;
    close(Phase::suspended);
  } catch (const Abort& abort) {
    event.error = abort.error;
    event.cancelled = !abort.error;
    close(Phase::completed);
  } catch (const Cancelled&) {
    event.cancelled = true;
    close(Phase::completed);
  }
}

void Attempts::close(Phase phase) {
  open_->event.phase = phase;
  open_->context.dispatch(std::move(open_->event));
  open_.reset();
}

Error node_exception(const Context& context, const std::string& problem, ErrorPtr cause) {
  const std::string node = context.lineage.node_name();
  Error error = graph_error("NodeException", "node_exception",
                            std::format("node '{}' failed: {}", node, problem), node,
                            *context.state, std::move(cause));
  error.carrier = true;
  return error;
}

Error attributed(const Error& error, const Context& context) {
  if (!error.from_graph) {
    return node_exception(context, error.message, std::make_shared<const Error>(error));
  }
  Error passed_on = error;
  passed_on.last_attempt.reset();  // That retry was this node's, and means nothing further out.
  return passed_on;
}

}  // namespace conform::reference
