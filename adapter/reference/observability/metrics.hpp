#pragma once

#include "adapter/reference/runtime/engine.hpp"

namespace conform::observability {

/// Records the instruments of observability §11 for each provider call, one entry of the result's
/// `metrics` for each recording.
class MetricsObserver final : public reference::Observer {
 public:
  explicit MetricsObserver(reference::Engine& engine) : engine_(engine) {}

  bool accepts(const reference::Event& event) const override;
  reference::Task<> receive(const reference::Event& event) override;

 private:
  reference::Engine& engine_;
};

}  // namespace conform::observability
