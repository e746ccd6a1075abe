# What every span and log record carries: ids, attribution and the caller's metadata.

correlation_id_uniform_across_tree:
  query: spans | map(correlation_of) | if same then .[0] else unique end
  attach: [otel]
  takes_value: true
correlation_id_is_uuidv4: &random_correlation_ids
  query: spans[] | correlation_of | is_random_uuid
  attach: [otel]
all_correlation_ids_uuidv4: *random_correlation_ids
each_invocation_correlation_id_uniform:
  query: .actions[] | .spans | map(correlation_of) | same
  attach: [otel]
correlation_ids_differ_across_invocations:
  query: 'several_calls | .actions | map(.spans[0] | correlation_of) | length > 1 and distinct'
  attach: [otel]

# Logs

all_logs_same_trace_id:
  query: >-
    no_detached_traces | .actions[] | [.logs[].trace_id] as $ids
    | $ids != [] and ($ids + [.spans[] | select(is_invocation_span).trace_id] | same)
  attach: [logs, otel]
log_span_ids_match_active_span_at_emission:
  doc: Each message that a node or a callable branch logs carries the ids of one of its spans.
  query: >-
    ($plan.graphs[].nodes[] | ., .parallel_branches.branches[]?) as $node
    | $node.steps[]? | select(.do == "log") | .message as $message
    | [$block.logs[] | select(.body == $message)]
    | every(IN([.trace_id, .span_id]; spans($node.name)[] | [.trace_id, .id]))
  attach: [logs, otel]
all_logs_carry_correlation_id:
  query: .logs[] | correlation_of
  attach: [logs]
  takes_value: true
log_trace_ids_differ_when_detached:
  query: >-
    [.logs[].trace_id] as $logged | linking_spans[]
    | IN(.trace_id; $logged[]) and (.trace_id as $own | link_targets | every(.trace_id != $own and IN(.trace_id; $logged[])))
  attach: [logs, otel]

# The implementation's name and version

implementation_name_non_empty:
  query: invocation_spans[] | attr("openarmature.implementation.name") | type == "string" and . != ""
  attach: [otel]
implementation_version_non_empty:
  query: invocation_spans[] | attr("openarmature.implementation.version") | type == "string" and . != ""
  attach: [otel]
implementation_name_matches_canonical_value:
  query: invocation_spans[] | attr("openarmature.implementation.name") | test("^openarmature-[a-z0-9]+$")
  attach: [otel]
attributes_on_invocation_span_only: &attribution_on_invocation_spans
  query: >-
    spans[] | if is_invocation_span
    then has_attributes(["openarmature.implementation.name", "openarmature.implementation.version"])
    else lacks_attributes_under("openarmature.implementation.") end
  attach: [otel]
attributes_absent_on_inner_spans: &no_attribution_inside
  query: spans[] | select(is_invocation_span | not) | lacks_attributes_under("openarmature.implementation.")
  attach: [otel]
attribution_attrs_absent_on_inner_spans_both_traces: *no_attribution_inside
always_emit_invariant_applies_to_every_invocation_span: *attribution_on_invocation_spans
attribution_attrs_on_parent_invocation_span:
  query: linking_spans[] | root | has_attributes(["openarmature.implementation.name", "openarmature.implementation.version"])
  attach: [otel]
attribution_attrs_on_detached_child_invocation_span:
  query: detached_root_spans[] | has_attributes(["openarmature.implementation.name", "openarmature.implementation.version"])
  attach: [otel]

# Caller metadata

caller_metadata_cross_cutting:
  query: >-
    planned_argument("metadata") | to_entries[] as $entry | spans | every(attr("openarmature.user." +
    $entry.key) == $entry.value)
  attach: [otel]
invoke_rejects_at_api_boundary:
  doc: The call raised before any node was entered or any event dispatched.
  query: .outcome == "errored" and .raised_at == null and .error.category == null and (.visits // []) == [] and events == []
  raises: true
augment_rejects_at_call_site:
  doc: The node that sets the metadata failed, and no observer heard of the entries.
  query: >-
    .error.node_name as $failed
    | .outcome == "errored" and .error.cause != null and events("MetadataAugmentationEvent") == []
      and any($plan.graphs[].nodes[]; .name == $failed and any(.steps[]?; .do == "set_metadata"))
  raises: true
no_langfuse_observations_emitted:
  query: .outcome != null and .traces == [] and observations == []
  attach: [langfuse]

# Reading metadata. A read is stored in the state.

read_returns_caller_baseline: &keeps_baseline
  query: 'metadata_reads[] | has_entries(planned_argument("metadata"))'
caller_baseline_stable_across_attempts: *keeps_baseline
read_returns_in_node_write: &sees_write
  query: reads_beside_writes | .written as $written | .read | has_entries($written)
capture_after_augment_sees_write: *sees_write
capture_before_augment_misses_write:
  query: 'reads_beside_writes | .read == (planned_actions[-1].metadata // {})'
outermost_read_sees_pre_fan_out_baseline_only: &only_baseline
  query: '.state[$case.nodes[].capture_invocation_metadata_into | strings] == planned_argument("metadata")'
no_global_aggregator_layered_across_join: *only_baseline
per_instance_reads_isolated_from_siblings: &stored_read
  doc: The state holds each read, and is compared exactly.
  implied_by: [final_state]
prior_failed_attempt_writes_discarded: *stored_read
successful_attempt_writes_visible_downstream: *stored_read
read_returns_immutable_mapping: &immutable_read
  query: .probes[] | select(.name == "metadata_immutable") | .value
outside_invocation_return_is_immutable: *immutable_read
outside_invocation_returns_empty_mapping:
  query: .probes[] | select(.name == "direct_call") | .value == {}
outside_invocation_does_not_raise:
  query: .outcome == "completed"
