# What the Langfuse server (4.16) makes of an OTLP span. harness/telemetry/langfuse applies it.
#
# In a list of attributes the first that is set wins. `key#/a/b` is a value inside the JSON text of
# an attribute.

observation:
  name: [gen_ai.tool.name, "genkit:name", logfire.msg, ai.toolCall.name]
  statusMessage: [langfuse.observation.status_message]
  model:
    - langfuse.observation.model.name
    - gen_ai.response.model
    - ai.model.id
    - gen_ai.request.model
    - llm.response.model
    - llm.model_name
    - model
  promptName:
    - langfuse.observation.prompt.name
    - langfuse.prompt.name
    - "ai.telemetry.metadata.langfusePrompt#/name"
  promptVersion:
    - langfuse.observation.prompt.version
    - langfuse.prompt.version
    - "ai.telemetry.metadata.langfusePrompt#/version"
  costDetails: [langfuse.observation.cost_details]
  totalCost: [gen_ai.usage.cost, llm.cost.total]

# A root describes its trace, and so does any span with one of these attributes or trace metadata.
trace:
  name: [langfuse.trace.name]
  input: [langfuse.trace.input]
  output: [langfuse.trace.output]
  public: [langfuse.trace.public]
  userId:
    - langfuse.user.id
    - user.id
    - langfuse.observation.metadata.langfuse_user_id
    - langfuse.trace.metadata.langfuse_user_id
    - ai.telemetry.metadata.userId
  sessionId:
    - langfuse.session.id
    - session.id
    - gen_ai.conversation.id
    - langfuse.observation.metadata.langfuse_session_id
    - langfuse.trace.metadata.langfuse_session_id
    - ai.telemetry.metadata.sessionId
  tags:
    - langfuse.trace.tags
    - langfuse.tags
    - langfuse.observation.metadata.langfuse_tags
    - langfuse.trace.metadata.langfuse_tags
    - ai.telemetry.metadata.tags
    - tag.tags
# These two count only on a span that describes its trace for another reason.
weak_trace_attributes: [gen_ai.conversation.id, langfuse.tags]

# Each of these is looked for on the span, and then on its resource.
settings:
  environment: [langfuse.environment, deployment.environment.name, deployment.environment]
  release: [langfuse.release]
  version: [langfuse.version]

# Attributes below these are metadata of both the observation and the trace.
metadata_prefixes: [langfuse.metadata, ai.telemetry.metadata]
not_metadata:
  - ai.telemetry.metadata.langfusePrompt
  - ai.telemetry.metadata.sessionId
  - ai.telemetry.metadata.tags
  - ai.telemetry.metadata.userId

# The words for each level, in any case. Without one, the status ERROR is the level ERROR.
levels:
  DEBUG: [DEBUG, TRACE, VERBOSE]
  DEFAULT: [DEFAULT, INFO, LOG, NOTICE, OK, SUCCESS]
  WARNING: [WARNING, WARN]
  ERROR: [ERROR, FATAL, CRITICAL]

# The types that an observation can have.
known_types: &known_types
  {span: span, generation: generation, event: event, embedding: embedding, agent: agent, tool: tool,
   chain: chain, retriever: retriever, guardrail: guardrail, evaluator: evaluator}

# The spans of a scope that are otherwise at the level DEBUG.
debug_spans:
  livekit-agents:
    [agent_speaking, drain_agent_activity, eou_detection, llm_fallback_adapter, llm_request_run,
     on_enter, on_exit, start_agent_activity, tts_fallback_adapter, tts_node, tts_request,
     tts_request_run, tts_stream_adapter, user_speaking]

