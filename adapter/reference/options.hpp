#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace conform::reference {

/// Where the built-in tracing observers register their spans.
enum class ObserverMode {
  queue,    ///< Everything happens on the serial delivery queue.
  in_line,  ///< Node spans are registered in the execution path, before the event is queued.
};

/// A known defect that the engine can be asked to exhibit, to show that fixtures catch it.
enum class Fault {
  drain_time_parent,  ///< A wrapper's call takes its parent from the spans that exist so far.
  scalar_span_key,    ///< Spans are keyed by the innermost index and branch, not by the chains.
};

/// The command-line spellings, in the order of the enumerators.
inline constexpr std::array<std::string_view, 2> observer_mode_names{"queue", "inline"};
inline constexpr std::array<std::string_view, 2> fault_names{"drain-time-parent",
                                                             "scalar-span-key"};

struct Options {
  ObserverMode observer = ObserverMode::queue;
  std::set<Fault> faults;
  /// Optional capabilities to declare false and do without, so that the cases gated on that run.
  std::set<std::string> withheld;
};

/// Reads pairs such as `--fault scalar-span-key`. Throws `std::invalid_argument`, listing the valid
/// spellings.
Options parse_options(const std::vector<std::string>& arguments);

}  // namespace conform::reference
