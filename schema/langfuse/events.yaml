# The events that the Langfuse server (4.16) takes at /api/public/ingestion. It rejects an event that
# does not fit, and ignores any field that is not listed.
#
# A field may be null or missing unless its event `needs` it. Its form is a list of the allowed words,
# a mapping of its own fields, or one of these:
#   any, text, integer, number, boolean, mapping, texts (a list of them)
#   id          text of 1 to 800 characters, without a carriage return
#   name        text of up to 1,000 characters
#   time        RFC 3339, with a T and a zone
#   score       a number or text
#   parameters  a mapping to single values, or to lists or mappings of texts

envelope: {id: id, timestamp: time, body: mapping}

bodies:
  trace:
    {id: id, timestamp: time, name: name, externalId: text, userId: text, sessionId: text,
     release: text, version: text, environment: any, public: boolean, tags: texts, input: any,
     output: any, metadata: any}
  event:
    {id: id, traceId: id, parentObservationId: text, name: text, startTime: time, version: text,
     level: [DEBUG, DEFAULT, WARNING, ERROR], statusMessage: text, environment: any, input: any,
     output: any, metadata: any}
  span: {endTime: time}
  generation:
    completionStartTime: time
    model: text
    modelParameters: parameters
    promptName: text
    promptVersion: integer
    usageDetails: mapping
    costDetails: mapping
    usage:
      {input: integer, output: integer, total: integer, promptTokens: integer,
       completionTokens: integer, totalTokens: integer, inputCost: number, outputCost: number,
       totalCost: number, unit: [CHARACTERS, TOKENS, SECONDS, MILLISECONDS, IMAGES, REQUESTS]}
  typed: {type: [GENERATION, SPAN, EVENT]}
  score:
    {id: id, name: text, value: score, traceId: text, sessionId: text, datasetRunId: text,
     observationId: text, comment: text, configId: text, source: [API, EVAL, ANNOTATION],
     dataType: [NUMERIC, CATEGORICAL, BOOLEAN, CORRECTION, TEXT]}

# A body has the fields of all its `parts`. It has all of `together`, or none.
types:
  trace-create: {parts: [trace], needs: [id]}
  event-create: {parts: [event], needs: [id]}
  span-create: &span {parts: [event, span], needs: [id]}
  span-update: *span
  generation-create: &generation
    {parts: [event, span, generation], needs: [id], together: [promptName, promptVersion]}
  generation-update: *generation
  agent-create: *generation
  chain-create: *generation
  embedding-create: *generation
  evaluator-create: *generation
  guardrail-create: *generation
  retriever-create: *generation
  tool-create: *generation
  observation-create: &observation {parts: [typed, event, span, generation], needs: [id, type]}
  observation-update: *observation
  score-create: {parts: [score], needs: [name, value]}
  sdk-log: {parts: []}

# What an observation's first event sets, no later one changes.
fixed: [type, traceId, startTime]
