/// Langfuse's API lists observations a page at a time, and only with the fields that are asked for.

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "harness/telemetry/langfuse/langfuse.hpp"

namespace conform {
namespace {

[[noreturn]] void refuse_listing(std::string_view missing) {
  throw DecodeError(
      std::format("a listing lacks {}; give all its pages, or export whole traces", missing));
}

/// Pages of version 1 are numbered. Several listings may be given, so the pages with one number are
/// counted, and told apart by their first ids.
void require_numbered_pages(const std::vector<Json>& exports) {
  std::map<std::uint64_t, std::map<Json, std::uint64_t>> totals_by_number;
  for (const Json& page : exports) {
    const Json& number = member(member(page, "meta"), "page");
    const Json& total = member(member(page, "meta"), "totalPages");
    const Json& rows = member(page, "data");
    if (number.is_number_unsigned() && total.is_number_unsigned() && number <= total) {
      totals_by_number[number][rows.empty() ? rows : member(rows.front(), "id")] = total;
    }
  }
  const auto given = [&](std::uint64_t number) {
    const auto found = totals_by_number.find(number);
    return found != totals_by_number.end() ? std::ssize(found->second) : 0;
  };
  for (const auto& [number, totals] : totals_by_number) {
    const auto goes_on = [number = number](const auto& page) { return page.second > number; };
    if (number > 1 && given(number - 1) < given(number)) {
      refuse_listing(std::format("page {}", number - 1));
    }
    if (given(number + 1) < std::ranges::count_if(totals, goes_on)) {
      refuse_listing(
          std::format("page {} of {}", number + 1, std::ranges::find_if(totals, goes_on)->second));
    }
  }
}

/// A page of version 2 has a cursor unless it is the last. Nothing says which page came before it.
void require_last_page(const std::vector<Json>& exports) {
  const auto goes_on = [](const Json& page) {
    return !text_in(member(member(page, "meta"), "cursor")).empty();
  };
  const auto is_last = [&](const Json& page) {
    return page.contains("data") && !member(page, "meta").contains("page") && !goes_on(page);
  };
  if (std::ranges::any_of(exports, goes_on) && std::ranges::none_of(exports, is_last)) {
    refuse_listing("the page that its `meta.cursor` leads to");
  }
}

/// A field is unknown if no row of a listing has its key, be it with null.
void note_unknown_fields(const std::vector<const Json*>& rows, LangfuseRecords& records) {
  for (const std::string_view name : observation_field_names) {
    const auto has_it = [&](const Json* row) {
      return row->contains(name) || (name == "model" && row->contains("providedModelName")) ||
             (name == "usageDetails" && row->contains("usage"));
    };
    if (!rows.empty() && std::ranges::none_of(rows, has_it)) {
      records.unknown_of_observations.emplace(name);
    }
  }
  for (const Json* row : rows) {
    const Json& fields = records.trace(text_member(*row, "traceId")).fields;
    for (const std::string_view name : trace_field_names) {
      if (!records.unknown_of_traces.contains(name) && !fields.contains(name)) {
        records.unknown_of_traces.emplace(name);
      }
    }
  }
}

}  // namespace

void check_langfuse_listings(const std::vector<Json>& exports, LangfuseRecords& records) {
  require_numbered_pages(exports);
  require_last_page(exports);
  const auto add_row = [](const Json& entry, std::vector<const Json*>& rows) {
    if (entry.contains("traceId") && !entry.contains("observations")) {
      rows.push_back(&entry);
    }
  };
  std::vector<const Json*> loose_rows;
  for (const Json& document : exports) {
    std::vector<const Json*> rows;
    for (const Json& entry : member(document, "data")) {
      add_row(entry, rows);
    }
    note_unknown_fields(rows, records);
    add_row(document, loose_rows);
  }
  note_unknown_fields(loose_rows, records);
}

}  // namespace conform
