#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/mock/response.hpp"
#include "harness/mock/script.hpp"

namespace conform {

struct Api;
class Improviser;
struct Prompt;

/// A provider's script as one case uses it up.
class ScriptedProvider {
 public:
  explicit ScriptedProvider(MockProvider script);

  [[nodiscard]] const std::string& name() const { return script_.name; }

  /// Answers the request that `exchange` holds, and completes that record but for the call's times.
  HttpResponse answer(Exchange& exchange);

 private:
  /// `api` is null for a request that calls no model.
  MockReply choose_reply(Exchange& exchange, const Api* api, const Json& request);
  MockReply in_wire_form(MockReply reply, const Api& api, const Prompt& prompt);

  MockProvider script_;
  std::vector<bool> used_;
  std::shared_ptr<Improviser> improviser_;
};

}  // namespace conform
