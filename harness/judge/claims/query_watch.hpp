#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace conform::judge {

/// The sentence for a claim whose query passed `limit`.
std::string past_query_limit(std::string_view claim, std::string_view limit);

/// Holds the calling thread to the limits on a query for as long as it lives. jq counts neither
/// steps nor memory, so another thread looks at it now and then.
class QueryWatch {
 public:
  /// `stop` is called at most once, on that other thread, and never after the destructor. Should
  /// the query go on even so, as it does inside one of jq's builtins, the process exits with 2.
  QueryWatch(std::string claim, std::function<void()> stop);
  QueryWatch(const QueryWatch&) = delete;
  QueryWatch& operator=(const QueryWatch&) = delete;
  ~QueryWatch();

  /// Why `stop` was called, or an empty string.
  [[nodiscard]] std::string complaint() const;

 private:
  class Watcher;

  struct Usage {
    std::chrono::nanoseconds time;
    std::size_t bytes;
  };

  void inspect();

  std::string claim_;
  std::function<void()> stop_;
  clockid_t clock_{};
  /// Taken at the first look, which most queries end before.
  std::optional<Usage> first_seen_;
  std::string complaint_;
  std::chrono::nanoseconds stopped_at_{};
};

}  // namespace conform::judge
