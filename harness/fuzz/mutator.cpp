// Changes a document's values as often as its bytes. Changed bytes seldom get past the parser.
#include <algorithm>
#include <cstddef>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "harness/fixture/yaml.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

namespace {

using conform::Json;

std::optional<Json> document_of(const std::string& text) {
  if (std::optional<Json> document = conform::try_parse_json(text)) {
    return document;
  }
  try {
    return std::optional<Json>(std::in_place, conform::fixture::parse_yaml(text).json());
  } catch (const conform::fixture::Error&) {
    return std::nullopt;
  }
}

void add_places(Json& value, std::vector<Json*>& places) {
  places.push_back(&value);
  if (value.is_structured()) {
    for (Json& part : value) {
      add_places(part, places);
    }
  }
}

void change_one_value(Json& document, std::minstd_rand& random) {
  static const Json awkward = conform::parse_json(R"([
    null, true, 0, -1, 1e308, -0.5, 2147483648, 9223372036854775807, 18446744073709551615,
    "", "END", "<x>", "<re:(>", "\u0000", "{", [], {}, [null], [[]], [{}], {"": null}])");
  std::vector<Json*> places;
  add_places(document, places);
  Json& place = *places[random() % places.size()];
  const Json other = *places[random() % places.size()];
  const auto choice = random() % 5;
  if (choice == 0 && place.is_structured() && !place.empty()) {
    place.erase(std::next(place.begin(), static_cast<std::ptrdiff_t>(random() % place.size())));
  } else if (choice == 1 && place.is_object() && other.is_object()) {
    place.update(other);
  } else if (choice == 2) {
    place = other;
  } else {
    place = awkward[random() % awkward.size()];
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  std::optional<Json> document = random() % 2 == 0 ? document_of({data, size}) : std::nullopt;
  if (document) {
    // One case is quicker to load than a file of them.
    if (const Json& cases = conform::member(*document, "cases");
        cases.is_array() && !cases.empty()) {
      (*document)["cases"] = Json::array({cases[random() % cases.size()]});
    }
    change_one_value(*document, random);
    if (const std::string text = conform::json_text(*document); text.size() <= room) {
      std::ranges::copy(text, data);
      return text.size();
    }
  }
  return LLVMFuzzerMutate(data, size, room);
}
