#pragma once

#include <string>
#include <string_view>

namespace conform::record {

/// What to write for a name so that it matches on the next run too: the text itself, or a
/// `<re:...>` token that leaves out its ids, times, long numbers, keys and addresses.
std::string recorded_name(std::string_view text);

}  // namespace conform::record
