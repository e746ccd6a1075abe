#include "harness/base/volatile_values.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <format>
#include <optional>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace conform {
namespace {

using ValueKind = VolatileValue::Kind;

constexpr std::array<std::string_view, 4> time_units{"s", "ms", "us", "ns"};

/// How far from a value its name is looked for, in bytes.
constexpr std::size_t reach_of_name = 200;

/// Takes the next word off `rest`. A number with a fraction is one word, so that its digits are
/// never taken for an id.
std::string_view take_word(std::string_view& rest) {
  static const RE2 word(
      std::format(R"(\\[nrt]|{}|{}(?:[T ]{})?|{}|\d+\.\d+(?:e[+-]?\d+)?|\d+e-\d+|[[:alnum:]]+)",
                  uuid_form, date_form, time_form, loopback_form),
      RE2::Latin1);
  std::string_view found;
  const bool any = word.Match(rest, 0, rest.size(), RE2::UNANCHORED, &found, 1);
  rest.remove_prefix(any ? found.data() + found.size() - rest.data() : rest.size());
  return found;
}

std::optional<ValueKind> kind_by_form(std::string_view word) {
  static const std::array<std::pair<ValueKind, RE2>, 5> forms{{
      {ValueKind::uuid, uuid_form},
      {ValueKind::trace_id, trace_id_form},
      {ValueKind::span_id, span_id_form},
      {ValueKind::address, address_form},
      {ValueKind::loopback, loopback_form},
  }};
  for (const auto& [kind, form] : forms) {
    if (RE2::FullMatch(word, form)) {
      return kind;
    }
  }
  return std::nullopt;
}

bool is_all_digits(std::string_view word) {
  return std::ranges::all_of(word, absl::ascii_isdigit);
}

/// A hash has the form of an id, and so has a long number, but both stay the same.
bool is_drawn_anew(std::string_view word, const std::string& before) {
  static const RE2 hash_name(R"((?i)(hash|digest|checksum|fingerprint|etag|md5|sha\d*)\W*$)");
  static const RE2 id_name(R"((?i)(id|parent|span|trace)s?\W*["' =]$)");
  return !is_blank_id(word) && !RE2::PartialMatch(before, hash_name) &&
         (!is_all_digits(word) || RE2::PartialMatch(before, id_name));
}

/// A date is the clock's if it is about today's. So is a time with a fraction of a second.
void add_timestamp(std::string_view word, std::vector<VolatileValue>& found) {
  using std::chrono::days;
  constexpr std::size_t date_size = 10;
  const std::string_view date = word.substr(0, date_size);
  const std::string_view time = word.substr(std::min(date_size + 1, word.size()));
  const auto today = std::chrono::floor<days>(std::chrono::system_clock::now());
  const bool is_recent = date >= std::format("{:%F}", today - days(1)) &&
                         date <= std::format("{:%F}", today + days(1));
  if (is_recent || time.find_first_not_of("0:.", std::size("HH:MM:SS")) != std::string_view::npos) {
    found.push_back({ValueKind::date, date});
    if (!time.empty()) {
      found.push_back({ValueKind::time, time});
    }
  }
}

/// The unit of a number that counts from 1970: it is within a day of now, or named as a time and
/// within ten years. Empty for any other.
std::string_view epoch_unit(std::string_view number, const std::string& before) {
  using Seconds = std::chrono::duration<double>;
  static const RE2 time_name(
      R"((?i)(time|timestamp|[\W_]at|start|end|created|unix_?nano)(_?[mun]?s)?\W*$)");
  const Seconds now = std::chrono::system_clock::now().time_since_epoch();
  const Seconds reach =
      RE2::PartialMatch(before, time_name) ? Seconds(std::chrono::years(10)) : std::chrono::days(1);
  const double value = std::strtod(std::string(number).c_str(), nullptr);
  const auto unit = std::ranges::find_if(time_units, [&](std::string_view one) {
    return std::abs(value / per_second(one) - now.count()) <= reach.count();
  });
  return unit != time_units.end() && number.find('e') == std::string_view::npos ? *unit : "";
}

/// The unit of a number that is named as a measured duration, or empty. One whose unit is not
/// written is in seconds, as in OpenTelemetry's conventions.
std::string_view duration_unit(const std::string& before, std::string_view number,
                               std::string_view after) {
  static const std::string name =
      R"((?:durations?|latenc(?:y|ies)|elapsed|took|ttft|time_(?:to|per)_[a-z]+_[a-z]+))";
  static const std::string unit = R"((ms|milli|us|micro|ns|nano|)(?:s|secs?|seconds?)?)";
  static const RE2 named(R"((?i))" + name + R"((?:[_.]?time)?[_.]?)" + unit +
                         R"((?:/min|/max|/\d+)*[\\"':= ]*(?:\[(?:[\d.e-]+, ?)*)?-?$)");
  static const RE2 setting(R"((?i)(max|min|budget|limit|timeout)_?)" + name + R"(\w*\W*$)");
  static const RE2 metric_before(name + R"("[^{}]*"value":$)");
  static const RE2 metric_after(R"(^[^{}]*"instrument":"[^"]*)" + name + '"');
  static const RE2 unit_after(R"(^ ?(?:(ms|us|ns)|s|secs?|seconds?)\b)");
  static const RE2 took(R"((?i)took $)");
  static const RE2 noun_after(R"(^ [a-zA-Z])");
  std::string written;
  std::string following;
  const bool has_unit = RE2::PartialMatch(after, unit_after, &following);
  // "took 12 items" is a count.
  if (!has_unit && is_all_digits(number) && RE2::PartialMatch(before, took) &&
      RE2::PartialMatch(after, noun_after)) {
    return "";
  }
  if ((RE2::PartialMatch(before, named, &written) && !RE2::PartialMatch(before, setting)) ||
      RE2::PartialMatch(before, metric_before) ||
      (before.ends_with(R"("value":)") && RE2::PartialMatch(after, metric_after)) ||
      (before.ends_with(" in ") && has_unit && !is_all_digits(number))) {
    written = absl::AsciiStrToLower(has_unit ? following : written);
    const char letter = written == "micro" ? 'u' : (written + 's').front();
    return *std::ranges::find(time_units, letter, [](auto one) { return one.front(); });
  }
  return "";
}

/// How many parts a word has, where `getS3Url` has four.
std::size_t count_word_parts(std::string_view word) {
  std::size_t parts = 1;
  for (std::size_t index = 1; index < word.size(); ++index) {
    const char last = word[index - 1];
    const char next = word[index];
    parts += absl::ascii_isdigit(last) != absl::ascii_isdigit(next) ||
                     (absl::ascii_islower(last) && absl::ascii_isupper(next))
                 ? 1
                 : 0;
  }
  return parts;
}

}  // namespace

std::vector<VolatileValue> volatile_values(std::string_view text, std::string_view lead) {
  static const RE2 timestamp(std::format("{}.*", date_form));
  static const RE2 number_and_unit(std::format("({})(?:[mun]?s)?", number_form));
  std::vector<VolatileValue> found;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (std::ranges::none_of(word, absl::ascii_isdigit) && word.size() < std::size("0123456789")) {
      continue;
    }
    const auto start = static_cast<std::size_t>(word.data() - text.data());
    const std::string before = start > reach_of_name
                                   ? std::string(text.substr(start - reach_of_name, reach_of_name))
                                   : std::string(lead).append(text.substr(0, start));
    std::string_view number;
    if (const auto kind = kind_by_form(word); kind && is_drawn_anew(word, before)) {
      found.push_back({*kind, word});
    } else if (RE2::FullMatch(word, timestamp)) {
      add_timestamp(word, found);
    } else if (RE2::FullMatch(word, number_and_unit, &number)) {
      const std::string_view after = text.substr(start + number.size(), reach_of_name);
      if (const auto unit = duration_unit(before, number, after); !unit.empty()) {
        found.push_back({ValueKind::duration, number, unit});
      } else if (const auto epoch = epoch_unit(number, before); !epoch.empty()) {
        found.push_back({ValueKind::epoch, number, epoch});
      }
    }
  }
  return found;
}

double per_second(std::string_view unit) {
  return std::pow(1000.0, std::ranges::find(time_units, unit) - time_units.begin());
}

std::string without_ids(std::string_view text) {
  std::string masked;
  std::size_t copied = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = take_word(rest);
    const auto kind = word.size() > std::size("127.0.0.1") ? kind_by_form(word) : std::nullopt;
    if (!kind || kind == ValueKind::address) {
      continue;
    }
    const auto start = static_cast<std::size_t>(word.data() - text.data());
    const bool is_json_number =
        is_all_digits(word) && (start == 0 || text.substr(start - 1, 1).find_first_of(":[,-") == 0);
    if (!is_json_number) {
      masked += text.substr(copied, start - copied);
      masked += kind == ValueKind::loopback ? "<loopback>" : "<id>";
      copied = start + word.size();
    }
  }
  return masked.append(text.substr(copied));
}

bool is_random_uuid(std::string_view text) {
  static const RE2 uuid(uuid_form);
  static const RE2 version_4("[^A-F]{14}4[^A-F]{4}[89ab][^A-F]*");
  return RE2::FullMatch(text, uuid) && RE2::FullMatch(text, version_4);
}

bool is_blank_id(std::string_view text) {
  return text.find_first_not_of("0x-") == std::string_view::npos;
}

std::string random_word_pattern(std::string_view word) {
  constexpr std::size_t longest_counted_repeat = 1000;
  static const RE2 hex("[0-9a-f]+|[0-9A-F]+");
  static const RE2 counted(R"(([A-Za-z]*)\d{4,}([A-Za-z]*))");
  const std::size_t size = word.size();
  const auto digits = static_cast<std::size_t>(std::ranges::count_if(word, absl::ascii_isdigit));
  const auto capitals = static_cast<std::size_t>(std::ranges::count_if(word, absl::ascii_isupper));
  if (size > longest_counted_repeat) {
    return "[0-9A-Za-z]+";
  }
  if (size >= (digits > 0 ? 6U : 8U) && RE2::FullMatch(word, hex)) {
    // Digits alone may be a count, or hexadecimal by chance.
    return digits == size ? std::format(R"((?:\d+|[[:xdigit:]]{{{}}}))", size)
                          : std::format("[[:xdigit:]]{{{}}}", size);
  }
  if (count_word_parts(word) >= 4 &&
      (digits >= 2 ? size >= 8 : size >= 16 && capitals * 3 >= size)) {
    return std::format("[0-9A-Za-z]{{{}}}", size);
  }
  std::string stem;
  std::string ending;
  return RE2::FullMatch(word, counted, &stem, &ending) ? stem + R"(\d+)" + ending : "";
}

}  // namespace conform
