#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

namespace conform {

/// The members of a JSON object, in order. nlohmann's `ordered_map` copies every value, to any
/// depth, whenever it grows, because its keys are constant. This one moves them.
template <class Key, class Value, class Less, class Allocator>
struct Members : nlohmann::ordered_map<Key, Value, Less, Allocator> {
  using Base = nlohmann::ordered_map<Key, Value, Less, Allocator>;
  using Base::Base;
  using typename Base::iterator;
  using typename Base::value_type;

  std::pair<iterator, bool> emplace(std::string_view key, Value&& value) {
    for (auto found = this->begin(); found != this->end(); ++found) {
      if (found->first == key) {
        return {found, false};
      }
    }
    // The arguments may refer to present members, so they are taken before those move.
    Key name(key);
    Value taken(std::move(value));
    make_room();
    this->emplace_back(std::move(name), std::move(taken));
    return {std::prev(this->end()), true};
  }

  Value& operator[](std::string_view key) { return emplace(key, Value()).first->second; }

  std::pair<iterator, bool> insert(const value_type& member) {
    return emplace(member.first, Value(member.second));
  }

  template <class Iterator>
  void insert(Iterator first, Iterator last) {
    std::for_each(first, last, [this](const value_type& member) { insert(member); });
  }

 private:
  void make_room() {
    constexpr std::size_t least_capacity = 4;
    if (this->size() < this->capacity()) {
      return;
    }
    typename Base::Container larger;
    larger.reserve(std::max(least_capacity, 2 * this->size()));
    for (auto& [name, value] : *this) {
      larger.emplace_back(name, std::move(value));
    }
    this->swap(larger);
  }
};

}  // namespace conform
