#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "harness/plan/portable/parts.hpp"

namespace conform::plan {
namespace {

/// The mock searches its script for each request, so the work grows with the square of this.
constexpr std::size_t most_activities = 5000;

/// Runs a portable graph in thought. Each function says whether its part succeeds.
class Unfolder {
 public:
  Outline run(const PortableParts& nodes) && {
    const bool succeeds = run_nodes(nodes, {});
    outline_.activities.front().fails = !succeeds;
    return std::move(outline_);
  }

 private:
  struct Place {
    /// Empty, or ends in a slash.
    std::string path;
    std::size_t parent = 0;
    /// The indexes of the enclosing instances.
    std::vector<std::int64_t> instances;
    /// The path of the innermost instance or branch.
    std::string lane;
    /// How often the body or middleware was entered before.
    std::int64_t entry = 0;
    bool in_wrapper = false;
  };

  std::size_t add(Activity::Kind kind, const fixture::Node& source, const Place& place,
                  std::string path) {
    if (outline_.activities.size() > most_activities) {
      source.reject(std::format("the case passes the limit of {} nodes, instances and calls run",
                                most_activities));
    }
    return outline_.add({.kind = kind,
                         .name = source.key,
                         .path = std::move(path),
                         .position = source.position,
                         .parent = place.parent,
                         .in_wrapper = place.in_wrapper});
  }

  Place entered(const PortableSteps& owner, Place place) {
    place.entry = entries_[{&owner, place.instances}]++;
    return place;
  }

  bool run_steps(const PortableSteps& steps, const Place& place) {
    return std::ranges::all_of(steps,
                               [&](const PortableStep& step) { return run_step(step, place); });
  }

  bool run_step(const PortableStep& step, const Place& place) {
    const bool fails = place.entry < step.failures &&
                       (!step.failing_instance || step.failing_instance == place.instances.back());
    if (step.label.empty()) {
      return !fails;
    }
    const bool is_call = step.kind == PortableStep::Kind::call;
    const std::size_t leaf =
        add(is_call ? Activity::Kind::call : Activity::Kind::user_span, *step.source, place,
            place.path + step.label + (place.entry > 0 ? std::format("#{}", place.entry) : ""));
    // A failed call has neither an id nor usage, so only its time ties it to its span.
    if (fails &&
        std::exchange(lane_of_failed_call_, place.lane).value_or(place.lane) != place.lane) {
      step.source->reject("calls may fail in only one instance or branch; the others can `raise`");
    }
    const bool succeeds = !fails && run_steps(step.steps, place);
    outline_.activities[leaf].fails = !succeeds;
    return succeeds;
  }

  bool run_nodes(const PortableParts& nodes, const Place& place) {
    return std::ranges::all_of(nodes,
                               [&](const PortablePart& node) { return run_node(node, place); });
  }

  bool run_node(const PortablePart& node, const Place& place) {
    const std::size_t first = outline_.activities.size();
    const std::size_t cancellations_before = cancellations_;
    for (std::int64_t attempt = 0; attempt < node.attempts; ++attempt) {
      if (cancellations_ > cancellations_before) {
        node.source->reject(
            "a failure cancels the instances or branches beside it wherever they "
            "are, so no retry may follow; retry inside the one that fails");
      }
      const std::string path = place.path + node.name;
      Place inside = place;
      inside.parent = add(Activity::Kind::node, *node.source, place, path);
      inside.path = path + "/";
      outline_.activities[inside.parent].execution = first;
      if (run_wrapped(node, inside)) {
        return true;
      }
    }
    return false;
  }

  /// `inside` is the place within the part.
  bool run_wrapped(const PortablePart& part, const Place& inside) {
    Place wrapper = entered(part.before, inside);
    wrapper.in_wrapper = true;
    const bool succeeds = run_steps(part.before, wrapper) && run_contents(part, inside) &&
                          run_steps(part.after, wrapper);
    outline_.activities[inside.parent].fails = !succeeds;
    return succeeds;
  }

  bool run_contents(const PortablePart& part, const Place& inside) {
    switch (part.kind) {
      case PortablePart::Kind::function:
        return run_steps(part.steps, entered(part.steps, inside));
      case PortablePart::Kind::fan_out:
      case PortablePart::Kind::branches:
        return run_lanes(part, inside);
      default:
        return run_nodes(part.parts, inside);
    }
  }

  bool run_lanes(const PortablePart& node, const Place& place) {
    const bool fans_out = node.kind == PortablePart::Kind::fan_out;
    const std::size_t first = outline_.activities.size();
    std::optional<std::pair<std::size_t, std::size_t>> failed;
    for (std::int64_t index = 0; index < (fans_out ? node.instances : std::ssize(node.parts));
         ++index) {
      const PortablePart& lane = node.parts[fans_out ? 0 : static_cast<std::size_t>(index)];
      Place inside = place;
      inside.lane = std::format("{}[{}]", outline_.activities[place.parent].path,
                                fans_out ? std::to_string(index) : lane.name);
      inside.path = inside.lane + "/";
      inside.parent = add(Activity::Kind::lane, *lane.source, place, inside.lane);
      if (fans_out) {
        inside.instances.push_back(index);
      }
      if (!run_wrapped(lane, inside) &&
          std::exchange(failed, std::pair(inside.parent, outline_.activities.size()))) {
        node.source->reject(
            "several instances or branches fail, and the schedule decides which "
            "cancels the others; let one fail, as `instance: 0` does");
      }
    }
    for (std::size_t index = first; failed && index < outline_.activities.size(); ++index) {
      if (index < failed->first || index >= failed->second) {
        outline_.activities[index].may_be_cut_short = true;
        ++cancellations_;
      }
    }
    return !failed;
  }

  Outline outline_;
  std::map<std::pair<const PortableSteps*, std::vector<std::int64_t>>, std::int64_t> entries_;
  std::optional<std::string> lane_of_failed_call_;
  std::size_t cancellations_ = 0;
};

}  // namespace

Outline unfold(const PortableParts& nodes) {
  return Unfolder().run(nodes);
}

}  // namespace conform::plan
