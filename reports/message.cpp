#include "reports/message.hpp"

#include <format>

namespace conform::reports {
namespace {

std::string sentence_of(const Mismatch& mismatch) {
  using Kind = Mismatch::Kind;
  const std::string expected = text_of(mismatch.expected);
  const std::string observed = text_of(mismatch.observed);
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
        return std::format("{} is {}, and is not listed there", subject, observed);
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
  if (mismatch.dropped_attributes > 0) {
    message += std::format("; the SDK dropped {} of this span's attributes at its limit",
                           mismatch.dropped_attributes);
  }
  return message;
}

}  // namespace conform::reports
