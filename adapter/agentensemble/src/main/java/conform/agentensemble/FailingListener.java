package conform.agentensemble;

import net.agentensemble.callback.EnsembleListener;
import net.agentensemble.callback.TaskCompleteEvent;
import net.agentensemble.callback.TaskFailedEvent;
import net.agentensemble.callback.TaskStartEvent;
import net.agentensemble.callback.ToolCallEvent;

/** The plan's `failing_listener`. */
final class FailingListener implements EnsembleListener {
  @Override
  public void onTaskStart(TaskStartEvent event) {
    fail();
  }

  @Override
  public void onTaskComplete(TaskCompleteEvent event) {
    fail();
  }

  @Override
  public void onTaskFailed(TaskFailedEvent event) {
    fail();
  }

  @Override
  public void onToolCall(ToolCallEvent event) {
    fail();
  }

  private static void fail() { throw new IllegalStateException("the listener fails on purpose"); }
}
