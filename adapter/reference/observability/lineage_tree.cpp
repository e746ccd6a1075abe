#include "adapter/reference/observability/lineage_tree.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <ranges>
#include <vector>

#include "adapter/reference/observability/metadata.hpp"

namespace conform::observability {

using reference::Boundary;
using reference::BoundaryEvent;
using reference::Event;
using reference::Fault;
using reference::InvocationEvent;
using reference::Lineage;
using reference::NodeEvent;
using reference::Phase;
using reference::Timestamp;
using reference::TypedEvent;

/// Which instance or branch a boundary enters. Neither is set for a plain subgraph.
using Slot = std::pair<std::optional<int>, std::optional<std::string>>;

/// What tells one running node from all others: its namespace and its chains.
using NodeKey = std::pair<std::vector<std::string>, std::vector<Slot>>;

/// A unit, with what the tree knows of it.
struct Frame : Unit {
  Frame* above = nullptr;
  std::vector<Frame*> children;
  std::map<Slot, Frame*> entered;     ///< What it has dispatched so far.
  Timestamp last = Timestamp::max();  ///< The time of its terminal event, once that is tracked.
  std::optional<Ending> ending;       ///< Of a branch that has ended, and waits for its siblings.
  bool closed = false;
};

namespace {

Slot slot_of(const Boundary& boundary) {
  return {boundary.fan_out_index, boundary.branch_name};
}

bool is_dispatcher(const Unit& unit) {
  return unit.kind == Unit::Kind::fan_out || unit.kind == Unit::Kind::parallel_branches;
}

Unit::Kind unit_kind(NodeEvent::Kind kind) {
  switch (kind) {
    case NodeEvent::Kind::subgraph:
      return Unit::Kind::subgraph;
    case NodeEvent::Kind::fan_out:
      return Unit::Kind::fan_out;
    case NodeEvent::Kind::parallel_branches:
      return Unit::Kind::parallel_branches;
    default:
      return Unit::Kind::node;
  }
}

Ending ending_at(Timestamp time, const reference::ErrorPtr& error, bool cancelled, Phase phase) {
  Ending ending;
  ending.time = time;
  ending.error = error;
  if (error) {
    ending.outcome = Ending::Outcome::failed;
  } else if (phase == Phase::suspended) {
    ending.outcome = Ending::Outcome::suspended;
  } else if (cancelled) {
    ending.outcome = Ending::Outcome::cancelled;
  }
  return ending;
}

/// An error from a branch's function or from middleware, as its dispatcher will report it.
reference::ErrorPtr as_engine_error(const reference::ErrorPtr& error) {
  constexpr std::array engine_categories{"edge_exception", "reducer_error", "routing_error",
                                         "state_validation_error"};
  if (!error || std::ranges::find(engine_categories, error->category) != engine_categories.end()) {
    return error;
  }
  reference::Error carrier("NodeException", "node_exception", error->message, Json::object(),
                           error);
  carrier.carrier = true;
  return std::make_shared<const reference::Error>(std::move(carrier));
}

/// How a child ends that is still open when its parent does. A node was cut short; a unit that
/// only wraps its parent's work shares the outcome.
Ending inherited_ending(const Frame& child, const Ending& parent) {
  if (child.step) {
    return ending_at(parent.time, nullptr, true, Phase::completed);
  }
  Ending ending = child.ending.value_or(parent);
  ending.time = parent.time;
  ending.state = nullptr;
  return ending;
}

/// Branches close in the order of their declaration, whichever began first (observability §6).
void sort_as_declared(Frame& dispatcher) {
  std::map<std::string, std::size_t> positions;
  for (const Json& name : dispatcher.config.at("branch_names")) {
    positions.emplace(name.get<std::string>(), positions.size());
  }
  std::ranges::sort(dispatcher.children, {},
                    [&](const Frame* branch) { return positions.at(branch->name); });
}

}  // namespace

/// The units of one `invoke()` call.
///
/// Each event is first tracked, which opens nodes and notes when they end, and then delivered.
/// Tracking may run ahead of delivery, so a node is looked up by the time of the event as well.
class LineageTree::InvocationTree {
 public:
  InvocationTree(LineageTree& owner, const Event& started) : owner_(owner) {
    Frame& invocation = add(Unit::Kind::invocation, nullptr, started);
    invocation.entry_node = started.identity->entry_node;
    invocation.state = started.as<InvocationEvent>()->state;
    owner_.backend_->open(invocation);
  }

  void track(const Event& event, const NodeEvent& node) {
    const bool started = node.phase == Phase::started;
    if (node.kind == NodeEvent::Kind::callable_branch) {
      if (started) {
        enclosure(event, event.lineage.boundaries.size());
      }
      return;
    }
    Frame* const running = attempt_of(event);
    if (started && running == nullptr) {
      open_node(event, node);
    } else if (!started && running != nullptr) {
      running->last = event.time;
    }
  }

