#pragma once

#include <string>
#include <vector>

#include "harness/evidence/evidence.hpp"
#include "harness/mock/script.hpp"

namespace conform {

/// The places of the written replies that no request took.
std::vector<std::string> unused_replies(const MockScript& script, const Evidence& evidence);

}  // namespace conform
