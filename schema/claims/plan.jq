# What the case asks for. These read the plan alone, so a claim can pick its subjects by them, and
# say what it assumes.

# The actions that the claim's block reads.
def planned_actions:
  $plan.actions
  | if $within[0] | IN("calls", "invocations", "transmissions", "chat_turns") then [.[$within[1]]]
    elif $within[0] == "sequential_invocations" then [.[$within[2]]]
    elif $within[0] == "resume" or $case.run_count then .[-1:]
    else . end;
def planned_argument($key):
  planned_actions | map(.[$key]) | unique
  | assume(length == 1 and .[0] != null; "that its calls all pass the same \($key)") | .[0];

def under($middleware): if $middleware and any($middleware[]; .kind == "retry") then .retried = true else . end;

# Each place of a graph where steps can run, with its `namespace`, its innermost `branch`, the kinds
# of dispatch `around` it, outermost first, and whether it is `retried`. A node's own has the `node`.
def places_in($name; $outer):
  $plan.graphs[$name] as $graph | $graph.nodes[] | . as $node
  | ($outer | .namespace += [$node.name] | under($graph.middleware + $node.middleware)) as $here
  | $here + {$node, steps, middleware: ($graph.middleware + .middleware)},
    (.subgraph | values | places_in(.graph; $here | .around += ["subgraph"])),
    (.fan_out | values | ($here | .around += ["instance"]) as $inside
     | $inside + {middleware}, places_in(.graph; $inside)),
    (.parallel_branches.branches[]? | . as $branch
     | ($here | .around += ["branch"] | .branch = $branch.name | under($branch.middleware)) as $inside
     | $inside + {middleware},
       if .graph then places_in(.graph; $inside) else $inside + {steps, namespace: ($outer.namespace + [.name])} end);
def planned_places:
  planned_actions[]
  | if .steps then {steps, around: []} else places_in(.graph // "@root"; {namespace: [], around: []}) end;
def is_inside($kind): any(.around[]; . == $kind);
def planned_branches: $plan.graphs[].nodes[].parallel_branches.branches[]?;
def planned_middleware($kind): [$plan.graphs[]? | .. | objects | select(.kind == $kind)];

# The place of each step of these kinds, with the `step`, and whether a `wrapper` makes the call.
def planned_calls(kinds):
  [planned_places
   | . + ({step: .steps[]?, wrapper: false}, {step: (.middleware[]? | (.pre, .post, .on_error)[]?), wrapper: true})
   | select(.step.do | IN(kinds))];
def is_single: length == 1 and (.[0] | is_inside("instance") or .retried | not);
def plans_one_call(kinds): planned_calls(kinds) | is_single;
def only_call(kinds):
  planned_calls(kinds) | assume(is_single; "one `\([kinds] | join("` or `"))` call, outside any fan-out or retry")[0];
def one_call(kinds): only_call(kinds) as $call | .;
def some_call(kinds): assume(planned_calls(kinds) != []; "a call of `\([kinds] | join("` or `"))`");
def no_call_retry: assume(all(planned_calls("complete")[]; .step.retry == null); "calls without `retry`");
def no_dispatch(kinds):
  assume(all(planned_places; is_inside(kinds) | not); "a graph without any \([kinds] | join(" or "))");

# Of a list of events: all but those from places of which none meets the condition.
def from_places($places; condition; $what):
  assume(any($places[]; condition); $what)
  | ([$places[] | select(condition | not).namespace] - [$places[] | select(condition).namespace]) as $others
  | map(select(.namespace | IN($others[]) | not));

def no_detached_traces: assume($case.detached_subgraphs + $case.detached_fan_outs | length == 0; "no detached traces");