  void deliver(const Event& event, const NodeEvent& node) {
    if (node.phase == Phase::started) {
      return;
    }
    if (Frame* const frame = attempt_of(event)) {
      Ending ending = ending_at(event.time, node.error, node.cancelled, node.phase);
      ending.descriptor = node.descriptor;
      close(*frame, ending);
      std::erase(nodes_[key_at(event.lineage, event.lineage.boundaries.size())], frame);
    }
  }

  void deliver(const Event& event, const InvocationEvent& invocation) {
    if (invocation.phase != Phase::started) {
      Ending ending = ending_at(event.time, invocation.error, false, invocation.phase);
      ending.descriptor = invocation.descriptor;
      ending.state = invocation.state;
      ending.final_node = invocation.final_node;
      close(frames_.front(), ending);
    }
  }

  void deliver(const Event& event, const BoundaryEvent& boundary) {
    Frame* const frame = existing_enclosure(event, event.lineage.boundaries.size());
    if (frame == nullptr) {
      return;
    }
    const Ending ending = ending_at(event.time, as_engine_error(boundary.error), boundary.cancelled,
                                    Phase::completed);
    if (frame->kind == Unit::Kind::instance) {
      close(frame->above->is_detached_root() ? *frame->above : *frame, ending);
    } else {
      frame->ending = ending;
    }
  }

  void deliver(const Event& event, const TypedEvent& typed) {
    if (typed.type == metadata_event_type) {
      augment(event, typed.fields.at("entries"));
    } else if (owner_.backend_->renders(typed)) {
      owner_.backend_->render(event, parent_of_call(event));
    }
  }

  bool closed() const { return frames_.front().closed; }

 private:
  bool has(Fault fault) const { return owner_.options_.faults.contains(fault); }

  /// The key of the node at `depth` on a lineage: a dispatcher, or at full depth its own node.
  NodeKey key_at(const Lineage& lineage, std::size_t depth) const {
    NodeKey key;
    auto& [path, chain] = key;
    Slot innermost;
    for (const Boundary& boundary : lineage.boundaries | std::views::take(depth)) {
      path.push_back(boundary.node);
      chain.push_back(slot_of(boundary));
      innermost.first = boundary.fan_out_index ? boundary.fan_out_index : innermost.first;
      innermost.second = boundary.branch_name ? boundary.branch_name : innermost.second;
    }
    path.push_back(depth < lineage.boundaries.size() ? lineage.boundaries[depth].node
                                                     : lineage.node);
    if (has(Fault::scalar_span_key)) {
      chain = {innermost};
    }
    return key;
  }

  /// The node at `depth` on an event's lineage that was running when the event was dispatched.
  Frame* node_at(const Event& event, std::size_t depth, std::optional<int> attempt = {}) const {
    const auto found = nodes_.find(key_at(event.lineage, depth));
    if (found == nodes_.end()) {
      return nullptr;
    }
    for (Frame* const frame : found->second) {
      const bool running =
          !frame->closed && frame->start <= event.time && event.time <= frame->last;
      if (running && (!attempt || frame->lineage.attempt_index == *attempt)) {
        return frame;
      }
    }
    return nullptr;
  }

  /// The attempt of a node that an event came from.
  Frame* attempt_of(const Event& event) const {
    return node_at(event, event.lineage.boundaries.size(), event.lineage.attempt_index);
  }

  /// The unit inside an event's first `depth` boundaries, or null if nothing has needed it yet.
  Frame* existing_enclosure(const Event& event, std::size_t depth) {
    if (depth == 0) {
      return &frames_.front();
    }
    Frame* const dispatcher = node_at(event, depth - 1);
    if (dispatcher == nullptr || (!is_dispatcher(*dispatcher) && !dispatcher->detaches)) {
      return dispatcher;
    }
    const auto found = dispatcher->entered.find(slot_of(event.lineage.boundaries[depth - 1]));
    return found == dispatcher->entered.end() || found->second->closed ? nullptr : found->second;
  }

  /// The same, made on the first event that needs it.
  Frame& enclosure(const Event& event, std::size_t depth) {
    for (;; --depth) {
      if (Frame* const frame = existing_enclosure(event, depth)) {
        return *frame;
      }
      if (Frame* const dispatcher = node_at(event, depth - 1)) {
        return enter(*dispatcher, event, depth);
      }
    }
  }

  /// A call from a node's body belongs to that node, and one from a wrapper to whatever encloses
  /// the wrapper in the graph (observability §5.5).
  Frame& parent_of_call(const Event& event) {
    const std::size_t depth = event.lineage.boundaries.size();
    if (event.lineage.site == Lineage::Site::body) {
      Frame* const node = attempt_of(event);
      return node != nullptr ? *node : enclosure(event, depth);
    }
    if (has(Fault::drain_time_parent)) {
      Frame* const existing = existing_enclosure(event, depth);
      return existing != nullptr ? *existing : frames_.front();
    }
    return enclosure(event, depth);
  }

