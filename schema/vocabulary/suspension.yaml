# Suspension: pausing at a node, and resuming with a signal.

body:
  suspend_with_descriptor: {type: suspension, doc: Suspends the invocation.}
  conditional_suspend: {type: conditional_suspension, doc: Suspends in one instance of a fan-out.}
  on_other_indices: &otherwise {type: body, doc: What the instances do that `conditional_suspend` does not suspend.}

logging_middleware:
  pre_next_calls_suspend_with_descriptor: {type: suspension, doc: "The middleware itself tries to suspend, before the rest of the chain."}

call_arguments:
  signal_payload: {type: map<any>, needs: suspension, doc: Resumes a suspended invocation and lays these fields over its state.}

suspension:
  $doc: A signal's descriptor, and how to resume.
  signal_id: {type: string, required: true, doc: The signal that the invocation waits for.}
  metadata: {type: map<any>, doc: Data for whoever sends the signal.}
  mark_node_completed: {type: bool, doc: False runs the node again on resuming.}
  unless_field: {type: string, doc: "Does not suspend once this field is true or not empty, as a node that runs again needs."}

conditional_suspension:
  $doc: A suspension of one fan-out instance.
  suspend_on_item_index: {type: int, required: true, doc: "The instance's item, or in a fan-out without items its index."}
  descriptor: {type: suspension, required: true, doc: The suspension.}
  on_other_indices: *otherwise

expected:
  suspended_state: {type: state, reads: query(suspended_state), doc: The whole state of the suspended outcome.}
  descriptor: {type: signal_descriptor, reads: suspension.descriptor, doc: The signal that the suspended outcome waits for.}
  suspending_node: {type: string, reads: suspension.node_name, doc: The node that the suspended outcome names.}

node_event:
  descriptor: {type: signal_descriptor, doc: The signal that a suspended node waits for.}

signal_descriptor:
  $doc: What a suspended invocation waits for.
  signal_id: {type: string, doc: The signal's id.}
  metadata: {type: exact, doc: The whole of its metadata.}
  metadata_includes: {type: named, reads: metadata, doc: Members of its metadata.}
