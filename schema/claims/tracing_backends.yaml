# Claims that are made of spans and of Langfuse observations alike. Each holds for every backend
# that the case reads.

correlation_id_consistency:
  query: share_correlation_id
correlation_id_consistent_across_traces:
  query: 'share_correlation_id, (backend_traces | holds(length > 1; "a single trace"))'
distinct_trace_ids:
  query: 'backend_traces | length > 1 and (map(.id) | distinct)'
all_instance_trace_ids_distinct:
  query: 'backend_units | map(select(.instance_of != null or .item_count != null) | .trace_id) | length > 1 and distinct'
no_instance_spans_in_parent_trace:
  query: >-
    backend_units | map(select(.item_count != null) | .trace_id) as $parents
    | $parents != [] and (map(select(.index != null)) | every(.trace_id | IN($parents[]) | not))
unique_fan_out_indices_under:
  query: >-
    backend_units | map(select(.instance_of == $written) | .index)
    | if distinct then $written else "no instances, or indexes that repeat: \(.)" end
  takes_value: true
fan_out_index_range:
  query: 'backend_units | map(select(.instance_of != null) | .index) | [min, max]'
  takes_value: true
