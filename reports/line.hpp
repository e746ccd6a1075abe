#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/printable.hpp"

namespace conform::reports {

/// What a line means. The terminal gives each a colour.
enum class Tone : std::uint8_t { plain, strong, quiet, good, bad, warning };

/// A line of a report in text. Whatever it is made from, it is `printable`.
struct Line {
  Line(Tone its_tone, std::string_view raw) : tone(its_tone), text(printable(raw)) {}

  Tone tone;
  std::string text;
};

using Lines = std::vector<Line>;

inline std::string plain_text(const Lines& lines) {
  std::string text;
  for (const Line& line : lines) {
    text += line.text + "\n";
  }
  return text;
}

}  // namespace conform::reports
