/// What Langfuse's API, its UI and its exports to blob storage write, and what an adapter reports.

#include <algorithm>
#include <array>
#include <bitset>
#include <format>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "harness/base/spelling.hpp"
#include "harness/telemetry/langfuse/langfuse.hpp"
#include "harness/telemetry/langfuse/mapping.hpp"
#include "harness/telemetry/times.hpp"

namespace conform {
namespace {

/// The keys of an exported record. It starts as `observation_field_names` does.
constexpr auto export_keys = std::to_array<std::string_view>(
    {"type", "name", "level", "statusMessage", "input", "output", "metadata", "model",
     "modelParameters", "usageDetails", "costDetails", "promptName", "promptVersion",
     // Other values that are read.
     "userId", "sessionId", "tags", "release", "version", "environment", "traceName", "usage",
     "totalCost", "isRootObservation", "bookmarked", "dataType", "meta",
     // What is read as it comes.
     "id", "traceId", "parentObservationId", "startTime", "endTime", "observations", "trace",
     "data",
     // What Langfuse generates, and so holds no secret.
     "projectId", "createdAt", "updatedAt", "timestamp", "completionStartTime", "promptId",
     "modelId", "internalModelId", "internalModel", "usagePricingTierId", "htmlPath"});

consteval std::size_t key_of(std::string_view key) {
  return &export_keys.at(std::ranges::find(export_keys, key) - export_keys.begin()) -
         export_keys.data();
}

static_assert(key_of(observation_field_names.back()) + 1 == observation_field_names.size());

/// The position of a key in either case of writing, or the size of `export_keys`.
std::size_t position_of_key(std::string_view key) {
  static const auto positions = [] {
    absl::flat_hash_map<std::string, std::size_t> all;
    const auto add = [&](std::string_view camel_case, std::size_t position) {
      std::string snake_case;
      for (const unsigned char letter : camel_case) {
        snake_case += absl::ascii_isupper(letter) ? "_" : "";
        snake_case += absl::ascii_tolower(letter);
      }
      all[camel_case] = position;
      all[snake_case] = position;
    };
    for (const std::string_view& known : export_keys) {
      add(known, static_cast<std::size_t>(&known - export_keys.data()));
    }
    add("providedModelName", key_of("model"));
    add("calculatedTotalCost", key_of("totalCost"));
    add("isAppRoot", key_of("isRootObservation"));
    return all;
  }();
  const auto found = positions.find(key);
  return found != positions.end() ? found->second : export_keys.size();
}

/// An object of an export, whatever it turns out to be.
struct ExportRecord {
  Observation head;
  std::array<Json, key_of("id")> values;
  std::bitset<export_keys.size() + 1> has;
  /// It comes straight from the database, where every value is text and none is null.
  bool is_from_storage = false;
  absl::InlinedVector<std::string_view, 16> unknown_keys;
  /// The fields that the rows which it lists have.
  std::optional<ObservationFields> listed;
};

std::string id_text(JsonCursor value) {
  return std::string(value.is_null() && value.value().is_null() ? "" : value.text());
}

Timestamp exported_time(JsonCursor value, std::string_view key) {
  if (value.is_null() && value.value().is_null()) {
    return 0;
  }
  const std::optional<Timestamp> time = value.is_text() ? parse_time(value.text()) : std::nullopt;
  if (!time) {
    throw DecodeError(std::format("the Langfuse time `{}` is not RFC 3339", key));
  }
  return *time;
}

void require_text(std::string_view text, std::string_view what, std::string_view key) {
  if (text.empty()) {
    throw DecodeError(std::format("a Langfuse {} has no `{}`", what, key));
  }
}

void decode_members(Json& mapping) {
  if (mapping.is_object()) {
    std::ranges::for_each(mapping, [](Json& value) { value = stored_value(std::move(value)); });
  }
}

/// The key of `known` that the text is in any case, or else the text, which a later Langfuse may
/// have added. A slip is refused, since the rules would pass over a `GENERATON`.
std::string_view word_among(const Json& known, std::string_view written, std::string_view key) {
  const std::string_view bare = absl::StripAsciiWhitespace(written);
  for (const auto& [word, value] : members_of(known)) {
    if (absl::EqualsIgnoreCase(bare, word)) {
      return word;
    }
  }
  for (const auto& [word, value] : members_of(known)) {
    const std::string lower = absl::AsciiStrToLower(word);
    if (misspells(bare, lower) ||
        edit_distance(absl::AsciiStrToLower(bare), lower) <= word.size() / 4) {
      throw DecodeError(std::format("Langfuse has no `{}` called `{}`; write `{}`", key, written,
                                    absl::AsciiStrToUpper(word)));
    }
  }
  if (!std::ranges::all_of(bare, absl::ascii_isascii)) {
    throw DecodeError(
        std::format("Langfuse has no `{}` called `{}`; write it in ASCII", key, written));
  }
  return written;
}

class ExportReader {
 public:
  /// Only the payloads of an export are JSON text.
  ExportReader(Telemetry& telemetry, bool is_exported)
      : telemetry_(telemetry), records_(telemetry.langfuse), is_exported_(is_exported) {}

