#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::audit {

/// What an assertion speaks of, which steers the damage towards it.
struct Hints {
  /// The keys and strings that it mentions.
  std::set<std::string> words;
  /// The keys of the whole case, from which a query may learn what to look for.
  std::set<std::string> case_keys;
  /// Items that it says do not exist.
  std::vector<Json> items;
  /// Fields of an action that break it. Lists are appended to the action's own.
  Json refutation;
  /// It says that something is absent, so only damage that brings that about shows it to work.
  bool only_add = false;
};

/// Damages `view` in one way after another, likeliest first, and undoes each damage after calling
/// `noticed`. Returns true as soon as `noticed` does.
bool find_damage(Json& view, const Hints& hints, const std::function<bool()>& noticed);

}  // namespace conform::audit
