# How the rules know a fault when they see one. Patterns are RE2's.

# The starts of the attributes that hold what a span produced.
outputs:
  - ai.response.
  - ai.toolCall.result
  - gen_ai.completion
  - gen_ai.output.messages
  - gen_ai.tool.call.result
  - langfuse.observation.output
  - langfuse.trace.output
  - llm.output_messages.
  - output.value
  - traceloop.entity.output

# The events that hold what a span produced under a key of their own.
output_events:
  data.output: response
  gen_ai.choice: message

# The attributes that hold a model's answer as it was given, in any instrumentation's record of it.
answers:
  - llm.output_messages.0.message.content
  - llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments
  - gen_ai.completion.0.content
  - gen_ai.completion.0.tool_calls.0.arguments
  - ai.response.text
  - gen_ai.output.messages
  - langfuse.observation.output

# The attributes into which a model call's messages are flattened.
message_keys: '^(?:llm\.(?:in|out)put_messages|gen_ai\.(?:prompt|completion))\.\d'

# Reasons to finish after which a call may have counted nothing.
unfinished: [abort, aborted, cancelled, canceled, content-filter, content_filter, content_filtered, error,
             failed, guardrail_intervened, in_progress, other, queued, safety, unknown]

# The attributes of a call's costs, and the part that each is.
costs:
  llm.cost.prompt: input
  llm.cost.completion: output
  llm.cost.total: total
  gen_ai.usage.input_cost: input
  gen_ai.usage.output_cost: output
  gen_ai.usage.cost: total
  gen_ai.usage.total_cost: total
  gen_ai.cost.input_cost: input
  gen_ai.cost.output_cost: output
  gen_ai.cost.total_cost: total

# Further parts of a count or cost, each with its whole.
token_details:
  llm.token_count.prompt_details.audio: llm.token_count.prompt
  llm.token_count.completion_details.audio: llm.token_count.completion
cost_details:
  llm.cost.prompt_details.audio: llm.cost.prompt
  llm.cost.prompt_details.cache_read: llm.cost.prompt
  llm.cost.prompt_details.cache_write: llm.cost.prompt
  llm.cost.prompt_details.input: llm.cost.prompt
  llm.cost.completion_details.audio: llm.cost.completion
  llm.cost.completion_details.output: llm.cost.completion
  llm.cost.completion_details.reasoning: llm.cost.completion

# Exceptions that close a generator, pause for a person or hand over to another node.
control_flow: '^[(\[]*(?:<class '')?(?:\w+\.)*(GeneratorExit|Stop(?:Async)?Iteration|(?:Graph|Node)?Interrupt|InterruptException|GraphBubbleUp|ParentCommand|ApprovalRequired|CallDeferred|WaitingForEvent|HumanFeedbackPending)(?:$|[:(''\n])'

# What Python, JavaScript and Langfuse's serializer print for an object that has no text.
repr: '"?(?:<(?:[\w.<>]+ object(?: [\w.<>]+)?|function [\w.<>]+) at 0x[0-9a-fA-F]+>|<(?:async_)?generator>|\[object [A-Z]\w+\])"?'
# The names of tools that run code. The short words must stand alone, unlike in `geocode` or `retrieval`.
code_tools: '(?i:python|interpreter|shell|bash|terminal|exec(?:ute)?(?:$|_[^t]))|(?:(?:^|[^A-Za-z])(?i:repl|code|eval)|REPL|Repl|Code|Eval)(?:$|[^a-z])'

# The starts of the ids of conversations that a vendor keeps.
vendors_conversations: [conv_, thread_, resp_]

# They are searched for only where harness/judge/rules/key_runs.hpp says that one could be. A new
# form with a shorter key, other characters or a longer name needs a change there too.
credentials:
  # The end of a name under which a credential is stored.
  name: '(?i:api[-_]?key|(?:secret|access|subscription)[-_]?key|(?:api|access|auth|bearer|refresh|session|security|ad)[-_]?token|secret|password|authorization)'
  # Three groups: a key after a word that marks it, a key of a vendor's form, and a URL's password.
  forms: '(?:[?&](?:key|token)=|\bBearer )([\w.~+/=%*-]{16,})|\b((?:sk-(?:[a-z]+\d*-)*|AIza|gh[pousr]_|github_pat_|glpat-|gsk_|hf_|lsv2_[a-z]+_|pylf_v\d_[a-z]+_|nvapi-|pplx-|r8_|tvly-(?:[a-z]+-)?|xai-|xox[a-z]-)(?:[A-Za-z0-9]{20,}|[\w-]{32,})[\w*.-]*|conform-made-up-\w+)|://[\w.%-]*:([^\s/@"\\]+)@\w'
  # What stands in place of a credential that was masked, or in an example. The id of an AWS key
  # is no secret, and AWS's own instrumentation records it.
  placeholder: '(?i)\*\*|\.\.\.|xxxx|redact|mask|hidden|scrub|filtered|your|example|placeholder|dummy|^[$<{%]|^A[KS]IA[A-Z0-9]{16}$|^(?:pass(?:word)?|pwd|secret)$'
