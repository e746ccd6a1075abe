#pragma once

#include <memory>

#include "adapter/protocol/adapter.hpp"
#include "adapter/reference/options.hpp"

namespace conform::reference {

/// The built-in engine behind the adapter interface. Each plan runs on a fresh engine.
/// With `real_time`, sleeps are real in every case, so that spans can be compared with the mock.
std::unique_ptr<protocol::Adapter> make_adapter(Options options, bool real_time = false);

}  // namespace conform::reference
