#pragma once

#include <memory>

#include "adapter/protocol/adapter.hpp"
#include "adapter/reference/options.hpp"

namespace conform::reference {

/// The built-in engine behind the adapter interface. Each plan runs on a fresh engine.
std::unique_ptr<protocol::Adapter> make_adapter(Options options);

}  // namespace conform::reference
