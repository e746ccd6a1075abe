package conform.agentensemble;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.agentensemble.Agent;
import net.agentensemble.Ensemble;
import net.agentensemble.Task;
import net.agentensemble.callback.EnsembleListener;
import net.agentensemble.telemetry.otel.OTelTracingListener;
import net.agentensemble.workflow.ParallelErrorStrategy;
import net.agentensemble.workflow.Workflow;

/** A `run_ensemble` action, carried out through AgentEnsemble's public API. */
final class EnsembleRun {
  /** For tool calls and for the depth of delegation, so that only the mock's script ends a loop. */
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  private final JsonNode action;
  private final ChatModel model;
  private final Map<String, Agent> agents = new HashMap<>();

  EnsembleRun(JsonNode plan, JsonNode action) {
    this.action = action;
    JsonNode provider = plan.required("providers").required(text(action, "provider"));
    String baseUrl = text(plan, "loopback") + "/providers/" + text(provider, "endpoint") + "/v1";
    var client = OpenAiChatModel.builder().baseUrl(baseUrl).apiKey("test-key").maxRetries(0);
    model = client.modelName(text(provider, "model")).build();
  }

  /** Gives the action's result. What the engine raises while it runs is part of that. */
  Map<String, Object> run(Telemetry telemetry) {
    var log = new EventLog();
    List<EnsembleListener> listeners = new ArrayList<>();
    if (action.path("failing_listener").asBoolean()) {
      listeners.add(new FailingListener());
    }
    listeners.add(OTelTracingListener.create(telemetry.api()));
    listeners.add(log);
    Ensemble ensemble = ensemble(listeners);

    Map<String, Object> result = new HashMap<>();
    try {
      result.put("reported_trace_id", ensemble.run().getTrace().getTraceId());
      result.put("outcome", "completed");
    } catch (RuntimeException raised) {
      result.put("outcome", "errored");
      result.put("error", describe(raised));
    }
    result.put("listener", log.heard());
    result.put("open_spans", telemetry.openSpans());
    return result;
  }

  private Ensemble ensemble(List<EnsembleListener> listeners) {
    var builder = Ensemble.builder().maxDelegationDepth(NO_LIMIT);
    if (text(action, "workflow").equals("parallel")) {
      // FAIL_FAST would leave it to the thread scheduler whether a task starts at all.
      builder.workflow(Workflow.PARALLEL);
      builder.parallelErrorStrategy(ParallelErrorStrategy.CONTINUE_ON_ERROR);
    } else {
      builder.workflow(Workflow.SEQUENTIAL);
    }
    for (JsonNode task : action.required("tasks")) {
      Agent agent = agents.computeIfAbsent(text(task, "agent"), this::agent);
      var described = Task.builder().description(text(task, "description"));
      builder.task(described.expectedOutput("An answer.").agent(agent).build());
    }
    listeners.forEach(builder::listener);
    return builder.build();
  }

  private Agent agent(String role) {
    JsonNode agent = action.required("agents").required(role);
    List<Object> tools = new ArrayList<>();
    for (JsonNode name : agent.required("tools")) {
      tools.add(new ScriptedTool(name.asText(), action.required("tools").required(name.asText())));
    }
    return Agent.builder()
        .role(role)
        .goal("Do the task.")
        .llm(model)
        .tools(tools)
        .allowDelegation(agent.required("allow_delegation").asBoolean())
        .maxIterations(NO_LIMIT)
        .build();
  }

  private static Map<String, Object> describe(Throwable error) {
    Map<String, Object> link = new HashMap<>();
    link.put("type", error.getClass().getSimpleName());
    link.put("message", String.valueOf(error.getMessage()));
    if (error.getCause() != null) {
      link.put("cause", describe(error.getCause()));
    }
    return link;
  }

  private static String text(JsonNode object, String key) { return object.required(key).asText(); }
}
