#pragma once

#include <string>

#include "harness/results/mismatch.hpp"

namespace conform::reports {

/// The mismatch as a whole sentence for people, which does not repeat the path.
std::string message_of(const Mismatch& mismatch);

}  // namespace conform::reports
