#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace conform::judge {

struct LinkedQuery {
  /// The query, after the definitions from `schema/claims/*.jq` that it uses.
  std::string text;
  /// The names of the functions and variables in that text.
  std::set<std::string, std::less<>> words;
};

/// The text of each definition of that name in `schema/claims/*.jq`, without comments.
std::string_view definitions_of(std::string_view name);

/// Links each query once, and keeps it. Safe on any thread.
const LinkedQuery& linked(const std::string& query);

}  // namespace conform::judge
