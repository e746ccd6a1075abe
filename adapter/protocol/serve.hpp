#pragma once

#include <iosfwd>

#include "adapter/protocol/adapter.hpp"

namespace conform::protocol {

/// Answers one request a line until the input ends.
void serve(Adapter& adapter, std::istream& requests, std::ostream& replies);

}  // namespace conform::protocol
