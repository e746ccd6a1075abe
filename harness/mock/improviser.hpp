#pragma once

#include <cstdint>

#include <absl/container/flat_hash_map.h>

#include "harness/mock/api.hpp"

namespace conform {

/// Makes up what a reply leaves out. That depends on the request, and on how often the same one has
/// come before, so that calls which race get the same replies in any order.
class Improviser {
 public:
  NeutralReply completed(NeutralReply reply, const Api& api, const Prompt& prompt);

 private:
  absl::flat_hash_map<std::uint64_t, std::uint64_t> times_asked_;
};

}  // namespace conform
