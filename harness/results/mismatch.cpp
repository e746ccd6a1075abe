#include "harness/results/mismatch.hpp"

#include <format>
#include <map>

#include "harness/base/text.hpp"
#include "harness/base/volatile_values.hpp"

namespace conform {
namespace {

std::string cut_short(const std::string& text) {
  constexpr std::size_t longest = 240;
  if (text.size() <= longest) {
    return text;
  }
  const std::size_t kept = abridged(text, longest).size() - std::string_view("…").size();
  return std::format("{}... ({} bytes)", text.substr(0, kept), text.size());
}

/// What is below a span is part of what was observed, in an order that its ids do not decide.
std::string presence(const Json& descendants) {
  std::multimap<std::string, std::string> names;
  for (const Json& descendant : descendants) {
    const auto& name = descendant.get_ref<const std::string&>();
    names.emplace(without_ids(name), name);
  }
  std::string text = "present";
  for (const auto& [masked, name] : names) {
    text += (text == "present" ? ", with " : ", ") + name;
  }
  return text;
}

ShortTexts texts_of(const Mismatch& mismatch, bool whole) {
  using Kind = Mismatch::Kind;
  const auto text = [&](const Side& side) {
    return whole && side.form == Side::Form::value ? json_text(side.value) + side.words
                                                   : text_of(side);
  };
  ShortTexts texts{text_of(mismatch.path), text(mismatch.expected), text(mismatch.observed)};
  if (mismatch.kind == Kind::missing) {
    texts.expected = "present";
  } else if (mismatch.kind == Kind::extra && mismatch.observed.is_place()) {
    texts.observed = presence(mismatch.observed.value);
    texts.observed = whole ? texts.observed : cut_short(texts.observed);
  } else if (mismatch.kind == Kind::extra && whole && !mismatch.found.empty()) {
    texts.observed += "; " + mismatch.found.front();
  } else if (mismatch.kind == Kind::moved && texts.observed == texts.expected) {
    texts.observed += " (another of that name)";
  }
  if (mismatch.kind < Kind::rule && !whole) {
    texts.observed = without_ids(texts.observed);
  }
  return texts;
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
  return value != nullptr ? cut_short(json_text(*value)) : "absent";
}

std::string text_of(const Side& side) {
  switch (side.form) {
    case Side::Form::absent:
      return "absent";
    case Side::Form::value:
      return shown(&side.value) + side.words;
    case Side::Form::count:
      return side.words + shown(&side.value) + " matching";
    case Side::Form::top:
      return "at the top";
    case Side::Form::under:
      return "under " + side.words;
    default:
      return side.words;
  }
}

ShortTexts short_texts(const Mismatch& mismatch) {
  return texts_of(mismatch, false);
}

ShortTexts whole_texts(const Mismatch& mismatch) {
  return texts_of(mismatch, true);
}

void rewrite_texts(Mismatch& mismatch, const std::function<std::string(std::string)>& rewrite) {
  for (PathStep& step : mismatch.path) {
    step.name = rewrite(step.name);
  }
  for (Side* side : {&mismatch.expected, &mismatch.observed}) {
    side->words = rewrite(side->words);
    side->lineage = rewrite(side->lineage);
    const std::string text = json_text(side->value);
    if (const std::string rewritten = rewrite(text); rewritten != text) {
      side->value = try_parse_json(rewritten).value_or(Json(rewritten));
    }
  }
  mismatch.account = rewrite(mismatch.account);
  mismatch.subject = rewrite(mismatch.subject);
  for (std::string& sentence : mismatch.found) {
    sentence = rewrite(sentence);
  }
}

}  // namespace conform
