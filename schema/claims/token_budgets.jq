# The recordings of the two budget instruments, and the bounds that they are for.
def budget_recordings: $block.metrics // [] | map(select(.instrument | contains(".token_budget.")));
def budget_kinds(instrument):
  budget_recordings | map(select(.instrument | endswith(instrument)) | .dimensions["openarmature.gen_ai.token_budget.kind"]);
# Metrics were recorded, so that the absence of some means something.
def records_metrics: duration_recordings != [];
def records_no_input_tokens:
  some_reply("llm"; reply_usage.input == null; "a reply without a sound count of input tokens")
  | records_tokens_as_reported("llm"; "input");
# Budgets are counted for the whole block, so these claims cannot tell its calls apart.
def one_budgeted_call: one_call("complete") | no_call_retry;
def lacks_budget_signal: llm_call_spans | every(lacks_attributes(["openarmature.llm.token_budget.exceeded"]));
def lacks_input_usage:
  llm_call_spans | without_input_tokens("llm") | every(lacks_attributes(["gen_ai.usage.input_tokens", "openarmature.llm.usage.prompt_tokens"]));
