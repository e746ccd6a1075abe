# The shape of a trace: parents, siblings, links and status.

no_spans_emitted:
  query: spans == [] and .outcome != null
  attach: [otel]
no_edge_spans:
  query: >-
    [($plan.graphs[].nodes[], planned_branches).name] as $nodes
    | spans | every(is_invocation_span or is_call_span or IN(.name; $nodes[]) or .name == "openarmature.checkpoint.save")
  attach: [otel]
no_llm_provider_span:
  query: (.requests | length > 0) and (spans | length > 0) and llm_call_spans == []
  attach: [otel]
no_openarmature_spans_on_global:
  query: '.global_spans[] | (.name | startswith("openarmature.") | not) and lacks_attributes_under("openarmature.")'
  absence: true
  attach: [global]
llm_provider_span_count:
  query: llm_call_spans | length
  attach: [otel]
  takes_value: true

# Fan-outs

unique_fan_out_indices_per_node_span_under:
  query: 'spans($written)[] | select(is_fan_out_span) | if instance_indices_are_unique then .name else "repeated indices" end'
  attach: [otel]
  takes_value: true
inner_node_span_count:
  query: spans | map(select(is_node_span and (parent | . != null and is_instance_span))) | length
  attach: [otel]
  takes_value: true
no_inner_spans_dropped_under_concurrent_nesting:
  doc: Each node that started inside a fan-out has its span, under its own instances.
  query: >-
    ([node_events[] | select(.phase == "started" and .fan_out_index != null)
      | [.node_name, [.fan_out_index_chain[]? | values]]] | sort) as $started
    | $started != [] and $started == ([spans[] | select(is_node_span or is_fan_out_span or is_branches_span)
      | [.name, instance_indices] | select(.[1] != [])] | sort)
  attach: [otel]
llm_span_parents_under_own_lineage_calling_node:
  query: >-
    llm_call_spans | made_by_nodes[] | lies_on_own_lineage and IN(parent.name; events_of_call[].node_name)
    and (parent | is_node_span)
  attach: [otel]

# Calls from a wrapper

orphan_llm_span_parents_under_inner_fan_out_instance: &under_own_instance
  query: 'llm_call_spans | orphans_below("instance")[] | lies_on_own_lineage and (parent | is_instance_span)'
  attach: [otel]
orphan_llm_span_parents_under_innermost_fan_out_instance: *under_own_instance
orphan_llm_span_not_under_coincidentally_indexed_sibling:
  query: 'llm_call_spans | orphans(is_inside("instance"); "inside a fan-out")[] | lies_on_own_lineage'
  attach: [otel]
orphan_llm_span_not_under_fan_out_node_or_invocation: &not_under_shared_span
  query: 'llm_call_spans | dispatched_orphans[] | is_under_shared_span | not'
  attach: [otel]
orphan_llm_span_not_under_dispatcher_node_or_invocation: *not_under_shared_span
orphan_llm_span_not_under_node_or_invocation: *not_under_shared_span
orphan_llm_span_sibling_of_calling_node_span: &beside_calling_node
  query: 'llm_call_spans | orphans_of_nodes[] | is_beside_calling_node'
  attach: [otel]
orphan_llm_span_sibling_of_guard_node_span: *beside_calling_node
orphan_llm_span_parents_under_branch_dispatch_span:
  query: 'llm_call_spans | orphans_below("branch")[] | parent | . != null and is_branch_span'
  attach: [otel]
orphan_llm_span_routed_to_correct_branch_by_name:
  doc: The span's branch is the one that sent the request whose response it records.
  query: >-
    llm_call_spans | orphans(.branch != null; "inside a branch")[] | branches_sending_request as $senders
    | IN(enclosing_branches[-1] | values; $senders[])
      and (ancestors | map(select(is_branch_span))[0] | attr("openarmature.node.branch_name")) == enclosing_branches[-1]
      and (($senders | length == 1) or lies_on_own_lineage)
  attach: [otel]
