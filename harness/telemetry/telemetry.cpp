#include "harness/telemetry/telemetry.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <iterator>
#include <span>
#include <tuple>
#include <unordered_set>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "harness/base/spelling.hpp"

namespace conform {
namespace {

template <typename Item>
void append_list(std::vector<Item>& list, std::vector<Item>& more) {
  if (list.capacity() == 0) {
    list.swap(more);
  }
  list.insert(list.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

std::string letters_of(std::string_view key) {
  std::string letters = absl::AsciiStrToLower(key);
  std::erase_if(letters, [](unsigned char letter) { return !absl::ascii_isalnum(letter); });
  return letters;
}

bool looks_like(std::string_view written, std::string_view known) {
  constexpr std::size_t most_added = 3;
  constexpr std::size_t long_name = 8;
  // Other formats' names for a parent: `parent`, `parentId`, `parentSpanContext`.
  const bool names_parent =
      known.starts_with("parent") && absl::StartsWithIgnoreCase(written, "parent");
  if (!names_parent &&
      (written.size() > known.size() + most_added || written.size() + 2 < known.size())) {
    return false;
  }
  const std::string left = letters_of(written);
  const std::string right = letters_of(known);
  return left == right || misspells(left, right) ||
         (right.size() >= long_name && edit_distance(left, right) <= 2) ||
         (names_parent && (left == "parent" || left.ends_with("id") || left.ends_with("context")));
}

}  // namespace

void refuse_misspelling(std::string_view written, std::string_view known) {
  if (looks_like(written, known)) {
    throw DecodeError(
        std::format("`{}` is not a field, and would be ignored; write `{}`", written, known));
  }
}

void Telemetry::rewrite(const std::function<void(Json&)>& change) {
  const auto change_text = [&](std::string& text) {
    Json value = std::move(text);
    change(value);
    text = text_in(value);
  };
  for (const SpanList list : span_lists) {
    for (Span& span : this->*list) {
      change_text(span.name);
      change_text(span.status_description);
      change(span.attributes);
    }
  }
  for (LogRecord& log : logs) {
    change_text(log.event_name);
    change(log.body);
    change(log.attributes);
  }
  for (Trace& trace : langfuse.traces) {
    trace.decode_payloads();
    std::ranges::for_each(trace.fields, change);
  }
  for (Observation& observation : langfuse.observations) {
    observation.decode_payloads();
    std::ranges::for_each(observation.fields, change);
  }
}

void Telemetry::append(Telemetry more) {
  append_list(spans, more.spans);
  append_list(global_spans, more.global_spans);
  append_list(logs, more.logs);
  append_list(langfuse_spans, more.langfuse_spans);
  append_list(langfuse_events, more.langfuse_events);
  event_sources.merge(more.event_sources);
  langfuse.append(std::move(more.langfuse));
  append_list(langfuse_unread, more.langfuse_unread);
  append_list(pages, more.pages);
  append_list(passed_over, more.passed_over);
}

void Telemetry::make_room_for(std::size_t bytes) {
  constexpr std::size_t bytes_of_a_small_span = 160;
  constexpr std::size_t most_spans = 1'000'000;
  spans.reserve(std::min(bytes / bytes_of_a_small_span, most_spans));
  langfuse.observations.reserve(spans.capacity());
}

std::shared_ptr<const Origin> Telemetry::shared_origin(const Origin& origin) {
  constexpr std::size_t remembered = 16;
  const auto found =
      std::ranges::find_if(recent_origins, [&](const auto& recent) { return *recent == origin; });
  if (found != recent_origins.end()) {
    return *found;
  }
  recent_origins.resize(std::min(recent_origins.size(), remembered - 1));
  return *recent_origins.insert(recent_origins.begin(), std::make_shared<const Origin>(origin));
}

void Telemetry::set_source(std::string_view file) {
  for (Span& span : spans) {
    span.source = file;
  }
  for (Observation& observation : langfuse.observations) {
    observation.source = file;
  }
  for (const Json& event : langfuse_events) {
    event_sources.try_emplace(text_member(member(event, "body"), "id"), file);
  }
}

namespace {

/// A span processor may also write a span as it starts. That record must hold nothing of its own,
/// so that no secret is dropped with it.
bool is_start_of(const Span& early, const Span& ended) {
  const auto is_kept = [&](const auto& entry) {
    return member(ended.attributes, entry.first) == entry.second;
  };
  return early.end == 0 && ended.end != 0 && early.start == ended.start && early.id == ended.id &&
         early.trace_id == ended.trace_id && early.parent == ended.parent &&
         early.name == ended.name && *early.origin == *ended.origin && early.events.empty() &&
         std::ranges::equal(early.links, ended.links, {}, &SpanLink::attributes,
                            &SpanLink::attributes) &&
         early.status_description.empty() &&
         std::ranges::all_of(members_of(early.attributes), is_kept);
}

bool is_copy_of(const Span& span, const Span& other) {
  const auto fields = [](const Span& one) {
    return std::tie(one.id, one.parent, one.trace_id, one.start, one.end, one.name, one.kind,
                    one.status, one.remote_parent, one.status_description, one.dropped_attributes,
                    one.attributes, one.events, one.links, *one.origin);
  };
  return fields(span) == fields(other);
}

using IdHash = std::pair<std::size_t, std::size_t>;

/// Takes the hashes and positions of spans whose ids have one hash.
void mark_repeats(std::span<const IdHash> alike, const std::vector<Span>& spans,
                  std::vector<bool>& repeated) {
  // Nearly always all are copies of the first. Texts keep the time linear where they are not.
  const bool are_copies = std::ranges::all_of(alike.subspan(1), [&](const IdHash& one) {
    return is_copy_of(spans[one.second], spans[alike.front().second]);
  });
  std::unordered_set<std::string> contents;
  for (std::size_t at = 0; at < alike.size(); ++at) {
    const Span& span = spans[alike[at].second];
    repeated[alike[at].second] =
        are_copies
            ? at > 0
            : !contents.insert(std::to_string(span.start) + json_text(span_view(span, span.start)))
                      .second ||
                  (at + 1 < alike.size() && is_start_of(span, spans[alike[at + 1].second]));
  }
}

}  // namespace

void drop_repeated_spans(std::vector<Span>& spans) {
  // Only spans that share their ids need their content compared, and those are rare.
  const auto hash = [](const Span& span) {
    return absl::HashOf(std::string_view(span.trace_id), std::string_view(span.id));
  };
  absl::flat_hash_set<std::size_t> distinct(spans.size());
  if (std::ranges::all_of(spans,
                          [&](const Span& span) { return distinct.insert(hash(span)).second; })) {
    return;
  }
  std::vector<IdHash> by_id;
  by_id.reserve(spans.size());
  for (const Span& span : spans) {
    by_id.emplace_back(hash(span), by_id.size());
  }
  std::ranges::sort(by_id);

  std::vector<bool> repeated(spans.size());
  for (auto first = by_id.begin(), end = first; first != by_id.end(); first = end) {
    end = std::find_if(first, by_id.end(),
                       [&](const IdHash& one) { return one.first != first->first; });
    mark_repeats({first, end}, spans, repeated);
  }
  std::erase_if(spans, [&](const Span& span) {
    return repeated[static_cast<std::size_t>(&span - spans.data())];
  });
}

}  // namespace conform
