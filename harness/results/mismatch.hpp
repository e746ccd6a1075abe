#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/fixture/node.hpp"

namespace conform {

/// One step on the way to a mismatch.
struct PathStep {
  enum class Form : std::uint8_t {
    key,    ///< A key of a mapping, or a word such as `rules`.
    item,   ///< An index into a list.
    entry,  ///< The name of a span or observation.
    extra,  ///< The name or number of something that is not listed.
  };

  PathStep(const std::convertible_to<std::string_view> auto& name, Form form = Form::key,
           int use = 1)
      : name(name), form(form), use(use) {}

  std::string name;
  Form form;
  /// Counts siblings of one name, from 1.
  int use;
};

using Path = std::vector<PathStep>;

Path below(Path path, PathStep step);

/// Such as `span_tree/openarmature.invocation/branch_a#2/status`. It is stable across runs.
std::string text_of(const Path& path);

/// What was expected, or what was observed.
struct Side {
  enum class Form : std::uint8_t {
    absent,
    value,   ///< The whole `value`. `words` may add to it, as " (a double)" does.
    count,   ///< `value` is a number of matching items.
    top,     ///< A root of a tree.
    under,   ///< A child of the span or observation that `words` names.
    phrase,  ///< `words` describe it, as "a reply for each request" does.
  };

  Side() = default;
  Side(const std::convertible_to<std::string_view> auto& phrase)
      : form(Form::phrase), words(phrase) {}
  Side(Form form, Json value, std::string words = {})
      : form(form), value(std::move(value)), words(std::move(words)) {}

  /// The value, or `absent` for nullptr.
  static Side of(const Json* value, std::string words = {});

  [[nodiscard]] bool is_place() const { return form == Form::top || form == Form::under; }

  Form form = Form::absent;
  Json value;
  std::string words;
  /// For `under`: the parent with enough of its ancestors to tell it from others of its name.
  std::string lineage;
};

/// One way in which the evidence differs from what is written. `reports::message_of` words it.
struct Mismatch {
  enum class Kind : std::uint8_t {
    /// A span or observation is not there.
    missing,
    /// A span or observation is under another parent.
    moved,
    /// A key, item, span or observation is not listed. For the last two, `observed.value` is the
    /// sorted list of the unlisted descendants, each as its path from there: `["a", "a/b"]`.
    extra,
    value,
    /// A token has another value elsewhere, which is `expected.value`.
    token,
    /// Children start in another order.
    order,
    /// Too many or too few items match the entry that `subject` shows.
    count,
    /// A claim's query found another value.
    claim,
    /// The evidence gave no value to compare: it could not be read, or a query selected nothing.
    unanswered,
    rule,
    /// The tree changes with the interleaving.
    schedule,
    /// The case or command failed as a whole, as when a call raises.
    conduct,
  };

  Path path;
  Side expected;
  Side observed;
  /// A whole sentence, where the fields cannot say it all: for a rule, a schedule or conduct, and
  /// for a mismatch that was read from a results file.
  std::string account;
  fixture::Position position;
  Kind kind = Kind::conduct;
  /// "span" or "observation", where one is missing, extra or moved, and its name.
  std::string noun;
  std::string subject;
  /// How many attributes the SDK dropped from the span, which may be the cause.
  std::size_t dropped_attributes = 0;
  /// The file and the trace of the span or observation at fault, where several files were read.
  std::string source;
  std::string trace_id;
  /// For a claim: what its query found, in a few sentences.
  std::vector<std::string> found;
};

/// A value as a message shows it: short, and `absent` for nullptr.
std::string shown(const Json* value);

/// A side in a few words, such as `3`, `absent` or `under branch_a`.
std::string text_of(const Side& side);

/// The texts that results files hold and that baselines pin. They are a stored format, so rewording
/// one breaks users' baselines.
struct ShortTexts {
  std::string path;
  std::string expected;
  std::string observed;
};

/// Long values are cut, and `observed` holds no volatile id.
ShortTexts short_texts(const Mismatch& mismatch);
ShortTexts whole_texts(const Mismatch& mismatch);

/// Passes every text in the mismatch through `rewrite`, and each value as JSON text.
void rewrite_texts(Mismatch& mismatch, const std::function<std::string(std::string)>& rewrite);

}  // namespace conform
