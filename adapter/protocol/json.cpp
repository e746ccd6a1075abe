#include "adapter/protocol/json.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <unordered_map>
#include <vector>

template class nlohmann::basic_json<conform::Members>;

namespace conform {
namespace {

/// Takes the parser's events. It makes each list and object once, at its final size, and in linear
/// time however many members there are.
class ValueBuilder {
 public:
  /// Why the text was refused.
  std::string fault;

  Json take() { return std::move(values_.back()); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool start_object(std::size_t /*size*/) { return open(); }

  bool key(const std::string& name) {
    keys_.push_back(name);
    return true;
  }

  bool end_array() {
    const std::span items = std::span(values_).subspan(starts_.back());
    return close(Json::array_t(std::move_iterator(items.begin()), std::move_iterator(items.end())));
  }

  /// A key that is repeated keeps its first place and takes its last value.
  bool end_object() {
    constexpr std::size_t most_to_search = 32;
    const std::span items = std::span(values_).subspan(starts_.back());
    const std::span names = std::span(keys_).last(items.size());
    Json::object_t members;
    members.reserve(items.size());
    std::unordered_map<std::string_view, Json*> slots;
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (items.size() <= most_to_search) {
        members[names[index]] = std::move(items[index]);
        continue;
      }
      Json*& slot = slots[names[index]];
      slot = slot != nullptr ? slot : &members.emplace_back(names[index], nullptr).second;
      *slot = std::move(items[index]);
    }
    keys_.resize(keys_.size() - names.size());
    return close(std::move(members));
  }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();
    fault = message.substr(message.find("] ") + 2);
    return false;
  }

 private:
  template <typename Value>
  bool add(Value&& value) {
    values_.emplace_back(std::forward<Value>(value));
    return true;
  }

  bool open() {
    starts_.push_back(values_.size());
    if (starts_.size() > max_json_depth) {
      fault = "JSON nests deeper than the limit of " + std::to_string(max_json_depth);
    }
    return fault.empty();
  }

  bool close(Json whole) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(std::move(whole));
  }

  /// The finished values and the keys of every open list and object, outermost first.
  std::vector<Json> values_;
  std::vector<std::string> keys_;
  /// Where the values of each begin.
  std::vector<std::size_t> starts_;
};

}  // namespace

Json parse_json(std::string_view text) {
  ValueBuilder builder;
  if (!Json::sax_parse(text.begin(), text.end(), &builder)) {
    throw JsonError(builder.fault);
  }
  return builder.take();
}

std::optional<Json> try_parse_json(std::string_view text) {
  ValueBuilder builder;
  if (!Json::sax_parse(text.begin(), text.end(), &builder)) {
    return std::nullopt;
  }
  return std::optional<Json>(std::in_place, builder.take());
}

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json null;
  if (const auto* members = object.get_ptr<const Json::object_t*>()) {
    for (const auto& [name, value] : *members) {
      // Keys often share their start, and the last letter spares most of them a comparison.
      if (name.size() == key.size() && (key.empty() || name.back() == key.back()) && name == key) {
        return value;
      }
    }
  }
  return null;
}

std::string text_member(const Json& object, std::string_view key, std::string_view fallback) {
  const auto* text = member(object, key).get_ptr<const std::string*>();
  return text != nullptr ? *text : std::string(fallback);
}

void merge_deeply(Json& value, const Json& update) {
  if (!value.is_object() || !update.is_object()) {
    value = update;
    return;
  }
  for (const auto& [key, part] : update.get_ref<const Json::object_t&>()) {
    merge_deeply(value[key], part);
  }
}

bool same_value(const Json& left, const Json& right) {
  if (left.is_array() && right.is_array()) {
    return std::ranges::equal(left.get_ref<const Json::array_t&>(),
                              right.get_ref<const Json::array_t&>(), same_value);
  }
  if (!left.is_object() || !right.is_object()) {
    return left == right;
  }
  return left.size() == right.size() &&
         std::ranges::all_of(left.get_ref<const Json::object_t&>(), [&](const auto& entry) {
           const auto other = right.find(entry.first);
           return other != right.end() && same_value(entry.second, *other);
         });
}

}  // namespace conform
