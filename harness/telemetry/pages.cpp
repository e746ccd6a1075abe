/// An API lists its records a page at a time, and a part must not be taken for the whole.

#include <algorithm>
#include <format>
#include <map>

#include "harness/telemetry/telemetry.hpp"

namespace conform {
namespace {

[[noreturn]] void refuse_listing(std::string_view missing) {
  throw DecodeError(
      std::format("a listing lacks {}; give all its pages, or export whole traces", missing));
}

/// Several listings may be given, so the pages with one number are counted.
void require_numbered_pages(const std::vector<ListingPage>& pages) {
  std::map<std::uint64_t, std::map<std::string_view, std::uint64_t>> totals_by_number;
  for (const ListingPage& page : pages) {
    if (page.number != 0 && page.number <= page.total) {
      totals_by_number[page.number][page.first_id] = page.total;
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

/// Other pages have a cursor unless they are the last. Nothing says which page came before one.
void require_last_page(const std::vector<ListingPage>& pages) {
  const auto goes_on = [](const ListingPage& page) { return !page.cursor_key.empty(); };
  const auto is_last = [&](const ListingPage& page) { return page.number == 0 && !goes_on(page); };
  const auto unfinished = std::ranges::find_if(pages, goes_on);
  if (unfinished != pages.end() && std::ranges::none_of(pages, is_last)) {
    refuse_listing(std::format("the page that its `{}` leads to", unfinished->cursor_key));
  }
}

}  // namespace

void require_all_pages(const std::vector<ListingPage>& pages) {
  require_numbered_pages(pages);
  require_last_page(pages);
}

}  // namespace conform
