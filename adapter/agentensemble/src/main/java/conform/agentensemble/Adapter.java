package conform.agentensemble;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Speaks the protocol of schema/protocol on standard input and output. */
public final class Adapter {
  /** No run of AgentEnsemble 3.6.1 can show the other `ensemble.*` features. */
  private static final List<String> FEATURES =
      List.of("ensemble", "ensemble.core", "ensemble.delegation");

  private Adapter() {}

  public static void main(String[] arguments) throws IOException {
    var replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");

    var json = new ObjectMapper();
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      JsonNode request = json.readTree(line);
      Map<String, Object> reply = new HashMap<>(answer(request));
      reply.put("id", request.get("id"));
      replies.println(json.writeValueAsString(reply));
    }
    // The HTTP clients' idle threads would keep the process alive.
    System.exit(0);
  }

  private static Map<String, Object> answer(JsonNode request) {
    try {
      return request.has("hello") ? greeting() : run(request.required("plan"));
    } catch (RuntimeException | LinkageError fault) {
      fault.printStackTrace();
      return Map.of("error", fault.toString());
    }
  }

  /** The build writes the engine's version into the jar's manifest. */
  private static Map<String, Object> greeting() {
    String version = Adapter.class.getPackage().getImplementationVersion();
    var engine = Map.of("name", "agentensemble", "version", version);
    var spanNames = Map.of("agent", "task.execute", "tool", "tool.execute");
    return Map.of("protocol", 1, "engine", engine, "features", FEATURES, "span_names", spanNames);
  }

  private static Map<String, Object> run(JsonNode plan) {
    for (JsonNode feature : plan.required("features")) {
      if (!FEATURES.contains(feature.asText())) {
        return Map.of("unsupported", feature.asText());
      }
    }
    JsonNode actions = plan.required("actions");
    if (actions.size() != 1 || !actions.get(0).path("do").asText().equals("run_ensemble")) {
      return Map.of("error", "this adapter runs plans of one `run_ensemble` action");
    }
    var telemetry = new Telemetry(plan.required("loopback").asText());
    Map<String, Object> result;
    try {
      result = new EnsembleRun(plan, actions.get(0)).run(telemetry);
    } finally {
      telemetry.exportAndStop();
    }
    return Map.of("results", List.of(result), "spans_ended", Map.of("private", telemetry.ended()));
  }
}
