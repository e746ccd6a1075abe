#include "harness/judge/unknown_keys.hpp"

#include <algorithm>
#include <format>
#include <optional>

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
}

void require_consumed(const fixture::Case& fixture_case) {
  UnknownKeys unknown;
  add_unconsumed(fixture_case.source, unknown);
  add_unconsumed(fixture_case.declarations, unknown);
  unknown.throw_if_any(false);
}

}  // namespace conform::judge