# The first row that gives a type wins, and `span` is the last resort. A row applies in its `scope`,
# at versions with one of its `versions` as their start, to a span with `any_of` the attributes. It
# gives its `type`, or looks up the first word of the attribute `by`, or else of the span's name.
types:
  # These releases of the Python SDK called their generations spans.
  - scope: langfuse-sdk
    versions: ["3.0.", "3.1.", "3.2.", "3.3."]
    any_of:
      - langfuse.observation.completion_start_time
      - langfuse.observation.cost_details
      - langfuse.observation.model.name
      - langfuse.observation.model.parameters
      - langfuse.observation.prompt.name
      - langfuse.observation.prompt.version
      - langfuse.observation.usage_details
    by: [langfuse.observation.type]
    values: {span: generation}
  - by: [langfuse.observation.type]
    values: *known_types
  - by: [openinference.span.kind]
    values: {LLM: generation, EMBEDDING: embedding, AGENT: agent, TOOL: tool, CHAIN: chain,
             RETRIEVER: retriever, GUARDRAIL: guardrail, EVALUATOR: evaluator}
  - by: [gen_ai.operation.name]
    values: {chat: generation, completion: generation, text_completion: generation,
             generate: generation, generate_content: generation, embeddings: embedding,
             invoke_agent: agent, create_agent: agent, execute_tool: tool}
  - by: ["genkit:metadata:subtype"]
    values: {model: generation, background-model: generation, embedder: embedding, tool: tool,
             tool.v2: tool, retriever: retriever, evaluator: evaluator}
  - any_of:
      [langfuse.observation.model.name, ai.model.id, gen_ai.request.model, gen_ai.response.model]
    by: [ai.operationId, operation.name]
    values: {ai.generateText.doGenerate: generation, ai.streamText.doStream: generation,
             ai.generateObject.doGenerate: generation, ai.streamObject.doStream: generation,
             ai.embed.doEmbed: embedding, ai.embedMany.doEmbed: embedding}
  - by: [ai.operationId, operation.name]
    values: {ai.toolCall: tool}
  - any_of: [gen_ai.tool.name, gen_ai.tool.call.id, flue.tool.name, flue.tool.call_id]
    type: tool
  - any_of: [flue.task.id, flue.task.agent]
    type: agent
  - scope: livekit-agents
    values: {agent_turn: agent, start_agent_activity: agent, function_tool: tool}
  - any_of: [langfuse.observation.model.name, gen_ai.request.model, gen_ai.response.model,
             llm.model_name, model]
    type: generation

# These operations repeat what their calls say, so they get no model, usage or cost.
agent_operations: [invoke_agent, agent_step]

# The first row that finds an input or an output gives both. A row with `event` reads the attributes
# of the first span event of that name. The `form` says where else to look:
#   message_events  one span event for each message and choice
#   event_list      such events as JSON text in the attribute `events`
#   numbered        attributes such as `<prefix>.0.role`
# `instructions` go before the messages, and `blank` is a value that counts as none.
payloads:
  - {input: [langfuse.observation.input], output: [langfuse.observation.output]}
  - scope: genkit-tracer
    input: ["genkit:input#/messages", "genkit:input"]
    output: ["genkit:output#/message", "genkit:output"]
  - scope: ai
    input: [ai.prompt.messages, ai.prompt, ai.toolCall.args, gen_ai.input.messages,
            gen_ai.tool.call.arguments]
    output: [ai.response.text, ai.result.text, ai.toolCall.result, ai.response.object,
             ai.result.object, ai.response.toolCalls, ai.result.toolCalls, gen_ai.output.messages,
             gen_ai.tool.call.result]
  - scope: "@flue/opentelemetry"
    input: [flue.turn.input, flue.tool.arguments, flue.task.prompt, flue.workflow.payload]
    output: [flue.turn.output, flue.tool.result, flue.task.result, flue.operation.result,
             flue.workflow.result]
  - event: gen_ai.client.inference.operation.details
    input: [gen_ai.input.messages, gen_ai.tool.call.arguments]
    output: [gen_ai.output.messages, gen_ai.tool.call.result]
    instructions: [gen_ai.system_instructions]
  - {form: message_events}
  - event: gen_ai.content.prompt
    output_event: gen_ai.content.completion
    input: [gen_ai.prompt]
    output: [gen_ai.completion]
  - input: [gcp.vertex.agent.llm_request, gcp.vertex.agent.tool_call_args]
    output: [gcp.vertex.agent.llm_response, gcp.vertex.agent.tool_response]
    blank: "{}"
  - {input: [prompt], output: [all_messages_events]}
  - input: [lk.input_text, lk.user_transcript, lk.chat_ctx]
    output: [lk.function_tool.output, lk.response.text]
  - {form: event_list, input: [events]}
  - {input: [mlflow.spanInputs], output: [mlflow.spanOutputs]}
  - {input: [traceloop.entity.input], output: [traceloop.entity.output]}
  - {input: [input.value], output: [output.value]}
  - {input: [input], output: [output]}
  - scope: pydantic-ai
    input: [pydantic_ai.all_messages]
    output: [final_result]
    instructions: [gen_ai.system_instructions]
  - {input: [tool_arguments], output: [tool_response]}
  - {form: numbered, input: [gen_ai.prompt], output: [gen_ai.completion]}
  - {form: numbered, input: [llm.input_messages], output: [llm.output_messages]}
  - input: [gen_ai.input.messages]
    output: [gen_ai.output.messages]
    instructions: [gen_ai.system_instructions]
  - {input: [gen_ai.tool.call.arguments], output: [gen_ai.tool.call.result]}

