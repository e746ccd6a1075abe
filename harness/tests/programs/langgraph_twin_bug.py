"""The LangGraph adapter, with a bug planted in OpenInference.

The tracer finds a model call's parent by the node's name, and not by its run. While two instances
are in the same node, both calls go under the one that started last.
"""

from conform_langgraph.serve import main
from openinference.instrumentation.langchain._tracer import OpenInferenceTracer

start_trace = OpenInferenceTracer._start_trace


def start_trace_under_the_latest_twin(tracer, run):
    parent = run.parent_run_id
    if run.run_type in ("llm", "chat_model") and parent:
        name = tracer.run_map[str(parent)].name
        running = [each for each in tracer.run_map.values() if each.name == name]
        run.parent_run_id = max(running, key=lambda each: each.start_time).id
    start_trace(tracer, run)
    run.parent_run_id = parent


OpenInferenceTracer._start_trace = start_trace_under_the_latest_twin
OpenInferenceTracer.run_inline = True  # On a thread, the twin could end while it is being chosen.
main()
