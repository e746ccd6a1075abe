package conform.agentensemble;

import com.fasterxml.jackson.databind.JsonNode;
import net.agentensemble.tool.AgentTool;
import net.agentensemble.tool.ToolResult;

/** A tool that waits, and then succeeds or gives a negative result, as the plan says. */
record ScriptedTool(String name, JsonNode script) implements AgentTool {
  @Override
  public String description() {
    return name;
  }

  @Override
  public ToolResult execute(String input) {
    try {
      Thread.sleep(script.required("duration_ms").asLong());
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("the tool was interrupted", interruption);
    }
    boolean succeeds = script.required("outcome").asText().equals("SUCCESS");
    return succeeds ? ToolResult.success("Done.") : ToolResult.failure("Nothing was found.");
  }
}
