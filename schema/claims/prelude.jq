def spans: $block.spans // [];
def spans($name): spans | map(select(.name == $name));
def observations: $block.observations // [];
def observations($name): observations | map(select(.name == $name));
def events: $block.events // [];
def events($type): events | map(select(.type == $type));
def node_events: events("NodeEvent");
# The spans, or the observations, of the same trace. Only a span has attributes.
def kin:
  . as $one
  | [$evidence.actions[]
     | if $one | has("attributes") then .spans[]?, .global_spans[]? else .observations[]? end
     | select(.trace_id == $one.trace_id)];
def parent: . as $one | first((select(. != null) | kin[] | select(.id == $one.parent)), null);
def children: . as $one | kin | map(select(.parent == $one.id));
def siblings: . as $one | kin | map(select(.parent == $one.parent and .id != $one.id));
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
