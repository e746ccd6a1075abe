#include "harness/judge/unknown_keys.hpp"

#include <algorithm>
#include <format>
#include <optional>
#include <set>

#include "harness/judge/denials.hpp"
#include "harness/judge/judge.hpp"
#include "harness/plan/make_plan.hpp"

namespace conform::judge {
namespace {

/// Each further unknown key costs one more validation of the case.
constexpr std::size_t max_unknown_keys = 200;

/// The error of the first key, which names the others too.
class UnknownKeys {
 public:
  void add(const fixture::Error& error) {
    if (!first_) {
      first_ = error;
    }
    const std::string& key = error.directives.front();
    if (std::ranges::count(keys_, key) == 0 && keys_.size() < max_unknown_keys) {
      others_ += keys_.empty() ? "" : std::format(", `{}` at line {}", key, error.position.line);
      keys_.push_back(key);
    }
  }

  [[nodiscard]] bool any() const { return first_.has_value(); }

  /// If the search was given up, the error is of a category that no baseline excuses.
  void throw_if_any(bool given_up) const {
    if (!first_) {
      return;
    }
    given_up = given_up || keys_.size() == max_unknown_keys;
    std::string message = first_->what();
    message += others_.empty() ? "" : "; the same goes for" + others_.substr(1);
    message += given_up ? std::format(", up to the limit of {} such keys", max_unknown_keys) : "";
    fixture::Error error(given_up ? fixture::schema_invalid : fixture::directive_unknown,
                         first_->position, message);
    error.directives = keys_;
    throw fixture::Error(error);
  }

 private:
  std::optional<fixture::Error> first_;
  std::vector<std::string> keys_;
  std::string others_;
};

/// Takes out the deepest nodes that are written there, and says whether there was any.
bool remove_written_at(fixture::Node& node, fixture::Position position) {
  bool removed = false;
  for (fixture::Node& child : node.children) {
    removed = remove_written_at(child, position) || removed;
  }
  return removed || std::erase_if(node.children, [&](const fixture::Node& child) {
                      return child.position == position;
                    }) > 0;
}

/// Adds the places of the nodes that lead to this one, and says whether an assertion is among them.
bool note_path_to(const fixture::Node& node, fixture::Position position,
                  std::set<fixture::Position>& path) {
  const auto is_there = [&](const fixture::Node& one) { return one.position == position; };
  if (find_below(node, is_there) == nullptr) {
    return false;
  }
  path.insert(node.position);
  bool asserts = spec::is_assertion(node);
  for (const fixture::Node& child : node.children) {
    asserts = note_path_to(child, position, path) || asserts;
  }
  return asserts;
}

void add_unconsumed(const fixture::Node& node, UnknownKeys& unknown) {
  for (const fixture::Node& child : node.children) {
    if (spec::match_of(child) == spec::Match::prose) {
      continue;
    }
    if (child.consumed) {
      add_unconsumed(child, unknown);
    } else {
      const std::string& key = child.key.empty() ? node.key : child.key;
      unknown.add({fixture::directive_unknown, child.position,
                   "`" + key + "` has no effect in this case; remove it or add what uses it", key});
    }
  }
}

}  // namespace

void require_known_keys(fixture::Case& fixture_case, const spec::Vocabulary& vocabulary,
                        std::string_view shape) {
  UnknownKeys unknown;
  std::size_t faults = 0;
  for (fixture::Node* root : {&fixture_case.declarations, &fixture_case.source}) {
    for (bool again = true; again && faults < max_unknown_keys; faults += again ? 1 : 0) {
      try {
        vocabulary.validate(*root, shape);
        again = false;
      } catch (const fixture::Error& error) {
        // Beside an unknown key, another fault may be right in the release that knows the key.
        if (!error.directives.empty()) {
          unknown.add(error);
        } else if (!unknown.any()) {
          throw;
        }
        again = remove_written_at(*root, error.position);
      }
    }
  }
  unknown.throw_if_any(faults == max_unknown_keys);
  reject_slips_in_denials(fixture_case.source);
}

std::vector<fixture::Error> errors_of(fixture::Case fixture_case,
                                      const spec::Vocabulary& vocabulary) {
  std::vector<fixture::Error> errors;
  // An error at a mapping that lost a faulty key, such as a required one, follows from the first.
  std::set<fixture::Position> damaged;
  bool inputs_whole = true;
  for (std::size_t round = 0; round < max_unknown_keys; ++round) {
    try {
      if (!fixture_case.error) {
        plan::require_known_version(fixture_case.source);
        vocabulary.validate(fixture_case.declarations, "case");
        vocabulary.validate(fixture_case.source, "case");
      }
      if (inputs_whole) {
        prepare(fixture_case, vocabulary);
      }
      break;
    } catch (const fixture::Error& error) {
      if (!damaged.contains(error.position)) {
        errors.push_back(error);
      }
      inputs_whole = note_path_to(fixture_case.source, error.position, damaged) && inputs_whole;
      note_path_to(fixture_case.declarations, error.position, damaged);
      if (error.category == fixture::version_unsupported ||
          !(remove_written_at(fixture_case.source, error.position) ||
            remove_written_at(fixture_case.declarations, error.position))) {
        break;
      }
    }
  }
  std::ranges::stable_sort(errors, {}, &fixture::Error::position);
  return errors;
}

void require_consumed(const fixture::Case& fixture_case) {
  UnknownKeys unknown;
  add_unconsumed(fixture_case.source, unknown);
  add_unconsumed(fixture_case.declarations, unknown);
  unknown.throw_if_any(false);
}

}  // namespace conform::judge
