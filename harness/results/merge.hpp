#pragma once

#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace conform {

struct StoredRun {
  std::string file;
  RunResults results;
};

/// Joins the shards of each engine into one run, and leaves whole runs as they are. Throws
/// std::runtime_error if a shard is missing or repeated, or ran other cases or with other options.
std::vector<RunResults> merge_shards(std::vector<StoredRun> stored);

}  // namespace conform
