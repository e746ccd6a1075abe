#pragma once

#include <list>
#include <map>
#include <memory>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include <absl/functional/function_ref.h>

#include "harness/evidence/lazy_view.hpp"
#include "harness/judge/judge.hpp"
#include "harness/judge/match/pattern.hpp"

namespace conform::judge {

class Queries;

/// What is wrong with a value.
struct Complaint {
  std::string text;
  /// A query stopped, or a reader met a value of the wrong type, so nothing was compared.
  bool unreadable = false;
};

/// A value that a pattern is compared with.
struct Observed {
  /// nullptr when it is missing, or is one of the last two below.
  const Json* value = nullptr;
  /// Why it could not be read. No pattern holds for such a value.
  const Complaint* fault = nullptr;
  /// A record of a lazy view, which stands for a mapping, or a list of them.
  const TreeNode* record = nullptr;
  const LazyView::Records* records = nullptr;

  [[nodiscard]] bool is_list() const {
    return records != nullptr || (value != nullptr && value->is_array());
  }
  /// These three are for a list.
  [[nodiscard]] std::size_t size() const {
    return records != nullptr ? records->size() : value->size();
  }
  Observed operator[](std::size_t index) const {
    return records != nullptr ? Observed{.record = (*records)[index]} : Observed{&(*value)[index]};
  }
  [[nodiscard]] auto items() const {
    return std::views::iota(std::size_t{0}, size()) |
           std::views::transform([list = *this](std::size_t index) { return list[index]; });
  }
};

/// A pattern reads what a lazy view cannot give, so only a whole view can decide.
struct NeedsWholeView {};

/// Hashes a pattern together with the value that it is compared with.
struct PlaceHash {
  using Place = std::pair<const Pattern*, const Json*>;
  std::size_t operator()(const Place& place) const {
    return std::hash<const void*>()(place.first) * 31 + std::hash<const void*>()(place.second);
  }
};

/// Finds observed values in one case's evidence. Each is derived once and then keeps its address.
class ObservedValues {
 public:
  /// With `lazy`, the view need have no spans and no Langfuse data.
  ObservedValues(const PreparedCase& prepared, const Json& view, const LazyView* lazy = nullptr);
  ~ObservedValues();

  /// Makes these actions the block that readers and claims see, and returns it.
  const Json& enter(const std::vector<std::size_t>& actions);

  /// The value that the pattern's source finds from the enclosing one.
  Observed read(const Pattern& pattern, const Json& enclosing);

  /// Returns what `test` says of the value that a part of a mapping reads. What is read from a
  /// record lasts only that long. Throws NeedsWholeView.
  bool test_part(const Pattern& part, Observed mapping, absl::FunctionRef<bool(Observed)> test);

  /// A member of a mapping or a record, which may be made in `room`. Throws NeedsWholeView.
  Observed member_of(Observed mapping, std::string_view key, Json& room) const;

  /// What the query of a claim found, given the `outputs` that `read` returned for it.
  std::vector<std::string> findings_of(const Pattern& claim, const Json* outputs);

  /// The string read as JSON.
  Observed decode(const Pattern& pattern, const Json& text);

  /// Runs the pattern's check.
  [[nodiscard]] std::optional<Complaint> complaint(const Pattern& pattern,
                                                   const Json* observed) const;

  /// Whether it has no complaint, without the work of wording one.
  [[nodiscard]] bool accepts(const Pattern& pattern, const Json* observed) const;

  /// Whether this integer is in attributes that were read and may come from JavaScript, which sends
  /// a whole double as one.
  [[nodiscard]] bool may_be_double(const Json& integer) const;

 private:
  struct Derived {
    Json value;
    Complaint fault;
  };

  [[nodiscard]] Reading reading(const Pattern& pattern, const Json* observed) const;
  Observed find(const Pattern& pattern, const Json& enclosing);
  Observed find_in_record(const Pattern& part, const TreeNode& record, Json& room);
  std::optional<Observed> lazy_list(const Pattern& part) const;
  void doubt_integers(const Json& value);
  Observed derive(const Pattern& pattern, const Json& from, const std::function<Json()>& make);

  const PreparedCase& prepared_;
  const Json& view_;
  const LazyView* lazy_;
  const Json* block_ = nullptr;
  /// While a part of a record is tested: that record if the part is its attributes, and the values
  /// that were derived meanwhile, whose addresses will be used again.
  bool is_in_record_ = false;
  const TreeNode* attributes_owner_ = nullptr;
  std::vector<PlaceHash::Place> passing_;
  /// Records in which a reader's only member is an empty list, and what each reader made of one.
  std::list<Json> blank_records_;
  std::unordered_map<const Pattern*, Observed> read_of_blank_;
  std::unordered_set<const Json*> doubtful_;
  std::map<std::vector<std::size_t>, Json> blocks_;
  std::unordered_map<PlaceHash::Place, Derived, PlaceHash> derived_;
  std::unique_ptr<Queries> queries_;
  std::unique_ptr<KeyMatches> key_matches_;
};

}  // namespace conform::judge
