#pragma once

#include <string>
#include <vector>

#include "adapter/protocol/json.hpp"

namespace conform::run {

/// How an adapter's greeting or reply departs from the schemas in `schema/protocol`, each with the
/// key at fault. A result may have only the keys that some family's schema gives it.
std::vector<std::string> departures_from_protocol(const Json& message);

}  // namespace conform::run