  /// Reads a whole document, or an item of a page. `listed` gets the fields of a row.
  void entry(JsonCursor object, std::optional<ObservationFields>& listed) {
    const std::size_t first = records_.observations.size();
    ExportRecord record;
    ExportRecord wrapped;
    read(object, record, &wrapped);
    ExportRecord& trace = record.has[key_of("trace")] ? wrapped : record;
    const auto listed_here = std::span(records_.observations).subspan(first);
    if (record.has[key_of("data")] && !record.has[key_of("id")]) {
      add_page(record, listed_here);
    } else if (record.has[key_of("observations")] && (!trace.head.id.empty() || !record.listed)) {
      add_trace(trace);
      for (Observation& observation : listed_here) {
        observation.trace_id = trace.head.id;
      }
    } else if (record.has[key_of("observations")]) {
      // The newer download has no trace, and leaves out the payloads of a large one.
      std::ranges::for_each(listed_here, [&](const Observation& row) { note_listed(row); });
      records_.note_listed_fields(*record.listed);
    } else if (record.has[key_of("dataType")]) {
      telemetry_.langfuse_unread.push_back(json_text(record.values));
    } else if (record.has[key_of("bookmarked")] && !record.has[key_of("type")]) {
      add_trace(record);
    } else {
      note_listed(add_observation(record, listed));
    }
  }

 private:
  /// Lists are read only if there is a record for a `trace`. That one repeats the observations.
  void read(JsonCursor object, ExportRecord& record, ExportRecord* wrapped = nullptr) {
    object.members([&](std::string_view key, JsonCursor value) {
      const std::size_t position = position_of_key(key);
      record.has.set(position);
      if (position < record.values.size()) {
        if (Json given = value.value(); !given.is_null()) {
          record.values.at(position) = std::move(given);
        }
      } else if (position == key_of("id") || position == key_of("traceId")) {
        (position == key_of("id") ? record.head.id : record.head.trace_id) = id_text(value);
      } else if (position == key_of("parentObservationId")) {
        record.head.parent = id_text(value);
      } else if (position == key_of("startTime")) {
        record.head.start = exported_time(value, key);
        record.is_from_storage = key == "start_time";
      } else if (position == key_of("endTime")) {
        record.head.end = exported_time(value, key);
      } else if (position < key_of("projectId") && wrapped != nullptr) {
        read_nested(position, value, record, *wrapped);
      } else if (position < key_of("projectId") || position == export_keys.size()) {
        record.unknown_keys.push_back(key);
        keep_unread(key, value);
      }
    });
  }

  /// A list or an object is kept under its key, so that a leak in it can be placed.
  void keep_unread(std::string_view key, JsonCursor value) {
    std::vector<std::string>& unread = telemetry_.langfuse_unread;
    const std::size_t earlier = unread.size();
    value.pass_over(unread);
    if (unread.size() > earlier && !value.is_text()) {
      unread.back() = absl::StrCat("{", json_text(key), ":", unread.back(), "}");
    }
  }

