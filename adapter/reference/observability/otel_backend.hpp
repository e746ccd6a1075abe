#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "adapter/reference/observability/backend.hpp"
#include "adapter/reference/observability/call_attributes.hpp"
#include "adapter/reference/observability/telemetry.hpp"

namespace conform::observability {

/// Renders units of work and calls as spans of the private provider, and gives log records their
/// active span (observability §4, §5 and §7).
class OtelBackend final : public Backend {
 public:
  OtelBackend(Telemetry& telemetry, CallSpanOptions options);

  void open(const Unit& unit) override;
  void close(const Unit& unit, const Ending& ending) override;
  void augment(const Unit& unit, const Json& entries) override;
  bool renders(const reference::TypedEvent& event) const override;
  void render(const reference::Event& event, const Unit& parent) override;

  /// The names of the spans that have started and not ended.
  std::vector<std::string> open_spans() const;

 private:
  void render_call(const Call& call, const Json& cross_cutting, const Unit& parent);
  void render_save(const reference::Event& event, const Unit& parent);
  void render_user_span(const reference::TypedEvent& event, reference::Timestamp time,
                        const Unit& parent);
  void warn_of_budget(const Call& call, const Json& cross_cutting, const Unit& parent);

  Telemetry& telemetry_;
  Tracer& tracer_;
  CallSpanOptions options_;
  std::unordered_map<std::size_t, Span> open_;    ///< By the unit's id.
  std::map<std::string, Span> user_spans_;        ///< Those that are open, by their id.
  std::map<std::string, SpanContext> suspended_;  ///< Invocation spans, by invocation id.
};

}  // namespace conform::observability
