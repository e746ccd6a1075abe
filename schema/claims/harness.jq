def turns: [$plan.actions, $evidence.actions] | transpose | map(.[1] + {planned: .[0]});

def invoke_arguments: .turn.invoke_calls[-1].arguments;

def subscribed:
  .outcome == "suspended" and .invocation_id != null
  and .turn.subscription == {signal_id: .suspension.descriptor.signal_id, invocation_id};

def signal_round_trips:
  turns | to_entries | . as $all | .[] | select(.value.turn.resolved_invocation_id) | .key as $at
  | {resumed: .value, paused: last($all[:$at][].value | select(.outcome == "suspended"))};

def conversation: [.state.messages[]? | del(.["$record"])];

def added_by_graph:
  [.events[] | select(.post_state and (.namespace | length == 1))
   | .post_state.messages[.pre_state.messages | length:][]];

def classified_as($category; $bucket):
  any(.error | recurse(.cause | values); .category == $category) and .turn.error_bucket == $bucket;

def store_operations: [.session_calls[]?.operation];

def turns_where(condition; $what): turns | map(select(.planned | condition)) | assume(. != []; $what)[];
def is_transmission: .do == "transmit" and .paused_by == null and .signal_payload == null;
def errored_turns: $block.actions[] | select(.outcome == "errored" or ($block.actions | length == 1));
