#pragma once

#include <cstdint>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "harness/mock/api.hpp"

namespace conform {

/// Makes up what a reply leaves out. That depends on the request, and on how often the same one has
/// come before, so that calls which race get the same replies in any order.
class Improviser {
 public:
  NeutralReply completed(NeutralReply reply, const Api& api, const Prompt& prompt);

 private:
  void count_tokens(Tokens& usage, std::uint64_t request, std::uint64_t repeats);

  absl::flat_hash_map<std::uint64_t, std::uint64_t> times_asked_;
  absl::flat_hash_set<std::pair<std::int64_t, std::int64_t>> counts_given_;
};

}  // namespace conform
