case:
  mock_embedding: {type: list<mock_reply>, doc: "The embedding provider's replies: one a request, in call order and then in chunk order."}
  mock_rerank: {type: list<mock_reply>, doc: "The rerank provider's replies, in the same order."}
  tei_embedding_provider: {type: tei_embedding_provider, doc: Constructs a TEI embedding provider.}
  jina_embedding_provider: {type: hosted_provider, doc: Constructs a Jina embedding provider.}
  openai_embedding_provider: {type: openai_embedding_provider, doc: Constructs an OpenAI-compatible embedding provider.}
  cohere_embedding_provider: {type: hosted_provider, doc: Constructs a Cohere embedding provider.}
  tei_rerank_provider: {type: retrieval_provider, doc: Constructs a TEI rerank provider.}
  jina_rerank_provider: {type: hosted_provider, doc: Constructs a Jina rerank provider.}
  cohere_rerank_provider: {type: hosted_provider, doc: Constructs a Cohere rerank provider.}

body:
  calls_embed: {type: embed_call, doc: Calls the embedding provider.}
  calls_rerank: {type: rerank_call, doc: Calls the rerank provider.}
  checks_ready: {type: ready_check, needs: retrieval.ready, doc: "Calls a provider's `ready()`, whose probe takes a reply of its mock."}
  calls_embed_from_wrapper: {type: embed_wrapper_call, doc: "Calls the embedding provider from a middleware around the node, instance or branch."}
  calls_rerank_from_wrapper: {type: rerank_wrapper_call, doc: "Calls the rerank provider from a middleware around the node, instance or branch."}

ready_check:
  $doc: A `ready()` call from a node.
  provider: {type: "enum(embedding, rerank)", required: true, doc: The provider to check.}
  probe: {type: "enum(catalogue, request)", needs: ready.probe, doc: "Has it make a small request, or read the list of models, which only the OpenAI-compatible mapping has."}

retrieval_provider:
  $doc: How an embedding or rerank provider is constructed.
  base_url: {type: string, doc: "The origin that `expected_wire_url` sees; requests go to the mock whatever it is."}
  model: {type: string, doc: The bound model.}
  chunk_size: {type: int, range: [1], doc: "The most inputs or documents in one request, in place of the mapping's own cap."}

hosted_provider:
  $doc: A provider that takes an API key.
  $extends: [retrieval_provider]
  api_key: {type: string, doc: Sent as a bearer token.}

input_prefixes:
  $doc: Texts that the client puts before each input, for an asymmetric model.
  query_prefix: {type: string, doc: "For the `input_type` query."}
  document_prefix: {type: string, doc: "For the `input_type` document."}

tei_embedding_provider:
  $doc: How a TEI embedding provider is constructed.
  $extends: [retrieval_provider, input_prefixes]
  input_type_prompt_map: {type: map<string>, doc: "The server's `prompt_name` for each `input_type`."}

openai_embedding_provider:
  $doc: How an OpenAI-compatible embedding provider is constructed.
  $extends: [hosted_provider, input_prefixes]

embed_arguments:
  $doc: The arguments of `embed()`.
  input: {type: list<string>, doc: The texts to embed.}
  input_from_rendered_prompt: {type: bool, doc: "Embeds the text of the prompt that the node rendered, in place of `input`."}
  model: {type: string, doc: Binds this model in place of the provider's.}
  config: {type: embedding_config | null, doc: The runtime config.}

embedding_config:
  $doc: An embedding runtime config.
  dimensions: {type: int | null, doc: The size of vector to ask for.}
  input_type: {type: string | null, doc: "What the texts are for, such as query or document."}
  extras: {type: map<any> | null, doc: Undeclared fields for the request's body.}

embed_call:
  $doc: An `embed()` call from a node.
  $extends: [embed_arguments, delayed_call]
  stores_response_in: {type: string, doc: The state field that gets the EmbeddingResponse.}

embed_wrapper_call:
  $doc: An `embed()` call from a middleware.
  $extends: [embed_arguments, wrapper_call]

rerank_arguments:
  $doc: The arguments of `rerank()`.
  query: {type: string, doc: What the documents are scored against.}
  query_from_rendered_prompt: {type: bool, doc: "Takes the text of the prompt that the node rendered, in place of `query`."}
  documents: {type: list<string>, required: true, doc: The candidates.}
  top_k: {type: int | null, doc: The most results wanted.}
  model: {type: string, doc: Binds this model in place of the provider's.}
  config: {type: rerank_config | null, doc: The runtime config.}

rerank_config:
  $doc: A rerank runtime config.
  return_documents: {type: bool | null, doc: Asks the provider to echo each document.}
  extras: {type: map<any> | null, doc: Undeclared fields for the request's body.}

rerank_call:
  $doc: A `rerank()` call from a node.
  $extends: [rerank_arguments, delayed_call]
  stores_response_in: {type: string, doc: The state field that gets the RerankResponse.}

rerank_wrapper_call:
  $doc: A `rerank()` call from a middleware.
  $extends: [rerank_arguments, wrapper_call]
