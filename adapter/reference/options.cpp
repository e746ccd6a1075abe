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

Options parse_options(const std::vector<std::string>& arguments) {
  Options options;
  for (std::size_t next = 0; next < arguments.size(); next += 2) {
    const std::string& option = arguments[next];
    const std::string value = next + 1 < arguments.size() ? arguments[next + 1] : "";
    if (option == "--observer") {
      options.observer =
          static_cast<ObserverMode>(position_of(value, observer_mode_names, "observer mode"));
    } else if (option == "--fault") {
      options.faults.insert(static_cast<Fault>(position_of(value, fault_names, "fault")));
    } else if (option == "--without") {
      options.withheld.insert(value);
    } else {
      throw std::invalid_argument(
          std::format("unknown option '{}': use --observer, --fault or --without", option));
    }
  }
  return options;
}

}  // namespace conform::reference
