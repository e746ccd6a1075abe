#pragma once

#include <filesystem>
#include <iosfwd>

#include "adapter/protocol/adapter.hpp"
#include "harness/plan/lowering.hpp"

namespace conform::run {

/// Stands for an adapter that somebody runs by hand, as under a debugger. It writes the requests to
/// a file and waits, with no time-out, for the replies to appear in another.
class ServedCase : public protocol::Adapter {
 public:
  /// The files go in `folder`, or in a new temporary folder if that is empty.
  ServedCase(const plan::Lowered& lowered, std::filesystem::path folder,
             std::ostream& instructions);

  /// Whatever the case needs, until the reply file has given the adapter's own greeting.
  [[nodiscard]] protocol::Description describe() const override { return description_; }
  /// Throws as AdapterProcess::run does.
  Json run(const Json& plan) override;

 private:
  protocol::Description description_;
  std::filesystem::path folder_;
  std::ostream& instructions_;
};

}  // namespace conform::run
