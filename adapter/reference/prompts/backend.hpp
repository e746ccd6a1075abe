#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "adapter/reference/runtime/context.hpp"

namespace conform::reference {

/// The arguments of a fetch (prompt-management §5 and §6).
struct PromptQuery {
  std::string name;
  std::optional<std::string> label;
  std::optional<std::int64_t> cache_ttl_seconds;
};

inline constexpr const char* default_prompt_label = "production";

/// Throws an `Error` for a negative value.
void check_cache_ttl(std::optional<std::int64_t> seconds);

/// A backend that holds the prompts which a plan gives it, and reports its reads as probes.
class PromptBackend {
 public:
  /// `spec` is the plan's entry, and must outlive the backend.
  PromptBackend(std::string name, const Json& spec) : name_(std::move(name)), spec_(spec) {}

  /// A Prompt record. Throws `prompt_not_found` or `prompt_store_unavailable`.
  Json fetch(const PromptQuery& query, const Context& context);

  /// Ages the entries of the cache.
  void advance_clock(std::int64_t seconds) { clock_seconds_ += static_cast<double>(seconds); }

 private:
  struct CacheEntry {
    Json prompt;
    double stored_at = 0;
  };

  [[nodiscard]] Json read_source(const std::string& name, const std::string& label,
                                 const Context& context) const;

  std::string name_;
  const Json& spec_;
  double clock_seconds_ = 0;
  std::map<std::pair<std::string, std::string>, CacheEntry> cache_;
};

}  // namespace conform::reference
