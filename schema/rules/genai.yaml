# What the `genai` and `semconv` rules know of OpenTelemetry's GenAI and MCP conventions: the registry
# of semantic-conventions v1.44.0, and the memory spans that semantic-conventions-genai has added.
# OpenInference's counts and names have their types here too.

# The type of each attribute. A whole `double` may arrive as an integer, as JavaScript sends it.
types:
  string:
    - embedding.model_name
    - error.type
    - gen_ai.agent.description
    - gen_ai.agent.id
    - gen_ai.agent.name
    - gen_ai.agent.version
    - gen_ai.conversation.id
    - gen_ai.data_source.id
    - gen_ai.memory.store.id
    - gen_ai.operation.name
    - gen_ai.output.type
    - gen_ai.prompt.name
    - gen_ai.provider.name
    - gen_ai.request.model
    - gen_ai.response.id
    - gen_ai.response.model
    - gen_ai.retrieval.query.text
    - gen_ai.system
    - gen_ai.tool.call.id
    - gen_ai.tool.description
    - gen_ai.tool.name
    - gen_ai.tool.type
    - gen_ai.workflow.name
    - llm.model_name
    - mcp.method.name
    - mcp.protocol.version
    - mcp.resource.uri
    - mcp.session.id
  integer:
    - gen_ai.embeddings.dimension.count
    - gen_ai.request.choice.count
    - gen_ai.request.max_tokens
    - gen_ai.request.seed
    - gen_ai.usage.cache_creation.input_tokens
    - gen_ai.usage.cache_read.input_tokens
    - gen_ai.usage.cache_write.input_tokens
    - gen_ai.usage.completion_tokens
    - gen_ai.usage.input_tokens
    - gen_ai.usage.output_tokens
    - gen_ai.usage.prompt_tokens
    - gen_ai.usage.reasoning.output_tokens
    - llm.token_count.completion
    - llm.token_count.completion_details.reasoning
    - llm.token_count.prompt
    - llm.token_count.prompt_details.cache_read
    - llm.token_count.prompt_details.cache_write
    - llm.token_count.total
  double:
    - gen_ai.evaluation.score.value
    - gen_ai.request.frequency_penalty
    - gen_ai.request.presence_penalty
    - gen_ai.request.temperature
    - gen_ai.request.top_k
    - gen_ai.request.top_p
    - gen_ai.response.time_to_first_chunk
  boolean:
    - gen_ai.request.stream
  list of strings:
    - gen_ai.request.encoding_formats
    - gen_ai.request.stop_sequences
    - gen_ai.response.finish_reasons

# What libraries write when they do not know the model. Case is ignored.
placeholder_models:
  ["", n/a, nil, none, not_set, "null", undefined, unknown, unknown-model, unknown_model, unspecified]

# For each operation: the attribute whose value follows it in the span's name, those that it
# requires, and those that it requires only on a client span.
operations:
  chat: &inference {named_after: gen_ai.request.model, required: [gen_ai.provider.name]}
  text_completion: *inference
  generate_content: *inference
  embeddings: *inference
  execute_tool: {named_after: gen_ai.tool.name, required: [gen_ai.tool.name]}
  create_agent: {named_after: gen_ai.agent.name, required: [gen_ai.provider.name]}
  invoke_agent: {named_after: gen_ai.agent.name, required_of_clients: [gen_ai.provider.name]}
  invoke_workflow: {named_after: gen_ai.workflow.name}
  retrieval: {named_after: gen_ai.data_source.id}
  create_memory: {}
  update_memory: {}
  upsert_memory: {}
  search_memory: {}
  delete_memory: {}
  create_memory_store: {}
  delete_memory_store: {}

# Retired attributes, and what took their place.
renamed:
  gen_ai.system: gen_ai.provider.name
  gen_ai.prompt: gen_ai.input.messages
  gen_ai.completion: gen_ai.output.messages
  gen_ai.usage.prompt_tokens: gen_ai.usage.input_tokens
  gen_ai.usage.completion_tokens: gen_ai.usage.output_tokens
  gen_ai.openai.request.seed: gen_ai.request.seed
  gen_ai.openai.request.response_format: gen_ai.output.type
