#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/mock/response.hpp"
#include "harness/mock/script.hpp"

namespace conform {

/// A provider's script as one case uses it up.
class ScriptedProvider {
 public:
  explicit ScriptedProvider(MockProvider script);

  [[nodiscard]] const std::string& name() const { return script_.name; }

  /// Answers the request that `exchange` holds, and completes that record.
  HttpResponse answer(Exchange& exchange);

 private:
  HttpResponse respond(Exchange& exchange, const Json& request);
  std::optional<std::size_t> take_reply(const Exchange& exchange, const Json& body);

  MockProvider script_;
  std::vector<bool> used_;
};

}  // namespace conform
