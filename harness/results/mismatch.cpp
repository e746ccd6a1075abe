#include "harness/results/mismatch.hpp"

#include <format>

#include <re2/re2.h>

#include "harness/base/text.hpp"

namespace conform {
namespace {

/// Ids differ from run to run, and a baseline could not pin a text that held one.
std::string without_ids(std::string text) {
  static const RE2 id(
      R"(\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32}\b|\b[0-9a-f]{16}\b)");
  static const RE2 port(R"(127\.0\.0\.1:\d+)");
  RE2::GlobalReplace(&text, id, "<id>");
  RE2::GlobalReplace(&text, port, "<loopback>");
  return text;
}

}  // namespace

Path below(Path path, PathStep step) {
  path.push_back(std::move(step));
  return path;
}

std::string text_of(const Path& path) {
  std::string text;
  for (const PathStep& step : path) {
    text += text.empty() || text.ends_with('/') ? "" : "/";
    text += (step.form == PathStep::Form::extra ? "+" : "") + step.name;
    text += step.use > 1 ? std::format("#{}", step.use) : "";
  }
  return text;
}

Side Side::of(const Json* value, std::string words) {
  return value != nullptr ? Side(Form::value, *value, std::move(words)) : Side();
}

std::string shown(const Json* value) {
  constexpr std::size_t longest = 240;
  const std::string text = value != nullptr ? json_text(*value) : "absent";
  if (text.size() <= longest) {
    return text;
  }
  const std::size_t kept = abridged(text, longest).size() - std::string_view("…").size();
  return std::format("{}... ({} bytes)", text.substr(0, kept), text.size());
}

std::string text_of(const Side& side) {
  switch (side.form) {
    case Side::Form::absent:
      return "absent";
    case Side::Form::value:
      return shown(&side.value) + side.words;
    case Side::Form::count:
      return shown(&side.value) + " matching";
    case Side::Form::top:
      return "at the top";
    case Side::Form::under:
      return "under " + side.words;
    default:
      return side.words;
  }
}

ShortTexts short_texts(const Mismatch& mismatch) {
  using Kind = Mismatch::Kind;
  ShortTexts texts{text_of(mismatch.path), text_of(mismatch.expected), text_of(mismatch.observed)};
  if (mismatch.kind == Kind::missing) {
    texts.expected = "present";
  } else if (mismatch.kind == Kind::extra && mismatch.observed.is_place()) {
    texts.observed = "present";
  } else if (mismatch.kind == Kind::moved && texts.observed == texts.expected) {
    texts.observed += " (another of that name)";
  }
  if (mismatch.kind < Kind::rule) {
    texts.observed = without_ids(std::move(texts.observed));
  }
  return texts;
}

void rewrite_texts(Mismatch& mismatch, const std::function<std::string(std::string)>& rewrite) {
  for (PathStep& step : mismatch.path) {
    step.name = rewrite(step.name);
  }
  for (Side* side : {&mismatch.expected, &mismatch.observed}) {
    side->words = rewrite(side->words);
    const std::string text = json_text(side->value);
    if (const std::string rewritten = rewrite(text); rewritten != text) {
      side->value = try_parse_json(rewritten).value_or(Json(rewritten));
    }
  }
  mismatch.account = rewrite(mismatch.account);
  mismatch.subject = rewrite(mismatch.subject);
}

}  // namespace conform
