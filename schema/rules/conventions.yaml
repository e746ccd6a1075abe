# How a span says what it stands for, in the GenAI conventions, OpenInference, OpenLLMetry, the
# Vercel AI SDK, Langfuse and OpenArmature. harness/telemetry/meaning.hpp has a field for each fact.

# The attributes that state each fact, the most trusted first.
facts:
  role: [langfuse.observation.type, gen_ai.operation.name, openinference.span.kind, llm.request.type]
  requested_model: [gen_ai.request.model]
  answering_model: [gen_ai.response.model]
  either_model: [llm.model_name, langfuse.observation.model.name, ai.model.id]
  response_id: [gen_ai.response.id]
  tool: [gen_ai.tool.name]
  tool_call_id: [gen_ai.tool.call.id]
  agent: [gen_ai.agent.name]
  input_tokens:
    - gen_ai.usage.input_tokens
    - gen_ai.usage.prompt_tokens
    - llm.token_count.prompt
    - ai.usage.inputTokens
    - ai.usage.promptTokens
    - openarmature.llm.usage.prompt_tokens
  output_tokens:
    - gen_ai.usage.output_tokens
    - gen_ai.usage.completion_tokens
    - llm.token_count.completion
    - ai.usage.outputTokens
    - ai.usage.completionTokens
    - openarmature.llm.usage.completion_tokens
  total_tokens:
    - gen_ai.usage.total_tokens
    - llm.token_count.total
    - llm.usage.total_tokens
    - ai.usage.totalTokens
    - openarmature.llm.usage.total_tokens
  usage_details: [langfuse.observation.usage_details]

# The values of `role` in any case, which include the types of Langfuse's observations.
roles:
  generation: [chat, completion, generate_content, generation, llm, text_completion]
  embedding: [embedding, embeddings]
  tool: [execute_tool, tool]
  agent: [agent, invoke_agent]

# The roles of spans that state none, by their names.
span_names:
  openarmature.llm.complete: generation
  openarmature.tool.call: tool

# Every attribute with one of these starts is a count of tokens.
usage_prefixes: [gen_ai.usage., llm.token_count., llm.usage., ai.usage., openarmature.llm.usage.]