  void read_nested(std::size_t position, JsonCursor value, ExportRecord& record,
                   ExportRecord& wrapped) {
    if (position == key_of("trace")) {
      read(value, wrapped);
    } else if (position == key_of("data")) {
      value.items([&](JsonCursor item) { entry(item, record.listed); });
    } else {
      value.items([&](JsonCursor item) {
        if (item.is_text()) {
          throw DecodeError(
              "this Langfuse export lists only the ids of a trace's observations; "
              "export the trace itself");
        }
        ExportRecord row;
        read(item, row);
        add_observation(row, record.listed);
      });
    }
  }

  void add_page(const ExportRecord& page, std::span<const Observation> rows) {
    const Json& meta = page.values[key_of("meta")];
    const auto count = [&](std::string_view key) {
      return member(meta, key).is_number_unsigned() ? member(meta, key).get<std::uint64_t>() : 0;
    };
    telemetry_.pages.push_back(
        {.number = count("page"),
         .total = std::max(count("totalPages"), count("total_pages")),
         .first_id = rows.empty() ? "" : rows.front().id,
         .cursor_key = text_in(member(meta, "cursor")).empty() ? "" : "meta.cursor"});
    if (page.listed) {
      records_.note_listed_fields(*page.listed);
    }
  }

  void note_listed(const Observation& row) {
    require_text(row.trace_id, "observation", "traceId");
    records_.trace(row.trace_id).is_listed = true;
  }

  void add_trace(ExportRecord& record) {
    require_text(record.head.id, "trace", "id");
    Json::object_t fields;
    fields.reserve(trace_field_names.size());
    for (const std::string_view name : trace_field_names) {
      Json& value = record.values.at(position_of_key(name));
      // The UI writes a missing payload as JSON text too.
      const bool is_unset = is_exported_ && (name == "input" || name == "output") &&
                            value.is_string() && text_in(value) == "null";
      fields.emplace_back(name, is_unset ? Json() : std::move(value));
    }
    Trace& trace = records_.trace(record.head.id);
    trace.fields = std::move(fields);
    trace.has_encoded_payloads = is_exported_;
  }

  /// A row of the newer data model holds its trace's fields, with an empty text for none.
  void describe_trace(ExportRecord& row, bool is_root) {
    Json update = Json::object();
    for (const std::string_view name :
         {"traceName", "userId", "sessionId", "tags", "release", "version", "environment"}) {
      const std::size_t position = position_of_key(name);
      if (row.has[position] && (is_root || position < key_of("version") || name == "traceName")) {
        Json& value = row.values.at(position);
        update[name == "traceName" ? "name" : name] =
            value.is_string() && text_in(value).empty() ? Json() : std::move(value);
      }
    }
    Json& fields = records_.trace(row.head.trace_id).fields;
    merge_fields(fields, std::move(update));
    if (is_root && row.has[key_of("traceName")] && fields["name"].is_null()) {
      fields["name"] = row.values[key_of("name")];
    }
  }

  static void refuse_misspelt_keys(const ExportRecord& row) {
    for (const std::size_t position :
         {key_of("parentObservationId"), key_of("startTime"), key_of("endTime"), key_of("name"),
          key_of("level"), key_of("statusMessage"), key_of("input"), key_of("output"),
          key_of("metadata"), key_of("usageDetails")}) {
      for (std::size_t at = 0; !row.has[position] && at < row.unknown_keys.size(); ++at) {
        refuse_misspelling(row.unknown_keys[at], export_keys.at(position));
      }
    }
  }

