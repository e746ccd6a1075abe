#include "reports/stored_mismatch.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "harness/base/text.hpp"
#include "reports/message.hpp"

namespace conform::reports {
namespace {

/// In the order of `Mismatch::Kind` and of `PathStep::Form`.
constexpr std::array<std::string_view, 12> mismatch_kinds{
    "missing", "moved", "extra",      "value", "token",    "order",
    "count",   "claim", "unanswered", "rule",  "schedule", "conduct"};
constexpr std::array<std::string_view, 4> step_forms{"key", "item", "entry", "extra"};

constexpr std::size_t longest_finding = 1000;

/// A later release may add names, which are read as the last one.
template <typename Enum>
Enum named(std::span<const std::string_view> names, std::string_view name) {
  return static_cast<Enum>(std::find(names.begin(), names.end() - 1, name) - names.begin());
}

Path read_steps(const Json& steps) {
  Path path;
  for (const Json& step : steps) {
    path.emplace_back(step.at("name").get<std::string>(),
                      named<PathStep::Form>(step_forms, text_member(step, "form", "key")),
                      step.value("use", 1));
  }
  return path;
}

/// A file of conform 0.1.0 has only the short texts, from which the kind can mostly be told.
Mismatch::Kind kind_in_first_release(const std::string& path, const Mismatch& mismatch) {
  using Kind = Mismatch::Kind;
  const std::string& expected = mismatch.expected.words;
  if (path.starts_with("rules/")) {
    return Kind::rule;
  }
  if (expected == "present" && mismatch.observed.words == "absent") {
    return Kind::missing;
  }
  if (expected.starts_with("under ") || expected == "at the top") {
    return Kind::moved;
  }
  if (expected == "absent") {
    return Kind::extra;
  }
  if (expected == "no error" || path == "command" || path == "requests/unscripted") {
    return Kind::conduct;
  }
  return path.find("invariants/") != std::string::npos ? Kind::claim : Kind::value;
}

void infer_from_texts(const std::string& path, Mismatch& mismatch) {
  using Form = PathStep::Form;
  static const RE2 numbered(R"(\+?\d+)");
  mismatch.kind = kind_in_first_release(path, mismatch);
  const bool is_place =
      mismatch.kind < Mismatch::Kind::extra || mismatch.observed.words == "present";
  mismatch.noun = is_place ? "span" : "";
  const std::vector<std::string> names = absl::StrSplit(path, '/');
  bool in_tree = false;
  for (const std::string& name : names) {
    in_tree = in_tree && name != "attributes" && name != "metadata" &&
              (is_place || &name != &names.back());
    if (name.starts_with('+')) {
      mismatch.path.emplace_back(name.substr(1), Form::extra);
    } else {
      mismatch.path.emplace_back(
          name, in_tree ? Form::entry : (RE2::FullMatch(name, numbered) ? Form::item : Form::key));
    }
    in_tree = in_tree || name == "span_tree" || name == "observations";
  }
  if (text_of(mismatch.path) != path) {
    mismatch.path = {path};
  }
}

}  // namespace

Json finding_json(const Finding& finding) {
  const Mismatch& mismatch = finding.mismatch;
  const auto [path, expected, observed] = short_texts(mismatch);
  Json written = {{"path", path},
                  {"expected", expected},
                  {"observed", observed},
                  {"message", message_of(mismatch)},
                  {"line", mismatch.position.line},
                  {"column", mismatch.position.column},
                  {"kind", mismatch_kinds.at(static_cast<std::size_t>(mismatch.kind))},
                  {"steps", Json::array()}};
  for (const PathStep& step : mismatch.path) {
    Json& stored = written["steps"].emplace_back(Json{{"name", step.name}});
    if (step.form != PathStep::Form::key) {
      stored["form"] = step_forms.at(static_cast<std::size_t>(step.form));
    }
    if (step.use > 1) {
      stored["use"] = step.use;
    }
  }
  if (!mismatch.noun.empty()) {
    written["of"] = mismatch.noun;
  }
  for (const std::string& sentence : mismatch.found) {
    written["found"].push_back(abridged(sentence, longest_finding));
  }
  if (!finding.excuse.empty()) {
    written["excused"] = finding.excuse;
  }
  return written;
}

Finding read_finding(const Json& written) {
  Mismatch mismatch{.expected = written.at("expected").get<std::string>(),
                    .observed = written.at("observed").get<std::string>(),
                    .account = written.at("message"),
                    .position = {written.at("line"), written.at("column")},
                    .found = written.value("found", std::vector<std::string>())};
  if (written.contains("steps")) {
    mismatch.path = read_steps(written["steps"]);
    mismatch.kind = named<Mismatch::Kind>(mismatch_kinds, text_member(written, "kind"));
    if (written.contains("of")) {
      mismatch.noun = written["of"] == "span" ? "span" : "observation";
    }
  } else {
    infer_from_texts(written.at("path"), mismatch);
  }
  return {mismatch, text_member(written, "excused")};
}

}  // namespace conform::reports
