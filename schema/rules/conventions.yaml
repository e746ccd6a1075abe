# How a span says what it stands for, in the GenAI conventions, OpenInference, OpenLLMetry, the
# Vercel AI SDK, Langfuse and OpenArmature. harness/telemetry/meaning.hpp has a field for each fact.

# The attributes that state each fact, the most trusted first. The wire rules compare them all.
facts:
  role:
    - langfuse.observation.type
    - gen_ai.operation.name
    - openinference.span.kind
    - llm.request.type
    - ai.operationId
    - traceloop.span.kind
  requested_model: [gen_ai.request.model, llm.request.model_name, openarmature.llm.model]
  answering_model: [gen_ai.response.model, llm.response.model_name, ai.response.model]
  either_model: [llm.model_name, embedding.model_name, langfuse.observation.model.name, ai.model.id]
  response_id: [gen_ai.response.id, ai.response.id, llm.response.id]
  finish_reason:
    - gen_ai.response.finish_reasons
    - gen_ai.response.finish_reason
    - llm.finish_reason
    - llm.response.finish_reason
    - llm.response.stop_reason
    - gen_ai.completion.0.finish_reason
    - ai.response.finishReason
    - openarmature.llm.finish_reason
  streamed: [gen_ai.request.stream, gen_ai.is_streaming, llm.is_streaming]
  tool: [gen_ai.tool.name, tool.name, ai.toolCall.name]
  tool_call_id: [gen_ai.tool.call.id, tool.id, tool_call.id, ai.toolCall.id]
  agent: [gen_ai.agent.name]
  session:
    - langfuse.session.id
    - session.id
    - gen_ai.conversation.id
    - traceloop.association.properties.session_id
    - ai.telemetry.metadata.sessionId
  user:
    - langfuse.user.id
    - user.id
    - traceloop.association.properties.user_id
    - ai.telemetry.metadata.userId
  input_tokens:
    - gen_ai.usage.input_tokens
    - gen_ai.usage.prompt_tokens
    - llm.token_count.prompt
    - ai.usage.inputTokens
    - ai.usage.promptTokens
    - ai.usage.tokens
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
  cached_tokens:
    - gen_ai.usage.cache_read.input_tokens
    - gen_ai.usage.cache_read_input_tokens
    - llm.token_count.prompt_details.cache_read
    - ai.usage.inputTokenDetails.cacheReadTokens
    - ai.usage.cachedInputTokens
    - openarmature.llm.cache_read.input_tokens
  cache_written_tokens:
    - gen_ai.usage.cache_creation.input_tokens
    - gen_ai.usage.cache_write.input_tokens
    - gen_ai.usage.cache_creation_input_tokens
    - gen_ai.usage.cache_write_input_tokens
    - llm.token_count.prompt_details.cache_write
    - ai.usage.inputTokenDetails.cacheWriteTokens
    - openarmature.llm.cache_creation.input_tokens
  reasoning_tokens:
    - gen_ai.usage.reasoning.output_tokens
    - gen_ai.usage.reasoning_tokens
    - llm.token_count.completion_details.reasoning
    - llm.usage.reasoning_tokens
    - ai.usage.outputTokenDetails.reasoningTokens
    - ai.usage.reasoningTokens
  usage_details: [langfuse.observation.usage_details]

# The values of `role` in any case, which include the types of Langfuse's observations.
roles:
  generation: [chat, completion, generate_content, generation, llm, text_completion,
               ai.generateText.doGenerate, ai.generateObject.doGenerate,
               ai.streamText.doStream, ai.streamObject.doStream]
  embedding: [embedding, embeddings, ai.embed.doEmbed, ai.embedMany.doEmbed]
  tool: [execute_tool, tool, ai.toolCall]
  agent: [agent, invoke_agent]

# The vendors' and conventions' words for each reason to finish, in any case and with - or _.
finish_reasons:
  stop: [stop, end_turn, stop_sequence, completed, complete]
  tool_calls: [tool_calls, tool_call, tool_use, function_call]
  length: [length, max_tokens, max_output_tokens, model_context_window_exceeded, incomplete]
  content_filter: [content_filter, content_filtered, guardrail_intervened, refusal, safety, recitation,
                   blocklist, prohibited_content, spii]

# The roles of spans that state none, by their names.
span_names:
  openarmature.llm.complete: generation
  openarmature.embedding.complete: embedding
  openarmature.rerank.complete: rerank
  openarmature.tool.call: tool

# Every attribute with one of these starts is a count of tokens.
usage_prefixes: [gen_ai.usage., llm.token_count., llm.usage., ai.usage., openarmature.llm.usage.]
