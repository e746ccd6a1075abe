#include "harness/base/volatile_values.hpp"

#include <array>
#include <format>
#include <utility>

#include <re2/re2.h>

#include "harness/base/text.hpp"

namespace conform {
namespace {

constexpr std::string_view any_number = R"(-?\d[\d.e+-]*)";

/// `finds` has one group, the part that varies, for which `pattern` is written.
struct Varying {
  RE2 finds;
  std::string_view pattern;
  /// It varies only where the path or the text speaks of a time.
  bool needs_time = false;
};

/// The first part of the text that varies, with its pattern. The part is empty if none does.
std::pair<std::string_view, std::string_view> first_varying(std::string_view text, bool is_time) {
  static const std::array<Varying, 7> kinds{{
      {std::format(R"(\b({}|[0-9a-f]{{32}})\b)", uuid_form), "[[:xdigit:]-]+"},
      {R"re((\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?))re", R"([\d:.T -]+)"},
      {R"re(\b(0x[[:xdigit:]]{9,16})\b)re", "0x[[:xdigit:]]+"},
      // The time since 1970, from seconds to nanoseconds.
      {R"re(\b((?:1[7-9]|2\d)\d{8}(?:\d{3}){0,3}(?:\.\d+)?)\b)re", any_number},
      {R"re((?:duration|latency|elapsed)\w*":(\d+(?:\.\d+)?(?:e-\d+)?))re", any_number},
      {R"re(\b(\d+\.\d{6,}(?:e-\d+)?))re", any_number},
      {R"re(\b(\d+(?:\.\d+)?e-\d+|\d+\.\d+))re", any_number, true},
  }};
  std::pair<std::string_view, std::string_view> first{text.substr(text.size()), {}};
  for (const Varying& kind : kinds) {
    std::string_view part;
    if ((is_time || !kind.needs_time) && RE2::PartialMatch(text, kind.finds, &part) &&
        part.data() < first.first.data()) {
      first = {part, kind.pattern};
    }
  }
  return first;
}

}  // namespace

bool is_random_uuid(std::string_view text) {
  static const RE2 uuid(uuid_form);
  static const RE2 version_4("[^A-F]{14}4[^A-F]{4}[89ab][^A-F]*");
  return RE2::FullMatch(text, uuid) && RE2::FullMatch(text, version_4);
}

std::string without_ids(std::string text) {
  static const RE2 id(std::format(R"(\b({}|[0-9a-f]{{32}}|[0-9a-f]{{16}})\b)", uuid_form));
  static const RE2 port(R"(127\.0\.0\.1:\d+)");
  RE2::GlobalReplace(&text, id, "<id>");
  RE2::GlobalReplace(&text, port, "<loopback>");
  return text;
}

std::optional<std::string> volatile_pattern(std::string_view text, std::string_view path) {
  static const RE2 time_word("duration|latency|elapsed");
  static const RE2 time_field("(duration|latency|elapsed)_[^/]*(/min|/max)?$");
  // Where a long value is cut, and its size, move with the widths of its parts, ids included.
  static const RE2 cut_short(R"((?s)(.*[^\w.:-]).{100,}\.\.\. \(\d+ bytes\))");
  static const RE2 masked("<id>|<loopback>");
  if (RE2::PartialMatch(path, time_field) && RE2::FullMatch(text, any_number)) {
    return std::string(any_number);
  }
  const bool is_time = RE2::PartialMatch(path, time_word) || RE2::PartialMatch(text, time_word);
  std::string_view rest = text;
  const bool is_cut = RE2::FullMatch(text, cut_short, &rest);
  if (first_varying(text, is_time).first.empty() && !(is_cut && RE2::PartialMatch(text, masked))) {
    return std::nullopt;
  }
  std::string pattern;
  while (!rest.empty()) {
    const auto [part, its_pattern] = first_varying(rest, is_time);
    const auto before = static_cast<std::size_t>(part.data() - rest.data());
    pattern += literal_pattern(rest.substr(0, before)).append(its_pattern);
    rest.remove_prefix(before + part.size());
  }
  return is_cut ? pattern + ".*" : pattern;
}

}  // namespace conform
