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