parameters:
  whole: [langfuse.observation.model.parameters, "genkit:input#/config",
          "genkit:output#/request/config", llm.invocation_parameters, model_config]
  prefixes: [gen_ai.request, llm.invocation_parameters]
  # A scope with parameters of its own has them all, as text or null.
  scopes:
    ai:
      maxSteps: [ai.settings.maxSteps]
      toolChoice: [ai.prompt.toolChoice]
      maxTokens: [gen_ai.request.max_tokens]
      finishReason: [gen_ai.response.finish_reasons, gen_ai.finishReason]
      system: [gen_ai.system, ai.model.provider]
      maxRetries: [ai.settings.maxRetries]
      mode: [ai.settings.mode]
      temperature: [gen_ai.request.temperature]
      service_tier: ["ai.response.providerMetadata#/openai/serviceTier", gen_ai.request.service_tier]

# Langfuse's buckets of tokens are disjoint, so each is taken out of the one that it is `part_of`.
usage:
  whole: [langfuse.observation.usage_details]
  # `from` names attributes without these prefixes. Any other count below them is a bucket too.
  prefixes: [gen_ai.usage, llm.token_count]
  buckets:
    input: {from: [prompt_tokens, input_tokens, prompt]}
    output: {from: [completion_tokens, output_tokens, completion]}
    total: {from: [total_tokens, total]}
    input_cached_tokens:
      part_of: input
      from: [cache_read.input_tokens, cache_read_input_tokens, cache_read_tokens,
             details.cache_read_tokens, details.cache_read_input_tokens, prompt_details.cache_read,
             input_cached_tokens]
      else: ["gcp.vertex.agent.llm_response#/usage_metadata/cached_content_token_count"]
    input_cache_creation:
      part_of: input
      from: [cache_creation.input_tokens, cache_creation_input_tokens, cache_write_tokens,
             details.cache_write_tokens, details.cache_creation_input_tokens,
             prompt_details.cache_write, input_cache_creation]
    output_reasoning_tokens:
      {part_of: output, from: [reasoning.output_tokens, completion_details.reasoning]}
    output_audio_tokens: {part_of: output, from: [completion_details.audio]}
  # These scopes have only the buckets here, and `from` names whole attributes.
  scopes:
    genkit-tracer:
      input: {from: ["genkit:output#/usage/inputTokens"]}
      output: {from: ["genkit:output#/usage/outputTokens"]}
      total: {from: ["genkit:output#/usage/totalTokens"]}
      output_reasoning: {part_of: output, from: ["genkit:output#/usage/thoughtsTokens"]}
    ai:
      input: {from: [gen_ai.usage.prompt_tokens, gen_ai.usage.input_tokens]}
      output: {from: [gen_ai.usage.completion_tokens, gen_ai.usage.output_tokens]}
      total: {from: [ai.usage.tokens]}
      input_cached_tokens:
        part_of: input
        from:
          - ai.usage.cachedInputTokens
          - "ai.response.providerMetadata#/openai/cachedPromptTokens"
          - "ai.response.providerMetadata#/anthropic/usage/cache_read_input_tokens"
      input_cache_creation:
        part_of: input
        from:
          - "ai.response.providerMetadata#/anthropic/usage/cache_creation_input_tokens"
          - "ai.response.providerMetadata#/bedrock/usage/cacheCreationInputTokens"
      input_cache_creation_5m:
        part_of: input_cache_creation
        from: ["ai.response.providerMetadata#/anthropic/usage/cache_creation/ephemeral_5m_input_tokens"]
      input_cache_creation_1h:
        part_of: input_cache_creation
        from: ["ai.response.providerMetadata#/anthropic/usage/cache_creation/ephemeral_1h_input_tokens"]
      input_cache_read:
        {part_of: input, from: ["ai.response.providerMetadata#/bedrock/usage/cacheReadInputTokens"]}
      input_cache_write:
        {from: ["ai.response.providerMetadata#/bedrock/usage/cacheWriteInputTokens"]}
      output_reasoning_tokens:
        part_of: output
        from: [ai.usage.reasoningTokens, "ai.response.providerMetadata#/openai/reasoningTokens"]
      accepted_prediction_tokens:
        {from: ["ai.response.providerMetadata#/openai/acceptedPredictionTokens"]}
      rejected_prediction_tokens:
        {from: ["ai.response.providerMetadata#/openai/rejectedPredictionTokens"]}
