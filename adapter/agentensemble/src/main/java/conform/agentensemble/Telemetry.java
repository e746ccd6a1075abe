package conform.agentensemble;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.context.Context;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** One plan's OpenTelemetry SDK, which exports to the harness and knows which spans ended. */
final class Telemetry {
  /** The default queue drops spans beyond 2,048. */
  private static final int QUEUED_SPANS = 1 << 16;

  private final Queue<ReadableSpan> started = new ConcurrentLinkedQueue<>();
  private final OpenTelemetrySdk sdk;

  Telemetry(String loopback) {
    String endpoint = loopback + "/otlp/private/v1/traces";
    var exporter = OtlpHttpSpanExporter.builder().setEndpoint(endpoint).build();
    var batches = BatchSpanProcessor.builder(exporter).setMaxQueueSize(QUEUED_SPANS).build();
    var provider = SdkTracerProvider.builder();
    provider.addSpanProcessor(new Starts()).addSpanProcessor(batches);
    sdk = OpenTelemetrySdk.builder().setTracerProvider(provider.build()).build();
  }

  OpenTelemetry api() { return sdk; }

  /** The harness compares this with what arrives, so a failed export does not pass unseen. */
  long ended() { return started.stream().filter(ReadableSpan::hasEnded).count(); }

  List<String> openSpans() {
    return started.stream().filter(span -> !span.hasEnded()).map(ReadableSpan::getName).toList();
  }

  void exportAndStop() { sdk.shutdown().join(1, TimeUnit.MINUTES); }

  private final class Starts implements SpanProcessor {
    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
      started.add(span);
    }

    @Override
    public boolean isStartRequired() {
      return true;
    }

    @Override
    public void onEnd(ReadableSpan span) {}

    @Override
    public boolean isEndRequired() {
      return false;
    }
  }
}
