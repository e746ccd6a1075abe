#include "harness/telemetry/otlp/otlp.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <unordered_set>

namespace conform {

void Telemetry::append(Telemetry more) {
  if (spans.capacity() == 0) {
    spans = std::move(more.spans);
  } else {
    spans.insert(spans.end(), std::move_iterator(more.spans.begin()),
                 std::move_iterator(more.spans.end()));
  }
  std::ranges::move(more.logs, std::back_inserter(logs));
  std::ranges::move(more.passed_over, std::back_inserter(passed_over));
}

void drop_repeated_spans(std::vector<Span>& spans) {
  // Only spans that share their ids need their content compared, and those are rare.
  std::vector<std::pair<std::size_t, std::size_t>> by_id;
  const std::hash<std::string> hash;
  by_id.reserve(spans.size());
  for (const Span& span : spans) {
    by_id.emplace_back((hash(span.trace_id) * 31) + hash(span.id), by_id.size());
  }
  std::ranges::sort(by_id);

  std::vector<bool> repeated(spans.size());
  std::unordered_set<std::string> contents;
  for (std::size_t at = 0; at < by_id.size(); ++at) {
    const auto [id, position] = by_id[at];
    if ((at > 0 && by_id[at - 1].first == id) ||
        (at + 1 < by_id.size() && by_id[at + 1].first == id)) {
      const Span& span = spans[position];
      const std::string content =
          std::to_string(span.start) + json_text(span_view(span, span.start));
      repeated[position] = !contents.insert(content).second;
    }
  }
  std::erase_if(spans, [&](const Span& span) {
    return repeated[static_cast<std::size_t>(&span - spans.data())];
  });
}

}  // namespace conform
