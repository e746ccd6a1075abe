# What `conform record` does with a span's attribute. Each is RE2 for a whole key, in any case; the
# first list that matches decides. An attribute in neither list is recorded as present, with a token.

# Payloads and secrets, and what only some runs have.
left_out:
  - .*(password|passwd|secret|credential|authorization|cookie|api.?key|access.?key|private.?key).*
  - (.*[._-])?(token|jwt|bearer|auth|signature)
  - (.*[._])?(prompts?|completions?|messages?|content|text|body|payload|quer(y|ies)|documents?)(\..*)?
  - (.*[._])?(inputs?|outputs?|arguments|args|parameters|results?|instructions|definitions)(\.(value|mime_type))?
  - (.*\.)?(request|response|statement|stacktrace|events|json_schema)
  - .*\.(\d+|headers?)\..*
  - (code|thread|process|langfuse\.internal)\..*

# Values that say what the program did, and are the same on its next run.
literal:
  - gen_ai\.(operation|provider|agent|tool|workflow)\.name
  - gen_ai\.(system|(tool|output)\.type|response\.finish_reasons)
  - gen_ai\.request\.(model|temperature|top_[pk]|max_tokens|(frequency|presence)_penalty|stream|choice\.count)
  - llm\.(model_name|provider|system|request\.type)
  - (openinference|traceloop)\.span\.kind
  - langfuse\.observation\.(type|level|model\.name)
  - openarmature\.(graph\.entry_node|(node|subgraph|tool)\.name|node\.branch_name|llm\.(model|finish_reason)|error\.category)
  - (tool|agent)\.name
  - error\.type
  - http\.(method|route|status_code|request\.method|response\.status_code)
  - rpc\.(system|service|method)
  - (db|messaging)\.(system|operation)(\.name|\.type)?
