#pragma once

#include <string>
#include <string_view>

namespace conform::judge {

/// The text of each definition of that name in `schema/claims/*.jq`, without comments.
std::string_view definitions_of(std::string_view name);

/// The query, after the definitions from `schema/claims/*.jq` that it uses.
std::string linked_text(std::string_view query);

}  // namespace conform::judge
