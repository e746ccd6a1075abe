# What `conform` changes in the environment of a checked command, so that its model calls and its
# telemetry stay on this machine. An adapter gets only `keys`, `remove` and `remove_for_adapters`.
#
#   keys      Prefixes. An inherited variable that starts with one and an underscore, and ends in
#             KEY, KEY_ID, TOKEN or SECRET, gets a made-up value.
#   remove    Variables to remove. `*` stands for any text, here and in `hosts`.
#   set       Variables to set, inherited or not, since a program may fill what is unset from a .env
#             file. {url} is the receiver's URL, {port} its port, and {key} a made-up key.
#   default   Variables to set unless they are inherited.
#   base_url  The variable that, if it names this machine already, makes `conform` keep the vendor's
#             settings while the mock has no script.
#   hosts     A vendor that is not pointed at {url} keeps its settings if `--allow-host` names one.

# `--real-llm` leaves these as they are, and allows their hosts.
models:
  - keys: [OPENAI]
    hosts: [api.openai.com, "*.api.openai.com"]
    base_url: OPENAI_BASE_URL
    set:
      OPENAI_BASE_URL: "{url}/providers/llm/v1"
      OPENAI_API_BASE: "{url}/providers/llm/v1"
      OPENAI_API_KEY: "{key}"
    remove: [OPENAI_PROXY, OPENAI_WEBSOCKET_BASE_URL, OPENAI_CUSTOM_HEADERS]
  - keys: [AZURE_OPENAI, AZURE_API, AZURE_AI, AZURE_AD]
    hosts: ["*.openai.azure.com", "*.cognitiveservices.azure.com", "*.ai.azure.com",
            login.microsoftonline.com]
    base_url: AZURE_OPENAI_ENDPOINT
    set:
      AZURE_OPENAI_ENDPOINT: "{url}/providers/llm"
      AZURE_API_BASE: "{url}/providers/llm"
      AZURE_OPENAI_API_KEY: "{key}"
      AZURE_API_KEY: "{key}"
    # With both vendors' keys and no type, Python's module-level `openai.chat` refuses to choose.
    default: {OPENAI_API_TYPE: openai, OPENAI_API_VERSION: "2024-10-21"}
  - keys: [ANTHROPIC]
    hosts: [api.anthropic.com]
    base_url: ANTHROPIC_BASE_URL
    set:
      ANTHROPIC_BASE_URL: "{url}/providers/llm"
      ANTHROPIC_API_URL: "{url}/providers/llm"
      ANTHROPIC_API_BASE: "{url}/providers/llm"
      ANTHROPIC_API_KEY: "{key}"
    remove: [ANTHROPIC_PROXY, ANTHROPIC_PROFILE, ANTHROPIC_CUSTOM_HEADERS, ANTHROPIC_*_TOKEN_FILE]
  - keys: [GEMINI, GOOGLE_API, GOOGLE_GENAI, GOOGLE_GENERATIVE_AI, PALM]
    hosts: [generativelanguage.googleapis.com, "*aiplatform.googleapis.com", oauth2.googleapis.com]
    base_url: GOOGLE_GEMINI_BASE_URL
    set:
      GOOGLE_GEMINI_BASE_URL: "{url}/providers/llm"
      GOOGLE_VERTEX_BASE_URL: "{url}/providers/llm"
      GEMINI_API_KEY: "{key}"
      GOOGLE_API_KEY: "{key}"
  - hosts: ["bedrock*.amazonaws.com", "bedrock*.api.aws", "sts.*amazonaws.com",
            "portal.sso.*.amazonaws.com", "oidc.*.amazonaws.com"]
    base_url: AWS_ENDPOINT_URL_BEDROCK_RUNTIME
    set:
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: "{url}/providers/llm"
      ANTHROPIC_BEDROCK_BASE_URL: "{url}/providers/llm"
    remove: [AWS_BEARER_TOKEN_*, AWS_IGNORE_CONFIGURED_ENDPOINT_URLS]
  - {keys: [AI21], hosts: [api.ai21.com]}
  - {keys: [AI_GATEWAY, VERCEL_AI_GATEWAY], hosts: [ai-gateway.vercel.sh]}
  - {keys: [ARK, VOLCENGINE], hosts: ["*.volces.com"]}
  - {keys: [BASETEN], hosts: ["*.baseten.co"]}
  - {keys: [CEREBRAS], hosts: [api.cerebras.ai]}
  - {keys: [CO_API, COHERE], hosts: [api.cohere.com, api.cohere.ai]}
  - {keys: [DASHSCOPE], hosts: ["dashscope*.aliyuncs.com"]}
  - {keys: [DATABRICKS], hosts: ["*.databricks.com"]}
  - {keys: [DEEPGRAM], hosts: [api.deepgram.com]}
  - {keys: [DEEPINFRA], hosts: [api.deepinfra.com]}
  - {keys: [DEEPSEEK], hosts: [api.deepseek.com]}
  - {keys: [ELEVENLABS], hosts: [api.elevenlabs.io]}
  - {keys: [FIREWORKS, FIREWORKSAI], hosts: [api.fireworks.ai]}
  - {keys: [GROQ], hosts: [api.groq.com]}
  - {keys: [HF, HUGGINGFACE, HUGGINGFACEHUB, HUGGING_FACE], hosts: ["*.huggingface.co", huggingface.co]}
  - {keys: [JINA], hosts: [api.jina.ai]}
  - {keys: [MINIMAX], hosts: [api.minimax.io]}
  - {keys: [MISTRAL, CODESTRAL], hosts: ["*.mistral.ai"]}
  - {keys: [MOONSHOT], hosts: [api.moonshot.ai, api.moonshot.cn]}
  - {keys: [NEBIUS], hosts: ["*.nebius.ai", "*.nebius.com"]}
  - {keys: [NVIDIA], hosts: ["*.api.nvidia.com"]}
  - {keys: [OLLAMA], hosts: [ollama.com]}
  - {keys: [OPENROUTER, OR_API], hosts: [openrouter.ai]}
  - {keys: [PERPLEXITY, PERPLEXITYAI, PPLX], hosts: [api.perplexity.ai]}
  - {keys: [PORTKEY], hosts: [api.portkey.ai]}
  - {keys: [REPLICATE], hosts: [api.replicate.com]}
  - {keys: [SAMBANOVA], hosts: [api.sambanova.ai]}
  - {keys: [TOGETHER, TOGETHERAI], hosts: [api.together.xyz, api.together.ai]}
  - {keys: [VOYAGE], hosts: [api.voyageai.com]}
  - {keys: [WATSONX, WX_API], hosts: ["*.ml.cloud.ibm.com", iam.cloud.ibm.com]}
  - {keys: [XAI], hosts: [api.x.ai]}
  - {keys: [ZAI, ZHIPUAI, BIGMODEL], hosts: [api.z.ai, open.bigmodel.cn]}
  - keys: [AIML, AIMLAPI, ALEPH_ALPHA, ALEPHALPHA, AMAZON_NOVA, ANYSCALE, BEDROCK, BFL, CHUTES,
           CLARIFAI, COMETAPI, FAL, FEATHERLESS, FRIENDLI, FRIENDLIAI, GIGACHAT, HYPERBOLIC,
           INCEPTION, LITELLM, LLAMA_API, MODELSCOPE, NLP_CLOUD, NOVITA, NSCALE, POE, PREDIBASE,
           RECRAFT, RUNWAYML, STABILITY]

