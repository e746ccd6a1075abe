/// Grafana's download of a trace from Tempo is OTLP/JSON, but has each list as its JSON text.

#include <span>

#include "harness/telemetry/backends/backends.hpp"
#include "harness/telemetry/backends/fields.hpp"
#include "harness/telemetry/otlp/otlp.hpp"

namespace conform {

void read_tempo(JsonCursor document, Telemetry& telemetry) {
  const std::size_t first = telemetry.spans.size();
  read_otlp_json(document, telemetry);
  for (Span& span : std::span(telemetry.spans).subspan(first)) {
    backends::restore_types(span.attributes.get_ref<Json::object_t&>(),
                            backends::TypeLoss::lists_are_text);
  }
}

}  // namespace conform
