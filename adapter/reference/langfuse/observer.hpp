#pragma once

#include <map>
#include <optional>
#include <string>

#include "adapter/reference/langfuse/client.hpp"
#include "adapter/reference/langfuse/privacy.hpp"
#include "adapter/reference/observability/backend.hpp"

namespace conform::reference {

/// The id of an invocation's trace: a UUID without its dashes, or for any other id the first half
/// of its SHA-256 digest (observability §8.4.1).
std::string langfuse_trace_id(const std::string& invocation_id);

/// Renders invocations as Langfuse traces, and their units of work and calls as observations (§8).
class LangfuseObserver final : public observability::Backend {
 public:
  /// The client and the scheduler must outlive it.
  LangfuseObserver(LangfuseClient& client, Scheduler& scheduler, LangfusePrivacy privacy,
                   bool renders_generations);

  void open(const observability::Unit& unit) override;
  void close(const observability::Unit& unit, const observability::Ending& ending) override;
  void augment(const observability::Unit& unit, const Json& entries) override;
  [[nodiscard]] bool renders(const TypedEvent& event) const override;
  void render(const Event& event, const observability::Unit& parent) override;

 private:
  /// Where an open unit is in Langfuse. An invocation is the trace itself.
  struct Place {
    std::string trace_id;
    std::optional<std::size_t> observation;
  };

  void open_trace(const observability::Unit& unit);
  void close_trace(const observability::Unit& unit, const observability::Ending& ending);

  LangfuseClient& client_;
  Scheduler& scheduler_;
  LangfusePrivacy privacy_;
  bool renders_generations_;
  std::map<std::size_t, Place> places_;  ///< By the unit's id.
};

}  // namespace conform::reference