# Credentials that open models among much else. `--real-llm` leaves them as they are.
clouds:
  - keys: [AWS]
    hosts: ["*.amazonaws.com"]
    set: {AWS_ACCESS_KEY_ID: "{key}", AWS_SECRET_ACCESS_KEY: "{key}", AWS_EC2_METADATA_DISABLED: "true"}
    default: {AWS_REGION: us-east-1, AWS_DEFAULT_REGION: us-east-1}
    remove: [AWS_PROFILE, AWS_DEFAULT_PROFILE, AWS_WEB_IDENTITY_TOKEN_FILE, AWS_CONTAINER_CREDENTIALS_*]
  - {hosts: ["*.googleapis.com"], remove: [GOOGLE_APPLICATION_CREDENTIALS]}

# The OpenAI Agents SDK has no row. No variable moves its upload, and OPENAI_AGENTS_DISABLE_TRACING
# would silence the instrumentations that are to be judged as well, so the proxy refuses it.
tracing:
  - remove: [OTEL_*EXPORTER*, OTEL_*CONFIG_FILE, OTEL_SDK_DISABLED, OTEL_TRACES_SAMPLER*,
             OTEL_*_EXPORT_TIMEOUT, OTEL_*_SCHEDULE_DELAY]
    set:
      OTEL_EXPORTER_OTLP_ENDPOINT: "{url}/otlp/private"
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "{url}/otlp/private/v1/traces"
      OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{url}/otlp/private/v1/logs"
      OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: "{url}/otlp/private/v1/metrics"
      OTEL_EXPORTER_OTLP_PROTOCOL: http/protobuf
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: http/protobuf
      OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: http/protobuf
      OTEL_EXPORTER_OTLP_METRICS_PROTOCOL: http/protobuf
      # For gRPC exporters that would otherwise use TLS, whatever the URL says.
      OTEL_EXPORTER_OTLP_INSECURE: "true"
      OTEL_TRACES_EXPORTER: otlp
      OTEL_LOGS_EXPORTER: otlp
      OTEL_METRICS_EXPORTER: otlp
      # More spans than this are past the receiver's limit, so no overflow goes unnoticed.
      OTEL_BSP_MAX_QUEUE_SIZE: "1048576"
      # As often as spans, so that a process that is left running has sent its metrics too.
      OTEL_METRIC_EXPORT_INTERVAL: "5000"
      OTEL_METRIC_EXPORT_TIMEOUT: "5000"
  - keys: [LANGFUSE]
    remove: [LANGFUSE_*URL, LANGFUSE_*HOST, LANGFUSE_*PATH, LANGFUSE_*HEADERS, LANGFUSE_SAMPLE_RATE,
             LANGFUSE_ENABLED, LANGFUSE_TRACING_ENABLED, LANGFUSE_FLUSH_INTERVAL]
    set:
      LANGFUSE_BASE_URL: "{url}/langfuse"
      LANGFUSE_BASEURL: "{url}/langfuse"
      LANGFUSE_HOST: "{url}/langfuse"
      LANGFUSE_PUBLIC_KEY: pk-lf-conform
      LANGFUSE_SECRET_KEY: sk-lf-conform
  # Pointed, not switched off, because its switch also stops its OpenTelemetry mode.
  - keys: [LANGSMITH, LANGCHAIN]
    remove: [LANGSMITH_RUNS_ENDPOINTS, LANGCHAIN_RUNS_ENDPOINTS, LANGSMITH_GATEWAY, LANGSMITH_PROFILE,
             LANGSMITH_TRACING_SAMPLING_RATE, LANGCHAIN_TRACING_SAMPLING_RATE]
    remove_for_adapters: [LANGSMITH_TRACING*, LANGCHAIN_TRACING*]
    set:
      LANGSMITH_ENDPOINT: "{url}/vendor"
      LANGCHAIN_ENDPOINT: "{url}/vendor"
      LANGSMITH_DISABLE_RUN_COMPRESSION: "true"
  - keys: [TRACELOOP]
    remove: [TRACELOOP_*HEADERS, TRACELOOP_TRACING_ENABLED]
    remove_for_adapters: [TRACELOOP_*]
    set:
      TRACELOOP_BASE_URL: "{url}/vendor"
      TRACELOOP_METRICS_ENDPOINT: "{url}/vendor"
      TRACELOOP_LOGGING_ENDPOINT: "{url}/vendor"
      TRACELOOP_TELEMETRY: "false"
  # Unless it is told to use HTTP, Phoenix puts its gRPC port in place of the endpoint's.
  - keys: [PHOENIX]
    remove: [PHOENIX_CLIENT_HEADERS]
    remove_for_adapters: [PHOENIX_COLLECTOR_ENDPOINT]
    set:
      PHOENIX_COLLECTOR_ENDPOINT: "{url}/otlp/private/v1/traces"
      PHOENIX_GRPC_PORT: "{port}"
  # Logfire still exports to the OTLP endpoint.
  - keys: [LOGFIRE]
    remove: [LOGFIRE_TRACE_SAMPLE_RATE, LOGFIRE_BASE_URL]
    remove_for_adapters: [LOGFIRE_TOKEN]
    set: {LOGFIRE_SEND_TO_LOGFIRE: "false"}
  - {keys: [AGENTOPS], hosts: ["*.agentops.ai"]}
  - {keys: [ARIZE], hosts: ["*.arize.com"]}
  - {keys: [BRAINTRUST], hosts: ["*.braintrust.dev"]}
  - {keys: [DD_API, DD_APP], hosts: ["*.datadoghq.*"]}
  - {keys: [HELICONE], hosts: ["*.helicone.ai", "*.hconeai.com"]}
  - {keys: [OPIK], hosts: ["*.comet.com"]}
  - {keys: [WANDB], hosts: ["*.wandb.ai"]}
  - keys: [ATHINA, CONFIDENT, GALILEO, HONEYCOMB, HUMANLOOP, LANGTRACE, LANGWATCH, LITERAL, LMNR,
           LUNARY, MLFLOW_TRACKING, NEW_RELIC, PROMPTLAYER, SIGNOZ]
