#pragma once

#include <cstddef>
#include <functional>

namespace conform {

/// The cores that this process may use, which `taskset` or a container can make fewer than exist.
std::size_t available_cores();

/// Calls `step` with each index below `count`, on one thread a core. No more calls start once one
/// has returned false or thrown. Returns whether all returned true, or throws what one threw.
bool parallel_while(std::size_t count, const std::function<bool(std::size_t)>& step);

}  // namespace conform
