package conform.agentensemble;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import net.agentensemble.callback.DelegationStartedEvent;
import net.agentensemble.callback.EnsembleListener;
import net.agentensemble.callback.LlmIterationCompletedEvent;
import net.agentensemble.callback.LlmIterationStartedEvent;
import net.agentensemble.callback.ToolCallEvent;

/** Keeps the engine's events, from whatever thread, in the form of a result's `listener`. */
final class EventLog implements EnsembleListener {
  private final ObjectNode heard = JsonNodeFactory.instance.objectNode();
  private final ArrayNode iterationsStarted = heard.putArray("iterations_started");
  private final ArrayNode iterationsCompleted = heard.putArray("iterations_completed");
  private final ArrayNode delegationsStarted = heard.putArray("delegations_started");
  private final ArrayNode toolCalls = heard.putArray("tool_calls");

  synchronized JsonNode heard() { return heard.deepCopy(); }

  @Override
  public synchronized void onLlmIterationStarted(LlmIterationStartedEvent event) {
    iterationsStarted.addObject()
        .put("agent_role", event.agentRole())
        .put("task_description", event.taskDescription())
        .put("iteration_index", event.iterationIndex());
  }

  @Override
  public synchronized void onLlmIterationCompleted(LlmIterationCompletedEvent event) {
    iterationsCompleted.addObject()
        .put("agent_role", event.agentRole())
        .put("task_description", event.taskDescription())
        .put("iteration_index", event.iterationIndex())
        .put("response_type", event.responseType())
        .put("input_tokens", event.inputTokens())
        .put("output_tokens", event.outputTokens());
  }

  @Override
  public synchronized void onDelegationStarted(DelegationStartedEvent event) {
    delegationsStarted.addObject()
        .put("agent_role", event.delegatingAgentRole())
        .put("worker_role", event.workerRole())
        .put("task_description", event.taskDescription());
  }

  @Override
  public synchronized void onToolCall(ToolCallEvent event) {
    toolCalls.addObject()
        .put("tool_name", event.toolName())
        .put("agent_role", event.agentRole())
        .put("task_index", event.taskIndex())
        .put("outcome", event.outcome());
  }
}
