#include "adapter/reference/runtime/update.hpp"

#include <ranges>

namespace conform::reference {

Update Update::of(const Json& object) {
  Update update;
  for (const auto& [field, value] : object.items()) {
    update.writes.push_back({field, value});
  }
  return update;
}

void Update::set(const std::string& field, Json value) {
  std::erase_if(writes, [&](const Write& write) { return write.field == field; });
  writes.push_back({field, std::move(value)});
}

const Json* Update::find(const std::string& field) const {
  for (const Write& write : std::views::reverse(writes)) {
    if (write.field == field) {
      return &write.value;
    }
  }
  return nullptr;
}

Json Update::as_object() const {
  Json object = Json::object();
  for (const Write& write : writes) {
    object[write.field] = write.value;
  }
  return object;
}

}  // namespace conform::reference
