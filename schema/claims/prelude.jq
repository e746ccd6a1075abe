def spans: $block.spans // [];
def spans($name): spans | map(select(.name == $name));
def observations: $block.observations // [];
def observations($name): observations | map(select(.name == $name));
def events: $block.events // [];
def events($type): events | map(select(.type == $type));
def node_events: events("NodeEvent");
# Each span, or observation, of the same trace whose field has the value. Only a span has attributes.
def kin_with($field; $value):
  .trace_id as $trace
  | if has("attributes") then $evidence.actions[] | .spans[]?, .global_spans[]? else $evidence.actions[].observations[]? end
  | if .[$field] == $value and .trace_id == $trace then . else empty end;
def parent: if .parent == null then null else first(kin_with("id"; .parent), null) end;
def children: [values | kin_with("parent"; .id)];
def siblings: .id as $own | [values | kin_with("parent"; .parent) | select(.id != $own)];
# The limits end a walk through parents that form a cycle.
def ancestors: [limit(1000; parent | recurse(parent; . != null) | values)];
def descendants: [limit(100000; children[] | recurse(children[]))];
def root: ancestors[-1] // .;
def attr($key): (.attributes // .metadata // {})[$key];
# Passes its input on, or says that the claim does not apply. The condition reads the case or the
# mock's replies, never what the engine reported, so that no fault of an engine can become an error.
def assume(condition; $what): if condition then . else error({assumes: $what}) end;
def every(f): length > 0 and all(.[]; [f] | length > 0 and all);
def distinct: length > 0 and all(.[]; . != null) and (unique | length) == length;
def same: length > 0 and all(.[]; . != null) and (unique | length) == 1;
