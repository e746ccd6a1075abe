#pragma once

#include <exception>
#include <new>

namespace conform {

/// An exception's message, or for std::bad_alloc, which has none, what happened and what to do.
inline const char* reason_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) == nullptr
             ? error.what()
             : "out of memory; give conform more (see `ulimit -a` and the container's limit), or "
               "less at once: fewer trace files, a lower --jobs, or one --shard";
}

}  // namespace conform
