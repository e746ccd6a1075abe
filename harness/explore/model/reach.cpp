#include "harness/explore/model/reach.hpp"

#include <ranges>

namespace conform::explore {
namespace {

void leave_unfixed(Happening& happening, const Script& script) {
  for (const Step& step : script) {
    if (step.kind == Step::Kind::metadata) {
      happening.metadata.erase(step.metadata_key());
      happening.unfixed_keys.insert(step.metadata_key());
    }
  }
}

}  // namespace

void spread_metadata(const std::vector<Happening*>& open, const Step& step,
                     const std::string& value) {
  bool above_fork = false;
  // §3.4 does not say whether an update crosses from a detached trace to its parent's.
  bool in_another_trace = false;
  for (Happening* enclosing : std::views::reverse(open)) {
    in_another_trace = in_another_trace || enclosing->unit->detached;
    const bool is_shared = enclosing->actor == Actor::dispatcher ||
                           (above_fork && enclosing->actor == Actor::invocation);
    const bool is_own = !above_fork || (enclosing->actor == Actor::lane && !step.from_item);
    if (is_shared) {
      above_fork = true;
    } else if (is_own && !in_another_trace) {
      enclosing->metadata[step.metadata_key()] = value;
    } else {
      // Lanes would race to set it. And §3.4 both updates a subgraph and spares what is shared.
      leave_unfixed(*enclosing, {step});
    }
  }
}

void spare_from_late_metadata(Happening& node, const Script& post) {
  leave_unfixed(node, post);
  for (Happening& child : node.children) {
    if (child.actor == Actor::lane) {
      leave_unfixed(child, post);
    }
  }
}

void spare_from_cancelled_metadata(const std::vector<Happening*>& open, const Unit& dispatcher) {
  for (Happening* enclosing : open) {
    for (const Unit& lane : dispatcher.units) {
      for_each_script(lane, [&](const Script& script) {
        if (enclosing->actor == Actor::lane) {
          leave_unfixed(*enclosing, script);
        }
      });
    }
  }
}

}  // namespace conform::explore