  /// Gives the values the form that the API of version 1 gives them.
  void normalise_values(ExportRecord& row, bool holds_trace) {
    auto& values = row.values;
    for (const std::size_t position : {key_of("statusMessage"), key_of("input"), key_of("output"),
                                       key_of("model"), key_of("promptName")}) {
      if (Json& value = values.at(position);
          (holds_trace || row.is_from_storage) && value.is_string() && text_in(value).empty()) {
        value = nullptr;
      }
    }
    Json& type = values[key_of("type")];
    Json& level = values[key_of("level")];
    if (is_exported_) {
      static const Json& types = langfuse::mapping("known_types");
      static const Json& levels = langfuse::mapping("levels");
      type = word_among(types, text_in(type), "type");
      level = level.is_string() ? Json(word_among(levels, text_in(level), "level")) : level;
    }
    type = absl::AsciiStrToLower(text_in(type));
    level = level.is_null() ? Json("DEFAULT") : std::move(level);
    Json& metadata = values[key_of("metadata")];
    Json& usage = values[key_of("usageDetails")];
    Json& cost = values[key_of("costDetails")];
    usage = std::move(usage.is_null() ? values[key_of("usage")] : usage);
    if (is_exported_) {
      for (Json* mapping : {&metadata, &usage, &cost}) {
        if (mapping->is_string()) {
          *mapping = exported_value(std::move(*mapping), &telemetry_.langfuse_unread);
        }
      }
      decode_members(usage);
      decode_members(cost);
    }
    if (row.is_from_storage) {
      decode_members(metadata);
    }
    const Json total = stored_value(values[key_of("totalCost")]);
    // The UI writes a total of 0 for an observation without any cost.
    if (total.is_number() && (cost.empty() ? total != 0 : cost.is_object())) {
      cost = cost.empty() ? Json::object() : std::move(cost);
      cost.emplace("total", Json(total));
    }
  }

  const Observation& add_observation(ExportRecord& row, std::optional<ObservationFields>& listed) {
    refuse_misspelt_keys(row);
    Observation& made = row.head;
    require_text(made.id, "observation", "id");
    require_text(text_in(row.values[key_of("type")]), "observation", "type");
    made.parent = made.parent == "0000000000000000" ? "" : std::move(made.parent);
    made.is_root = row.values[key_of("isRootObservation")] == true;
    made.has_encoded_payloads = is_exported_;
    const bool holds_trace =
        !made.trace_id.empty() && (row.has[key_of("traceName")] || row.has[key_of("sessionId")]);
    normalise_values(row, holds_trace);
    if (holds_trace) {
      describe_trace(row, made.parent.empty() || made.is_root);
    }
    row.has[key_of("usageDetails")] = row.has[key_of("usageDetails")] || row.has[key_of("usage")];
    listed = listed.value_or(0) | ObservationFields(row.has.to_ullong());

    const auto fields = std::span(row.values).first(observation_field_names.size());
    auto& kept = made.fields.get_ref<Json::object_t&>();
    kept.reserve(fields.size() - std::ranges::count_if(fields, &Json::is_null));
    for (std::size_t position = 0; position < fields.size(); ++position) {
      if (!fields[position].is_null()) {
        kept.emplace_back(export_keys.at(position), std::move(fields[position]));
      }
    }
    for (const Json& other : std::span(row.values).subspan(fields.size())) {
      std::vector<std::string>& unread = telemetry_.langfuse_unread;
      if (other.is_string() && (unread.empty() || unread.back() != text_in(other))) {
        unread.emplace_back(text_in(other));
      } else if (other.is_array() && !other.empty()) {
        unread.push_back(json_text(other));
      }
    }
    return records_.observations.emplace_back(std::move(made));
  }

  Telemetry& telemetry_;
  LangfuseRecords& records_;
  bool is_exported_;
};

}  // namespace

void read_langfuse_export(JsonCursor document, Telemetry& telemetry) {
  telemetry.langfuse.is_exported = true;
  ExportReader(telemetry, true).entry(document, telemetry.langfuse.fields_of_loose_rows);
}

void read_langfuse_result(const Json& recorded, LangfuseRecords& records) {
  const auto lists_observations = [](const Json& entry) { return entry.contains("observations"); };
  if ((!recorded.is_array() && !recorded.is_null()) ||
      !std::ranges::all_of(recorded, lists_observations)) {
    throw DecodeError("a result's `langfuse` is not a list of `{trace, observations}`");
  }
  if (!recorded.empty()) {
    const auto read = [](JsonCursor entry, Telemetry& telemetry) {
      std::optional<ObservationFields> listed;
      ExportReader(telemetry, false).entry(entry, listed);
    };
    records.append(read_json_documents(Input(json_text(recorded)), read).langfuse);
  }
}

}  // namespace conform
