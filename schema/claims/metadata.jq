# What the case's nodes read of the invocation metadata, as the final state holds it.
def metadata_reads:
  [$block.state[$case | .. | objects | .capture_invocation_metadata_into | strings] | if type == "array" then .[] else . end];
# For each node that both writes and reads the metadata: `written` and `read`.
def reads_beside_writes:
  $case.nodes[] | select(.augment_metadata and .capture_invocation_metadata_into)
  | {written: .augment_metadata, read: $block.state[.capture_invocation_metadata_into]};
def has_entries($entries): . as $mapping | $entries | to_entries | every($mapping[.key] == .value);
