#include "harness/telemetry/times.hpp"

#include <chrono>

#include <absl/strings/ascii.h>

namespace conform {
namespace {

/// Takes numbers from the start of a text. `absl::ParseTime` would take longer over a span's two
/// times than the parser does over the rest of it.
struct TimeText {
  std::string_view rest;
  bool is_sound = true;

  [[nodiscard]] bool has_digit() const {
    return !rest.empty() && absl::ascii_isdigit(static_cast<unsigned char>(rest.front()));
  }

  int take_digit() {
    is_sound = is_sound && has_digit();
    const int digit = is_sound ? rest.front() - '0' : 0;
    rest.remove_prefix(is_sound ? 1 : 0);
    return digit;
  }

  bool take_one_of(std::string_view letters) {
    const bool found = !rest.empty() && letters.find(rest.front()) != std::string_view::npos;
    rest.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Takes a number of that many digits, and then one of the separators if there are any.
  int take_number(int digits, int most, std::string_view separators = {}) {
    int number = 0;
    for (int taken = 0; taken < digits; ++taken) {
      number = (number * 10) + take_digit();
    }
    is_sound = is_sound && number <= most && (separators.empty() || take_one_of(separators));
    return is_sound ? number : 0;
  }
};

}  // namespace

std::optional<Timestamp> parse_time(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr int last_year = 2261;  // Nanoseconds overflow in the next.
  TimeText written{text};
  const chrono::year_month_day date{
      chrono::year(written.take_number(4, last_year, "-")),
      chrono::month(static_cast<unsigned>(written.take_number(2, 12, "-"))),
      chrono::day(static_cast<unsigned>(written.take_number(2, 31, "Tt ")))};
  chrono::nanoseconds time = chrono::hours(written.take_number(2, 23, ":"));
  time += chrono::minutes(written.take_number(2, 59, ":"));
  time += chrono::seconds(written.take_number(2, 60));
  if (written.take_one_of(".")) {
    for (chrono::nanoseconds unit = chrono::seconds(1); written.is_sound && written.has_digit();) {
      time += (unit /= 10) * written.take_digit();
    }
  }
  const int sign = written.rest.starts_with('-') ? -1 : 1;
  if (!written.take_one_of("Zz") && written.take_one_of("+-")) {
    time -= sign * chrono::hours(written.take_number(2, 23));
    written.take_one_of(":");
    time -= sign * chrono::minutes(written.rest.empty() ? 0 : written.take_number(2, 59));
  }
  if (!written.is_sound || !written.rest.empty() || !date.ok() ||
      date.year() < chrono::year(1970)) {
    return std::nullopt;
  }
  time += chrono::sys_days(date).time_since_epoch();
  return time.count() >= 0 ? std::optional(static_cast<Timestamp>(time.count())) : std::nullopt;
}

}  // namespace conform
