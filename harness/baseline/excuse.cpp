#include "harness/baseline/excuse.hpp"

#include <algorithm>

#include "harness/base/volatile_values.hpp"

namespace conform {
namespace {

/// What may say that a finding's value is a time or a duration. A metric's recording that stands
/// where another was expected is named by the instrument that was observed beside it.
std::string name_of_value(std::span<const Finding> findings, const Mismatch& mismatch) {
  if (mismatch.observed.form != Side::Form::value || mismatch.path.empty()) {
    return "";
  }
  if (mismatch.path.back().name == "value") {
    const std::string beside =
        text_of(below({mismatch.path.begin(), mismatch.path.end() - 1}, "instrument"));
    for (const Finding& other : findings) {
      if (text_of(other.mismatch.path) == beside) {
        return text_of(other.mismatch.observed);
      }
    }
  }
  return text_of(mismatch.path);
}

/// Items that are not listed are numbered as they arrive, which need not be in the same order.
std::string path_pin(Mismatch mismatch) {
  const bool is_numbered = !mismatch.path.empty() && !mismatch.observed.is_place() &&
                           mismatch.path.back().form == PathStep::Form::extra;
  if (is_numbered) {
    mismatch.path.back().name.clear();
  }
  const Json pin = pin_for(text_of(mismatch.path));
  return (pin.is_string() ? pin.get<std::string>() : json_text(pin)) + (is_numbered ? "<n>" : "");
}

}  // namespace

PinnableTexts::PinnableTexts(const Mismatch& mismatch, double seconds) : case_seconds(seconds) {
  ShortTexts whole = whole_texts(mismatch);
  ShortTexts brief = short_texts(mismatch);
  path = std::move(whole.path);
  expected = {std::move(whole.expected), std::move(brief.expected)};
  observed = {whole.observed, without_ids(whole.observed), std::move(brief.observed)};
  for (std::vector<std::string>* texts : {&expected, &observed}) {
    texts->erase(std::ranges::unique(*texts).begin(), texts->end());
  }
}

bool Excuse::matches(const PinnableTexts& texts) const {
  const auto matches_any = [&](const Pin& pin, const std::vector<std::string>& forms) {
    return std::ranges::any_of(
        forms, [&](const std::string& form) { return pin.matches(form, texts.case_seconds); });
  };
  return path.matches(texts.path) && matches_any(observed, texts.observed) &&
         (!expected || matches_any(*expected, texts.expected));
}

Json excuse_for(std::span<const Finding> findings, std::size_t index) {
  const Mismatch& mismatch = findings[index].mismatch;
  return {{"path", path_pin(mismatch)},
          {"observed", pin_for(whole_texts(mismatch).observed, name_of_value(findings, mismatch))}};
}

}  // namespace conform
