#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/fixture/node.hpp"

namespace conform::plan {

/// Something that happens once in a portable case.
struct Activity {
  enum class Kind : std::uint8_t {
    run,
    /// An instance or a branch, which owes no span.
    lane,
    /// One attempt of a node.
    node,
    task,
    /// Delegated work, which may have a span of its own.
    delegation,
    // The rest are leaves, each of which can be tied to its own span.
    call,
    user_span,
    tool,
  };

  Kind kind = Kind::run;
  /// Of the node, the agent or the tool.
  std::string name;
  /// Such as `outer[0]/fork[left]/ask/call_1`. A user's span is called this.
  std::string path;
  fixture::Position position;
  /// The index of what encloses it.
  std::size_t parent = 0;
  /// The index of the node's first attempt, which all its attempts share. Else its own index.
  std::size_t execution = 0;
  bool fails = false;
  /// A failure beside it may cancel it at any point.
  bool may_be_cut_short = false;
  /// A leaf in middleware around its parent.
  bool in_wrapper = false;
  /// For a call, the position of its reply in the mock's script.
  std::size_t reply = 0;
  /// In an ensemble, the agent's latest call before this call or tool.
  std::optional<std::size_t> previous_call;
  /// How long a tool takes.
  double duration_ms = 0;

  [[nodiscard]] bool is_leaf() const { return kind >= Kind::call; }
};

/// All that a portable case's input implies will happen. No adapter sees it.
struct Outline {
  /// The run is first, and each other comes after its parent.
  std::vector<Activity> activities{Activity{}};

  /// Appends an activity and returns its index.
  std::size_t add(Activity activity) {
    activity.execution = activities.size();
    activities.push_back(std::move(activity));
    return activities.size() - 1;
  }
};

}  // namespace conform::plan
