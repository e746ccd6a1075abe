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

# Exceptions that close a generator, pause for a person or hand over to another node.
control_flow: '^[(\[]*(?:\w+\.)*(GeneratorExit|Stop(?:Async)?Iteration|(?:Graph|Node)?Interrupt|GraphBubbleUp|ParentCommand|ApprovalRequired|CallDeferred|WaitingForEvent|HumanFeedbackPending)(?:$|[:(\n])'

# What Python, JavaScript and Langfuse's serializer print for an object that has no text.
repr: '"?(?:<(?:[\w.<>]+ object(?: [\w.<>]+)?|function [\w.<>]+) at 0x[0-9a-fA-F]+>|<(?:async_)?generator>|\[object [A-Z]\w+\])"?'
code_tools: '(?i)python|repl|code|exec(?:ute)?(?:$|_[^t])|eval|shell|bash|terminal'

# The starts of the ids of conversations that a vendor keeps.
vendors_conversations: [conv_, thread_, resp_]

credentials:
  # The end of a name under which a credential is stored.
  name: '(?i:api[-_]?key|(?:secret|access|subscription)[-_]?key|(?:api|access|auth|bearer|refresh|session|security|ad)[-_]?token|secret|password|authorization)'
  # Three groups: a key after a word that marks it, a key of a vendor's form, and a URL's password.
  forms: '(?:[?&](?:key|token)=|\bBearer )([\w.~+/=%*-]{16,})|\b((?:sk-(?:[a-z]+\d*-)*|AIza|gh[pousr]_|github_pat_|glpat-|gsk_|hf_|lsv2_[a-z]+_|pylf_v\d_[a-z]+_|xai-|xox[a-z]-)(?:[A-Za-z0-9]{20,}|[\w-]{32,})[\w*.-]*|conform-made-up-\w+)|://[\w.%-]*:([^\s/@"\\]+)@\w'
  # What stands in place of a credential that was masked, or in an example.
  placeholder: '(?i)\*\*|\.\.\.|xxxx|redact|mask|hidden|scrub|filtered|your|example|placeholder|dummy|^[$<{%]|^(?:pass(?:word)?|pwd|secret)$'
