# What `conform record` does with a span's attribute. Each is RE2 for a whole key, in any case; the
# first list that matches decides. An attribute in no list is recorded as present, with a token.

# Counts and costs, which are pinned if the mock served them, and otherwise must not become 0.
counts:
  - (.*[._])?(token_count|usage|cost)([._].*)?

# A model's answer as JSON text. Only the ids of its tool calls are recorded.
answers:
  - gen_ai\.output\.messages
  - ai\.response\.toolCalls

# Ids, which are pinned if the mock served them, and share a token if they are equal. One that is
# also in `left_out` is recorded only then.
ids:
  - (.*[._])?id
  - .*(?-i:Id)

# Payloads and secrets, and what only some runs have.
left_out:
  - .*(password|passwd|secret|credential|authorization|cookie|api.?key|access.?key|private.?key).*
  - (.*[._-])?(token|jwt|bearer|auth|signature)
  - (.*[._])?(prompts?|completions?|messages?|content|text|body|payload|quer(y|ies)|documents?)(\..*)?
  - (.*[._])?(inputs?|outputs?|arguments|args|parameters|results?|instructions|definitions)(\.(value|mime_type))?
  - (.*\.)?(request|response|statement|stacktrace|events|json_schema)
  - .*\.(\d+|headers?)\..*
  - .*(span(in|out)puts|(llm|tool)_(request|response)|messages_events|(request|response)_data)
  - (code|thread|process|langfuse\.internal)\..*

# The names of tools, models, agents and operations, which stay whatever they look like.
names:
  - (.*[._])?(tool|tool_?call|agent|model|operation|workflow|provider|node|subgraph|branch)[._]?name
  - (.*\.)?(model|model\.id|operation|operationId)
  - traceloop\.entity\.name
  - openarmature\.graph\.entry_node
  - rpc\.(service|method)

# Other values that say what the program did, and are the same on its next run.
literal:
  - gen_ai\.(system|(tool|output)\.type|response\.finish_reasons)
  - gen_ai\.request\.(temperature|top_[pk]|max_tokens|(frequency|presence)_penalty|stream|choice\.count)
  - llm\.(provider|system|request\.type|finish_reason|response\.(finish|stop)_reason)
  - ai\.response\.finishReason
  - (openinference|traceloop)\.span\.kind
  - langfuse\.observation\.(type|level)
  - openarmature\.(llm\.finish_reason|error\.category)
  - error\.type
  - http\.(method|route|status_code|request\.method|response\.status_code)
  - rpc\.system
  - (db|messaging)\.(system|operation)(\.name|\.type)?

# This list treats no attribute. Each entry is the end of the keys of one kind of payload, and a
# recording asserts that the kinds which were absent stay so.
payloads:
  - prompts?
  - completions?
  - ai\.(prompt|completion)
  - input\.(messages|value)
  - output\.(messages|value)
  - messages
  - content
  - text
  - body
  - payload
  - inputs?
  - outputs?
  - arguments|args
  - results?
  - instructions
  - spanInputs
  - spanOutputs
  - llm_request
  - llm_response
  - tool_response
  - messages_events
  - request_data
  - response_data
