#pragma once

#include <functional>
#include <set>
#include <string>

namespace conform::judge {

struct LinkedQuery {
  /// The query, after the definitions from `schema/claims/*.jq` that it uses.
  std::string text;
  /// The names of the functions and variables in that text.
  std::set<std::string, std::less<>> words;
};

/// Links each query once, and keeps it. Safe on any thread.
const LinkedQuery& linked(const std::string& query);

}  // namespace conform::judge