orphan_llm_span_not_under_work_branch_dispatch_span:
  query: >-
    llm_call_spans | orphans(is_inside("branch") and .around[-1] != "branch"; "nested deeper inside a
    branch")[] | enclosing_branches != [] and (parent | is_branch_span | not)
  attach: [otel]

# Parallel branches

dispatch_spans_close_in_declaration_order:
  query: >-
    [$plan.graphs[].nodes[] | select(.parallel_branches)] as $all
    | [$all[] | select(($all | length == 1) or $written - [.parallel_branches.branches[].name] == []).name] as $nodes
    | spans[] | select(is_branches_span and IN(.name; $nodes[])) | children | sort_by(.end, .export_index) | map(.name)
  attach: [otel]
  takes_value: true
dispatch_spans_close_before_node_span:
  query: spans[] | select(is_branch_span) | [.end, .export_index] < (parent | [.end, .export_index])
  attach: [otel]
same_named_inner_spans_disambiguated_by_dispatch_parent:
  query: >-
    no_dispatch("instance", "subgraph") | assume(planned_middleware("retry") == []; "no retries")
    | spans | map(select(is_node_span)) | group_by([.trace_id, .name])[] | select(length > 1)
    | (map(.parent) | distinct)
      and every(parent.name == attr("openarmature.node.branch_name") and (parent | is_branch_span))
  attach: [otel]
callable_branch_renders_one_span_keyed_by_branch_name:
  query: >-
    callable_branch_spans | (map([.parent, .name]) | distinct) and every(.name ==
    attr("openarmature.node.branch_name"))
  attach: [otel]
callable_branch_span_has_no_inner_node_spans:
  query: 'callable_branch_spans[] | children | all(is_call_span)'
  attach: [otel]
when_skipped_branch_emits_no_span:
  query: >-
    ([$plan.graphs[].nodes[].parallel_branches.branches[]? | select(has("when")) | .name]
     - [node_events[].branch_name])[] as $skipped
    | spans | every(.name != $skipped and attr("openarmature.node.branch_name") != $skipped)
  attach: [otel]
branch_count_is_dispatched_count_not_declared:
  query: spans[] | select(is_branches_span) | attr("openarmature.parallel_branches.branch_count") == (children | length)
  attach: [otel]

# Retries

sibling_attempt_count_under_invocation:
  query: 'one_outermost_retry | invocation_spans[] | children | group_by(.name) | map(length) | max'
  attach: [otel]
  takes_value: true
attempt_indices:
  query: >-
    one_outermost_retry | invocation_spans[] | children | group_by(.name) | max_by(length) | sort_by(.start)
    | map(attr("openarmature.node.attempt_index"))
  attach: [otel]
  takes_value: true
all_attempt_spans_error:
  query: >-
    one_outermost_retry | invocation_spans[] | children | group_by(.name) | max_by(length) | every(.status
    == "ERROR")
  attach: [otel]
sibling_parallel_branches_node_spans_per_attempt:
  query: spans | map(select(is_branches_span)) | group_by(.parent)[] | map(attr("openarmature.node.attempt_index")) | if distinct then length else . end
  attach: [otel]
  takes_value: true
retry_callable_branch_dispatch_span_attempt_index_is_one:
  query: spans[] | select(is_branches_span and attr("openarmature.node.attempt_index") == 1) | children | every(attr("openarmature.node.attempt_index") == 1)
  attach: [otel]
callable_branch_attempt_index_sourced_from_node_event_not_zero:
  query: >-
    callable_branch_spans | every(attr("openarmature.node.attempt_index") == (parent
    | attr("openarmature.node.attempt_index"))) and any(attr("openarmature.node.attempt_index") > 0)
  attach: [otel]
<name>_callable_branch_attempt_indices_seen:
  query: 'watched_branch($name) | map(select(.node_name == $name)) | values_seen(.attempt_index)'
  takes_value: true
callable_branch_events_report_current_attempt_index:
  doc: Each event of a branch has the attempt index of the dispatching node's latest start.
  query: >-
    assume(all(planned_branches; .steps); "branches that are all callable") | no_dispatch("instance")
    | foreach node_events[] as $event (null; if $event.branch_name == null and $event.phase == "started"
    then $event.attempt_index else . end; select($event.branch_name != null) | . == $event.attempt_index)
callable_branch_started_and_completed_carry_attempt_index_one_on_retry:
  query: >-
    assume(all(planned_branches; .steps); "branches that are all callable") | no_dispatch("instance")
    | node_events | map(select(.branch_name != null)) | group_by(.branch_name)[] | map(select(.attempt_index
    == 1) | .phase) == ["started", "completed"]

# Detached traces

dispatch_span_link_count: &link_count
  query: linking_spans[] | .links | length
  attach: [otel]
  takes_value: true
fan_out_node_span_link_count: *link_count
detached_invocation_id_equals_parent:
  query: invocation_spans | length > 1 and (map(attr("openarmature.invocation_id")) | same)
  attach: [otel]
each_instance_trace_roots_in_invocation_span_sharing_parent_invocation_id:
  query: >-
    spans[] | select(is_instance_span) | parent
    | . != null and is_invocation_span and parent == null
      and ([., (linking_spans[] | root)] | map(attr("openarmature.invocation_id")) | length > 1 and same)
  attach: [otel]
error_status_on_parent_dispatch_span: &failed_dispatch
  query: linking_spans[] | .status == "ERROR"
  attach: [otel]
error_status_on_parent_fan_out_node_span: *failed_dispatch
error_status_on_detached_invocation_span: &failed_detached_root
  query: detached_root_spans[] | is_invocation_span and .status == "ERROR"
  attach: [otel]
error_status_on_detached_instance_invocation_span: *failed_detached_root
exception_event_on_both_error_spans:
  query: linking_spans[] | records_exception and (link_targets | every(records_exception))
  attach: [otel]

# Determinism

invocation_count:
  query: invocation_spans | map(attr("openarmature.invocation_id")) | unique | length
  attach: [otel]
  takes_value: true
same_execution_path:
  query: .actions | map([.visits[].node]) | length > 1 and same and .[0] != []
span_count_equal_across_runs:
  query: .actions | map(.spans | length) | length > 1 and same and .[0] > 0
  attach: [otel]
