#pragma once

// The libraries' headers that nearly every file includes, which scripts/lint precompiles.

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <map>
#include <mutex>
#include <ranges>
#include <set>
#include <thread>
#include <variant>

#include <nlohmann/json.hpp>
