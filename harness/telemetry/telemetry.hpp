#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "harness/telemetry/langfuse/records.hpp"
#include "harness/telemetry/span.hpp"

namespace conform {

/// A page of a listing by the API of Langfuse or Phoenix.
struct ListingPage {
  /// Both are 0 where pages are not numbered.
  std::uint64_t number = 0;
  std::uint64_t total = 0;
  /// This tells the pages of several listings apart.
  std::string first_id;
  /// The key that holds a cursor to a next page, or nothing.
  std::string_view cursor_key;
};

/// What a program exported, in whatever format. Every list is in the order of arrival.
struct Telemetry {
  std::vector<Span> spans;
  /// The spans that an adapter's global tracer provider exported.
  std::vector<Span> global_spans;
  std::vector<LogRecord> logs;
  /// The spans that a Langfuse SDK exported.
  std::vector<Span> langfuse_spans;
  /// The `{id, timestamp, type, body}` events sent to Langfuse's batch ingestion endpoint.
  std::vector<Json> langfuse_events;
  /// The file of the first event about each id, where several were read.
  std::map<std::string, std::string_view> event_sources;
  /// What Langfuse's exports held. In `Evidence`, also what Langfuse would make of its spans and
  /// events.
  LangfuseRecords langfuse;
  /// The texts of those exports that `langfuse` does not keep.
  std::vector<std::string> langfuse_unread;
  std::vector<ListingPage> pages;
  /// The texts that nothing above keeps, as of metrics, in which a secret may leave too.
  std::vector<std::string> passed_over;

  /// The origins that `shared_origin` gave last.
  std::vector<std::shared_ptr<const Origin>> recent_origins;

  void append(Telemetry more);

  /// Reserves addresses, but no memory, for the records of that much text, so that they never move.
  void make_room_for(std::size_t bytes);

  /// A copy of the origin, which is the same one as a moment ago if that was equal.
  std::shared_ptr<const Origin> shared_origin(const Origin& origin);

  /// Notes that all this came from one file, whose name must outlive it.
  void set_source(std::string_view file);

  /// Lets `change` rewrite the names and values that a mismatch, a timeline or a recording may
  /// quote in part. It must leave a text a text, and an object an object.
  void rewrite(const std::function<void(Json&)>& change);
};

/// One of the lists of spans in `Telemetry`.
using SpanList = std::vector<Span> Telemetry::*;
inline constexpr std::array span_lists{&Telemetry::spans, &Telemetry::global_spans,
                                       &Telemetry::langfuse_spans};

/// Input that is not what it should be; the message says what it is instead, where that is known.
class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws `DecodeError` if an unknown key looks like a slip for a known one. A backend would ignore
/// it, and so would we: a span with `parentSpanID` would pass for a root.
void refuse_misspelling(std::string_view written, std::string_view known);

/// Throws `DecodeError` if a listing lacks a page.
void require_all_pages(const std::vector<ListingPage>& pages);

/// Removes each span that repeats an earlier one in every field, as a batch sent twice does. Spans
/// that share only their ids stay.
void drop_repeated_spans(std::vector<Span>& spans);

}  // namespace conform
