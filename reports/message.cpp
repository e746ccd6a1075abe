#include "reports/message.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <optional>

#include "harness/base/characters.hpp"
#include "harness/base/text.hpp"

namespace conform::reports {
namespace {

/// Beyond this many equal bytes, a difference may fall past the cut of a value or of its line.
constexpr std::size_t longest_scanned_by_eye = 80;
constexpr std::size_t excerpt_context = 16;
constexpr std::size_t longest_subtree = 200;

/// The text around a byte, with an escape for each character that is not ASCII.
std::string excerpt(const std::string& text, std::size_t at) {
  std::size_t first = at - std::min(at, excerpt_context);
  std::size_t end = std::min(text.size(), at + excerpt_context);
  while (first > 0 && continues_character(text[first])) {
    --first;
  }
  while (continues_character(text[end])) {
    ++end;
  }
  const Json part = text.substr(first, end - first);
  return std::format("{}{}{}", first > 0 ? "…" : "",
                     part.dump(-1, ' ', true, Json::error_handler_t::replace),
                     end < text.size() ? "…" : "");
}

/// Where two values differ, if their short texts may not show it: far into a value that is cut, or
/// at a character that is not ASCII, such as a no-break space.
std::optional<std::string> hidden_difference(const Json& expected, const Json& observed) {
  if (expected.type() != observed.type() || expected == observed) {
    return std::nullopt;
  }
  const auto spelt = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : json_text(value);
  };
  const std::string left = spelt(expected);
  const std::string right = spelt(observed);
  auto at = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  const auto is_cut = [](const Json& value) { return shown(&value) != json_text(value); };
  const auto is_ascii = [&](const std::string& text) {
    return static_cast<unsigned char>(text[at]) < 0x7FU;
  };
  const bool is_far = json_text(left.substr(0, at)).size() > longest_scanned_by_eye &&
                      (is_cut(expected) || is_cut(observed));
  if (!is_far && is_ascii(left) && is_ascii(right)) {
    return std::nullopt;
  }
  while (at > 0 && continues_character(left[at])) {
    --at;
  }
  const auto before = std::ranges::count_if(left.substr(0, at), std::not_fn(continues_character));
  return std::format("the values first differ at character {}: expected {}, observed {}",
                     before + 1, excerpt(left, at), excerpt(right, at));
}

/// What lies below an extra span, as the end of a sentence.
std::string subtree_of(const Side& extra) {
  if (extra.value.empty()) {
    return "";
  }
  std::vector<std::string> paths;
  for (const Json& path : extra.value) {
    paths.push_back(path.is_string() ? path.get<std::string>() : json_text(path));
  }
  return "; below it: " + abridged(join(paths, ", "), longest_subtree);
}

/// A side, with the ancestors of a parent whose name alone does not say which it is.
std::string told_apart(const Side& side) {
  return side.lineage.empty() ? text_of(side) : "under " + side.lineage;
}

std::string sentence_of(const Mismatch& mismatch) {
  using Kind = Mismatch::Kind;
  const std::string expected = told_apart(mismatch.expected);
  if (const auto difference = hidden_difference(mismatch.expected.value, mismatch.observed.value)) {
    return (mismatch.kind == Kind::token ? expected + " has another value elsewhere; " : "") +
           *difference;
  }
  const std::string observed = told_apart(mismatch.observed);
  const std::string subject = std::format("the {} {}", mismatch.noun, mismatch.subject);
  switch (mismatch.kind) {
    case Kind::token:
      return std::format("{} is {} elsewhere, and {} here", expected,
                         shown(&mismatch.expected.value), observed);
    case Kind::missing:
      return mismatch.expected.is_place()
                 ? std::format("{} is missing {}", subject, expected)
                 : std::format("no {} called {} was exported", mismatch.noun, mismatch.subject);
    case Kind::moved:
      return std::format("{} is {}{}, where it was expected {}", subject, observed,
                         observed == expected ? " (another of that name)" : "", expected);
    case Kind::order:
      return "the children do not start in the order written: they start as " + observed;
    case Kind::count:
      return std::format("expected {} {}, observed {}", expected, mismatch.subject,
                         shown(&mismatch.observed.value));
    case Kind::extra:
      if (mismatch.observed.is_place()) {
        return std::format("{} is {}, and is not listed there{}", subject, observed,
                           subtree_of(mismatch.observed));
      }
      if (mismatch.path.back().form == PathStep::Form::extra) {
        return "observed an item that is not listed: " + observed;
      }
      [[fallthrough]];
    default:
      return std::format("expected {}, observed {}", expected, observed);
  }
}

}  // namespace

std::string message_of(const Mismatch& mismatch) {
  std::string message = mismatch.account.empty() ? sentence_of(mismatch) : mismatch.account;
  if (!mismatch.trace_id.empty()) {
    message += std::format(" (in trace {} of {})", mismatch.trace_id, mismatch.source);
  }
  if (mismatch.dropped_attributes > 0) {
    message += std::format("; the SDK dropped {} of this span's attributes at its limit",
                           mismatch.dropped_attributes);
  }
  return message;
}

}  // namespace conform::reports
