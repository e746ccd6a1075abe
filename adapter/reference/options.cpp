#include "adapter/reference/options.hpp"

#include <algorithm>
#include <format>
#include <span>
#include <stdexcept>

namespace conform::reference {
namespace {

int position_of(std::string_view name, std::span<const std::string_view> names,
                std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) {
    return static_cast<int>(found - names.begin());
  }
  std::string choices;
  for (const std::string_view choice : names) {
    choices += std::format("{}{}", choices.empty() ? "" : " or ", choice);
  }
  throw std::invalid_argument(std::format("unknown {} '{}': use {}", what, name, choices));
}

}  // namespace

Options parse_options(std::string_view observer, const std::vector<std::string>& faults,
                      const std::vector<std::string>& withheld) {
  Options options;
  options.withheld.insert(withheld.begin(), withheld.end());
  options.observer =
      static_cast<ObserverMode>(position_of(observer, observer_mode_names, "observer mode"));
  for (const std::string& fault : faults) {
    options.faults.insert(static_cast<Fault>(position_of(fault, fault_names, "fault")));
  }
  return options;
}

}  // namespace conform::reference
