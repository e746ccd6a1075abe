#include "harness/results/merge.hpp"

#include <algorithm>
#include <format>
#include <map>

namespace conform {
namespace {

using ShardsByIndex = std::map<int, StoredRun*>;

/// A file from conform 0.1.0 has no `options`, but it does name the adapter.
const std::string& options_of(const RunResults& results) {
  return results.options.empty() ? results.adapter : results.options;
}

void add_shard(ShardsByIndex& shards, StoredRun& added) {
  const Shard shard = *added.results.shard;
  if (!shards.empty()) {
    const StoredRun& other = *shards.begin()->second;
    if (other.results.shard->count != shard.count ||
        other.results.selection != added.results.selection) {
      throw std::runtime_error(std::format(
          "{} (shard {}) and {} (shard {}) are not parts of one run: every shard needs the same "
          "fixtures, the same --filter and the same number of shards",
          other.file, other.results.shard->text(), added.file, shard.text()));
    }
    if (options_of(other.results) != options_of(added.results)) {
      throw std::runtime_error(
          std::format("{} and {} are not parts of one run: every shard needs the same rules, "
                      "baselines and adapter "
                      "options\n{} ran with: {}\n{} ran with: {}",
                      other.file, added.file, other.file, options_of(other.results), added.file,
                      options_of(added.results)));
    }
  }
  if (const auto [earlier, is_new] = shards.emplace(shard.index, &added); !is_new) {
    throw std::runtime_error(std::format("shard {} of {} is repeated: in {} and in {}",
                                         shard.text(), added.results.title(), earlier->second->file,
                                         added.file));
  }
}

RunResults joined_shards(const ShardsByIndex& shards) {
  const RunResults& any = shards.begin()->second->results;
  RunResults whole{.engine_name = any.engine_name,
                   .engine_version = any.engine_version,
                   .adapter = any.adapter,
                   .selection = any.selection,
                   .label = any.label};
  for (Shard wanted{1, any.shard->count}; wanted.index <= wanted.count; ++wanted.index) {
    if (!shards.contains(wanted.index)) {
      throw std::runtime_error(std::format("shard {} of {} is missing: pass the results of all {}",
                                           wanted.text(), whole.title(), wanted.count));
    }
    RunResults& part = shards.at(wanted.index)->results;
    whole.interrupted = whole.interrupted || part.interrupted;
    whole.seconds += part.seconds;
    std::ranges::move(part.notes, std::back_inserter(whole.notes));
    std::ranges::move(part.cases, std::back_inserter(whole.cases));
  }
  sort_cases(whole.cases);
  return whole;
}

}  // namespace

std::vector<RunResults> merge_shards(std::vector<StoredRun> stored) {
  std::map<std::string, ShardsByIndex> by_engine;
  for (StoredRun& run : stored) {
    if (run.results.shard) {
      add_shard(by_engine[run.results.title()], run);
    }
  }
  std::vector<RunResults> runs;
  for (StoredRun& run : stored) {
    if (!run.results.shard) {
      runs.push_back(std::move(run.results));
    } else if (auto shards = by_engine.extract(run.results.title())) {
      runs.push_back(joined_shards(shards.mapped()));
    }
  }
  return runs;
}

}  // namespace conform
