#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conform::record {

/// What to write for a name so that it matches on the next run too: the text itself, or a
/// `<re:...>` token that leaves out its ids, times, long numbers, keys and addresses. `names`
/// are those of tools, models, agents and operations, which stay but for a UUID, timestamp or
/// secret.
std::string recorded_name(std::string_view text, const std::vector<std::string>& names = {});

}  // namespace conform::record
