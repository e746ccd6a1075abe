# Which attributes the reports and `conform show` give. Each entry is RE2 for a whole key, in any
# case. The keys of nested mappings are joined by dots.

# Never shown.
secret:
  - .*(password|passwd|passphrase|secret|credential|authorization|cookie|(api|access|private).?key|connection.?string).*
  - (.*[._-])?((access|refresh|session|id|api|auth)?token|jwt|bearer|auth|signature|dsn)

# Shown, although a pattern below matches.
plain:
  - (.*[._])?prompt[._](name|version|label|(template|rendered)_hash|group_name)
  - .*\.(role|mime_type)
  - gen_ai\.output\.type
  - exception\.message

# Shown only under --payloads, as is any long text. A number or boolean is no payload.
payload:
  - (.*[._])?(prompts?|completions?|messages?|contents?|texts?|body|payload|quer(y|ies)|documents?|vectors?)([._].*)?
  - (.*[._])?(inputs?|outputs?|arguments|args|parameters|results?|instructions|definitions|extras|state|tool_?calls)([._].*)?
  - (.*\.)?(request|response(\.object)?|statement|events|values?)
  - (.*\.)?headers?\..*

# A text may be anything, so it is shown without --payloads only under a key that a convention defines.
known:
  # Namespaces of conventions.
  - (gen_ai|llm|embedding|openinference|traceloop|ai|langfuse|openarmature|openai|otel|code|server|network|rpc)\..*
  - (error|exception)\.type
  - http\.(request\.method|method|route)|url\.scheme|db\.(system|operation)(\.name)?
  - (tool|agent|task|ensemble)[._](name|id|status)|tool_call\.id|session\.id|status_description
  # The fields of a Langfuse observation.
  - id|traceId|parentObservationId|(start|end|completionStart)Time|level|statusMessage|version|environment
  - model|modelParameters\..*|prompt(Name|Version)
  - metadata\.(correlation_id|namespace|(subgraph|branch)_name|finish_reason|response_(id|model)|system|error_(type|category))

# Parts of those namespaces that hold a program's own texts.
own:
  - (gen_ai|llm|embedding|traceloop|ai|langfuse|openarmature)\.(.*\.)?(metadata|user|properties|tags|context|variables|description|reasoning|reason|refusal|summary)(\..*)?
