#include "harness/evidence/view.hpp"

#include <format>
#include <set>

#include "harness/base/text.hpp"
#include "harness/telemetry/json_cursor.hpp"

namespace conform {
namespace {

/// Changes when stored evidence can no longer be read as before.
constexpr int evidence_format = 1;

/// Makes the lists of a view. It moves from the records that it is given, unless they are constant.
class ViewMaker {
 public:
  ViewMaker(const Evidence& evidence, ViewParts parts)
      : epoch_(evidence.epoch), has_adapter_(evidence.has_adapter), parts_(parts) {}

  Json of_actions(auto& actions) {
    Json view = {{"actions", Json::array()}};
    for (auto& [result, traffic] : actions) {
      Json& action = view["actions"].emplace_back(result);
      action.erase("langfuse");
      if (parts_.unread) {
        add_unread(traffic, action);
      }
      add_lists(traffic, action);
    }
    return view;
  }

  void add_lists(auto& traffic, Json& action) {
    if (parts_.langfuse) {
      action["traces"] = list_of(traffic.langfuse.traces);
      action["observations"] = list_of(traffic.langfuse.observations);
    }
    if (parts_.spans) {
      action["spans"] = list_of(traffic.spans);
      action["global_spans"] = list_of(traffic.global_spans);
    }
    if (parts_.logs) {
      action["logs"] = list_of(traffic.logs);
    }
    action["requests"] = list_of(traffic.requests);
  }

  Json list_of(auto& records) {
    Json::array_t views;
    views.reserve(records.size());
    for (auto& record : records) {
      std::string_view source;
      if constexpr (requires { record.source; }) {
        source = record.source;
      }
      views.push_back(view_of(std::move(record)));
      if (parts_.sources && !source.empty()) {
        views.back()["source"] = source;
      }
    }
    return views;
  }

 private:
  static Json view_of(const Exchange& exchange) { return exchange_view(exchange); }
  static Json view_of(Trace trace) { return trace_view(std::move(trace)); }
  [[nodiscard]] Json view_of(Observation record) const {
    return observation_view(std::move(record), epoch_);
  }

  [[nodiscard]] Json view_of(LogRecord record) const {
    const std::shared_ptr<const Origin> origin = record.origin;
    return with_host(log_view(std::move(record), epoch_), *origin);
  }

  Json view_of(Span span) {
    const bool repeats_origin = std::exchange(origin_, span.origin) == span.origin;
    if (repeats_origin && !parts_.every_origin) {
      span.origin = nullptr;
    }
    Json view = with_host(span_view(std::move(span), epoch_), *origin_);
    view["export_index"] = exported_++;
    return view;
  }

  [[nodiscard]] Json with_host(Json view, const Origin& origin) const {
    if (sends_doubles_as_integers(origin, has_adapter_)) {
      view["whole_doubles_as_integers"] = true;
    }
    return view;
  }

  void add_unread(const Traffic& traffic, Json& action) const {
    action["langfuse_spans"] = ViewMaker(*this).list_of(traffic.langfuse_spans);
    Json& sent = action["langfuse_sent"] = Json::array();
    for (const std::string& text :
         std::set(traffic.langfuse_unread.begin(), traffic.langfuse_unread.end())) {
      // The decoded form names the place, and the text has the earlier values of a repeated key.
      if (std::optional<Json> field = json_in_text(text); field && field->is_object()) {
        sent.push_back(std::move(*field));
      }
      sent.push_back(Json::object({{"a field", text}}));
    }
    std::ranges::copy(traffic.langfuse_events, std::back_inserter(sent));
    // Decoding drops the earlier values of a repeated key.
    for (const Observation& observation : traffic.langfuse.observations) {
      if (observation.has_encoded_payloads) {
        sent.push_back({member(observation.fields, "input"), member(observation.fields, "output"),
                        member(observation.fields, "modelParameters")});
      }
    }
    for (const Trace& trace : traffic.langfuse.traces) {
      if (trace.has_encoded_payloads) {
        sent.push_back(trace.fields);
      }
    }
    for (const Json& recording : Json(member(action, "metrics"))) {
      action["passed_over"].push_back({member(recording, "instrument"), member(recording, "unit"),
                                       member(recording, "dimensions")});
    }
    for (const std::string& text :
         std::set(traffic.passed_over.begin(), traffic.passed_over.end())) {
      action["passed_over"].push_back(valid_utf8(text));
    }
  }

  Timestamp epoch_;
  bool has_adapter_;
  ViewParts parts_;
  /// That of the latest span, and how many spans there have been in all actions.
  std::shared_ptr<const Origin> origin_;
  std::size_t exported_ = 0;
};

}  // namespace

Json evidence_view(const Evidence& evidence, ViewParts parts) {
  return ViewMaker(evidence, parts).of_actions(evidence.actions);
}

Json evidence_view(Evidence&& evidence, ViewParts parts) {
  Evidence spent = std::move(evidence);
  return ViewMaker(spent, parts).of_actions(spent.actions);
}

bool sends_doubles_as_integers(const Origin& origin, bool has_adapter) {
  const std::string_view language = origin.language();
  return is_javascript(language) || (language.empty() && !has_adapter);
}

std::vector<std::string> unscripted_requests(const Json& view) {
  std::vector<std::string> sentences;
  for (const Json& action : member(view, "actions")) {
    for (const Json& request : member(action, "requests")) {
      if (member(request, "reply_index").is_null() && member(request, "improvised") != true) {
        sentences.push_back(std::format(
            "the mock `{}` has no reply for the request {} {}", text_member(request, "provider"),
            text_member(request, "method"), text_member(request, "path")));
      }
    }
  }
  return sentences;
}

Json save_evidence(const Evidence& evidence) {
  ViewMaker views(evidence, {.langfuse = false});
  ViewMaker langfuse_views = views;
  Json saved = {{"evidence_format", evidence_format},
                {"epoch_unix_nano", std::to_string(evidence.epoch)},
                {"errors", evidence.errors},
                {"actions", Json::array()}};
  for (const auto& [result, traffic] : evidence.actions) {
    Json action = {{"result", result},
                   {"langfuse_spans", langfuse_views.list_of(traffic.langfuse_spans)},
                   {"langfuse_events", traffic.langfuse_events}};
    views.add_lists(traffic, action);
    saved["actions"].push_back(std::move(action));
  }
  return saved;
}

}  // namespace conform