  /// Updates the units on the augmenter's own path, except those that siblings share.
  void augment(const Event& event, const Json& entries) {
    Frame* frame = attempt_of(event);
    bool forked = false;
    for (std::size_t depth = event.lineage.boundaries.size(); frame == nullptr; --depth) {
      frame = existing_enclosure(event, depth);
      forked =
          forked || (frame == nullptr && slot_of(event.lineage.boundaries[depth - 1]) != Slot{});
    }
    for (; frame != nullptr; frame = frame->above) {
      if (!is_dispatcher(*frame) && (frame->kind != Unit::Kind::invocation || !forked)) {
        owner_.backend_->augment(*frame, entries);
      }
      forked = forked || (frame->above != nullptr && is_dispatcher(*frame->above));
    }
  }

  Frame& add(Unit::Kind kind, Frame* parent, const Event& event) {
    Frame& frame = frames_.emplace_back();
    frame.id = owner_.opened_units_++;
    frame.kind = kind;
    frame.parent = parent;
    frame.above = parent;
    frame.root = kind == Unit::Kind::invocation ? &frame : parent->root;
    frame.identity = event.identity;
    frame.lineage = event.lineage;
    frame.metadata = event.metadata;
    frame.start = event.time;
    if (parent != nullptr) {
      parent->children.push_back(&frame);
    }
    return frame;
  }

  void open_node(const Event& event, const NodeEvent& node) {
    const std::size_t depth = event.lineage.boundaries.size();
    Frame& frame = add(unit_kind(node.kind), &enclosure(event, depth), event);
    frame.name = event.lineage.node;
    frame.step = node.step;
    frame.config = node.config;
    frame.subgraph_name = node.subgraph_name;
    const Detached& detached = owner_.detached_;
    frame.detaches =
        (frame.kind == Unit::Kind::subgraph && detached.subgraphs.contains(frame.name)) ||
        (frame.kind == Unit::Kind::fan_out && detached.fan_outs.contains(frame.name));
    nodes_[key_at(event.lineage, depth)].push_back(&frame);
    owner_.backend_->open(frame);
  }

  /// Opens the instance, branch or detached subgraph inside an event's first `depth` boundaries.
  Frame& enter(Frame& dispatcher, Event event, std::size_t depth) {
    event.lineage.boundaries.resize(depth);
    const Boundary& boundary = event.lineage.boundaries.back();
    event.lineage.node.clear();
    event.lineage.attempt_index = boundary.attempt_index;

    Frame* parent = &dispatcher;
    if (dispatcher.detaches) {
      parent = &add(Unit::Kind::invocation, parent, event);
      parent->entry_node = boundary.entry_node;
      owner_.backend_->open(*parent);
    }
    Frame& frame = add(Unit::Kind::subgraph, parent, event);
    frame.subgraph_name = boundary.subgraph_name;
    if (boundary.branch_name) {
      frame.kind = Unit::Kind::branch;
      frame.name = *boundary.branch_name;
    } else if (boundary.fan_out_index) {
      frame.kind = Unit::Kind::instance;
      frame.name = boundary.node;
    } else {
      frame.name = boundary.subgraph_name;
    }
    dispatcher.entered[slot_of(boundary)] = &frame;
    owner_.backend_->open(frame);
    return frame;
  }

  void close(Frame& frame, const Ending& ending) {
    if (frame.kind == Unit::Kind::parallel_branches) {
      sort_as_declared(frame);
    }
    for (Frame* const child : frame.children) {
      if (!child->closed) {
        close(*child, inherited_ending(*child, ending));
      }
    }
    frame.closed = true;
    owner_.backend_->close(frame, ending);
  }

  LineageTree& owner_;
  std::deque<Frame> frames_;  ///< The invocation first.
  std::map<NodeKey, std::vector<Frame*>> nodes_;
};

Detached Detached::of(const Json& observer) {
  using Names = std::set<std::string>;
  return {.subgraphs = observer.value("detached_subgraphs", Names{}),
          .fan_outs = observer.value("detached_fan_outs", Names{})};
}

LineageTree::LineageTree(std::shared_ptr<Backend> backend, Detached detached,
                         reference::Options options)
    : backend_(std::move(backend)), detached_(std::move(detached)), options_(std::move(options)) {}

LineageTree::~LineageTree() = default;

void LineageTree::on_dispatch(const Event& event) {
  if (options_.observer == reference::ObserverMode::in_line) {
    track(event);
  }
}

reference::Task<> LineageTree::receive(const Event& event) {
  if (options_.observer == reference::ObserverMode::queue) {
    track(event);
  }
  const auto found = invocations_.find(event.identity);
  if (found == invocations_.end()) {
    co_return;
  }
  InvocationTree& tree = *found->second;
  std::visit([&](const auto& body) { tree.deliver(event, body); }, event.body);
  if (tree.closed()) {
    invocations_.erase(found);
  }
}

void LineageTree::track(const Event& event) {
  const auto* invocation = event.as<InvocationEvent>();
  if (invocation != nullptr && invocation->phase == Phase::started) {
    invocations_[event.identity] = std::make_unique<InvocationTree>(*this, event);
  }
  const auto found = invocations_.find(event.identity);
  if (const auto* node = event.as<NodeEvent>(); node != nullptr && found != invocations_.end()) {
    found->second->track(event, *node);
  }
}

}  // namespace conform::observability
