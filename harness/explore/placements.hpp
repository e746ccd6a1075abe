#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "adapter/protocol/adapter.hpp"

namespace conform::explore {

/// The places in a plan where a yield or a delay can go, and the ways to fill them.
class Placements {
 public:
  /// For each place, 0 to leave it alone, or which of its pauses to put there, from 1.
  using Choice = std::vector<std::uint8_t>;

  /// The plan must outlive this.
  Placements(const Json& plan, const protocol::Description& adapter);

  /// How many choices there are, but for the plan as written.
  [[nodiscard]] double total() const;

  /// All of them if they are no more than `most`, the simplest first. Otherwise each kind of pause
  /// everywhere, then each pause alone, and then a sample that is the same in every run.
  [[nodiscard]] std::vector<Choice> choices(std::size_t most) const;

  [[nodiscard]] Json plan_with(const Choice& choice) const;

  /// Such as "a yield after the LLM call in the middleware of `guard` in graph `branch_a`".
  [[nodiscard]] std::string describe(const Choice& choice) const;

 private:
  enum class Pause : std::uint8_t { yield, barrier, delay, first_instance_delay };

  struct Place {
    Json::json_pointer list;
    /// Of the step that a pause goes before.
    std::size_t index = 0;
    std::string where;
    std::vector<Pause> pauses;
  };

  void add_unit(const Json& unit, const Json::json_pointer& at, const std::string& name,
                bool in_fan_out);
  void add_steps(const Json::json_pointer& list, const std::string& owner, bool is_body,
                 bool in_fan_out);
  [[nodiscard]] std::vector<Choice> every_choice() const;

  const Json& plan_;
  bool has_barrier_;
  std::vector<Place> places_;
};

}  // namespace conform::explore
