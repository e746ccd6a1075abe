# The calls that `conform explore` makes. The first of each kind is the plainest, and needs nothing more.
#
#   name      A word for it in the shape of a case.
#   needs     Features that the adapter must declare, besides the one for its kind.
#   call      The directive's arguments. The model, or the tool's name, is added to them.
#   prompt    A prompt that is rendered just before.
#   reply     The body of the mock's reply, or what the tool returns.
#   refusal   The same for a call that fails.
#   asked     The facts that hold either way, by their names in fields.yaml.
#   answered  Those of a call that succeeds.
#   refused   Those of a call that fails.

tool:
  - &tool
    name: plain
    call: {}
    reply: true
    refusal: {error_type: Fouled, message: Weed.}
    asked: {arguments: <open>}
    answered: {result: true, event_result: true}
    refused: {error_type: Fouled, error_message: Weed., category: <open>, event_result: <open>}
  - <<: *tool
    name: requested
    call: {tool_call_id: call-1, arguments: &arguments {berth: 4, names: [ebb, marée]}}
    reply: &depth {depth: 9.5}
    asked: {request_id: call-1, arguments: *arguments}
    answered: {result: *depth, event_result: *depth}
  - <<: *tool
    name: falsy
    call: {arguments: {}}
    reply: 0
    asked: {arguments: {}}
    answered: {result: 0, event_result: 0}

llm:
  - &llm
    name: plain
    call: {messages: &hello [{role: user, content: Hello.}]}
    reply: {choices: &hi [{message: {role: assistant, content: Hi.}, finish_reason: stop}]}
    refusal: {status: 503}
    asked: &llm_asked {system: openai, messages: *hello, parameters: {}, event_extras: {}}
    answered: &said_hi
      content: Hi.
      observed_content: Hi.
      finish_reason: stop
      finish_reasons: [stop]
      usage: {prompt_tokens: null, completion_tokens: null, total_tokens: null}
    refused: &unavailable {category: provider_unavailable}
  - name: configured
    call:
      messages: &briefed [{role: system, content: Be brief.}, {role: user, content: "Marée haute?"}]
      config:
        <<: &parameters {temperature: 0.0, max_tokens: 20, top_p: 0.5, seed: 0, frequency_penalty: 0.25, presence_penalty: 0.75, stop_sequences: [z, a]}
        extras: &min_p {min_p: 0.05}
    reply:
      id: reply-1
      model: almanac-2
      choices: [{message: {role: assistant, content: Hi.}, finish_reason: length}]
      usage: {prompt_tokens: 30, completion_tokens: 20, total_tokens: 50, prompt_tokens_details: {cached_tokens: 16}}
    refusal: {status: 429}
    asked: {<<: *parameters, system: openai, messages: *briefed, parameters: *parameters, extras: *min_p, event_extras: *min_p}
    answered:
      <<: *said_hi
      finish_reason: length
      finish_reasons: [length]
      level: <open>
      response_id: reply-1
      response_model: almanac-2
      input_tokens: 30
      output_tokens: 20
      total_tokens: 50
      observed_total: 50
      cached_tokens: 16
      usage: {prompt_tokens: 30, completion_tokens: 20, total_tokens: 50, cached_tokens: 16}
    refused: &limited {category: provider_rate_limit}
  - name: asks_for_tools
    call: {messages: *hello, config: {seed: 7}, tools: [{name: gauge, parameters: {type: object}}, {name: vane, parameters: {type: object}}]}
    reply:
      choices:
        - finish_reason: tool_calls
          message:
            role: assistant
            content: ""
            tool_calls:
              - {id: call-2, type: function, function: {name: vane, arguments: "{}"}}
              - {id: call-1, type: function, function: {name: gauge, arguments: '{"berth": 4}'}}
      usage: {prompt_tokens: 0, completion_tokens: 0, total_tokens: 0, prompt_tokens_details: {cached_tokens: 0}}
    refusal: {status: 401}
    asked: {<<: *llm_asked, seed: 7, parameters: {seed: 7}}
    answered:
      observed_content: <open>
      finish_reason: tool_calls
      finish_reasons: [tool_calls]
      tool_calls: [{id: call-2, name: vane, arguments: {}}, {id: call-1, name: gauge, arguments: {berth: 4}}]
      tool_count: 2
      tool_names: [vane, gauge]
      tool_ids: [call-2, call-1]
      input_tokens: 0
      output_tokens: 0
      total_tokens: 0
      observed_total: 0
      cached_tokens: 0
      usage: {prompt_tokens: 0, completion_tokens: 0, total_tokens: 0, cached_tokens: 0}
    refused: &unknown_caller {category: provider_authentication}
  - <<: *llm
    name: prompted
    needs: [prompts]
    prompt: &tide {name: tide, label: staging, version: "6", template: Hello., template_hash: t6}
    reply: {choices: *hi, usage: {completion_tokens: 2}}
    asked: &prompted
      <<: *llm_asked
      prompt: {name: tide, version: "6", label: staging, template_hash: t6, rendered_hash: <any-string>}
      prompt_name: tide
      prompt_version: "6"
      prompt_label: staging
      template_hash: t6
      rendered_hash: <any-string>
    answered: {<<: *said_hi, output_tokens: 2, usage: {prompt_tokens: null, completion_tokens: 2}}
  - &budgeted
    <<: *llm
    name: at_its_budget
    needs: [prompts, prompts.token_budget]
    prompt: {<<: *tide, name: ebb, token_budget: &both {input_max_tokens: 8, total_max_tokens: 16}}
    reply: {choices: *hi, usage: &full {prompt_tokens: 8, completion_tokens: 8, total_tokens: 16}}
    asked: {<<: [*both, *prompted], budget: *both, prompt_name: ebb, prompt: {name: ebb}}
    answered: &spent {<<: *said_hi, input_tokens: 8, output_tokens: 8, total_tokens: 16, observed_total: 16, usage: *full, over_budget: false, observed_over_budget: false}
    refused: {<<: *unavailable, over_budget: <open>}
  - <<: *budgeted
    name: over_its_input_budget
    prompt: {<<: *tide, name: neap, token_budget: &input {input_max_tokens: 4}}
    asked: {<<: [*input, *prompted], budget: *input, prompt_name: neap, prompt: {name: neap}}
    answered: {<<: [&over {over_budget: true, observed_over_budget: true, level: <open>}, *spent]}
  - <<: *budgeted
    name: over_its_total_budget
    reply: {choices: *hi, usage: &untotalled {prompt_tokens: 4, completion_tokens: 16}}
    answered: {<<: [*over, *said_hi], input_tokens: 4, output_tokens: 16, usage: *untotalled}
  - <<: *budgeted
    name: budget_without_usage
    reply: {choices: *hi}
    answered: {<<: *said_hi, over_budget: <open>}

embedding:
  - name: plain
    call: {input: [ebb]}
    reply: {data: [{index: 0, embedding: [0.5]}]}
    refusal: {status: 503}
    asked: {system: openai, texts: [ebb], input_count: 1, parameters: {}, event_extras: {}}
    answered: {response_model: <open>, event_input_count: 1, dimensions: 1, vectors: [[0.5]]}
    refused: *unavailable
  - name: configured
    call: {input: &texts [ebb, marée], config: {dimensions: 3, input_type: query, extras: &pilot {user: pilot}}}
    reply:
      model: mapper-2
      data: [{index: 1, embedding: &second [0.75, 0.5, 0.25]}, {index: 0, embedding: &first [0.5, 0.25, 0.125]}]
      usage: {prompt_tokens: 6}
    refusal: {status: 429}
    asked: {system: openai, texts: *texts, input_count: 2, input_type: query, parameters: {dimensions: 3, input_type: query}, extras: *pilot, event_extras: *pilot}
    answered: {response_model: mapper-2, observed_model: mapper-2, event_input_count: 2, dimensions: 3, vectors: [*first, *second], input_tokens: 6, usage: {input_tokens: 6}}
    refused: {<<: *limited, dimensions: <open>}
  - name: free
    call: {input: [flood]}
    reply: {model: mapper-2, data: [{index: 0, embedding: [0.5]}], usage: {prompt_tokens: 0}}
    refusal: {status: 401}
    asked: {system: openai, texts: [flood], input_count: 1, parameters: {}, event_extras: {}}
    answered: {response_model: mapper-2, observed_model: mapper-2, event_input_count: 1, dimensions: 1, vectors: [[0.5]], input_tokens: 0, usage: {input_tokens: 0}}
    refused: *unknown_caller

# A result may have a null `document` or none, so its JSON text is not compared whole.
rerank:
  - name: plain
    call: &tide_or_neap {query: tide, documents: [neap]}
    reply: {results: &only [{index: 0, relevance_score: 0.5}]}
    refusal: {status: 503}
    asked: {<<: *tide_or_neap, system: <any-string>, candidates: *tide_or_neap, query_length: 4, document_count: 1, parameters: {}, event_extras: {}}
    answered: {response_model: <open>, results: *only, results_text: '<re:\[\{.*0\.5.*\}\]>', result_count: 1}
    refused: *unavailable
  - name: configured
    call: {<<: &three {query: marée, documents: [neap, spring, slack]}, top_k: 2, config: {extras: *pilot}}
    reply:
      id: rank-1
      model: sorter-2
      results: &best [{index: 1, relevance_score: 0.75}, {index: 0, relevance_score: 0.25}]
      meta: {billed_units: {search_units: 1}}
    refusal: {status: 429}
    asked: {<<: *three, system: <any-string>, candidates: *three, query_length: 6, document_count: 3, top_k: 2, parameters: {}, event_extras: *pilot}
    answered:
      response_id: rank-1
      response_model: <open>
      observed_model: <any-string>
      results: *best
      results_text: '<re:\[\{.*0\.75.*0\.25.*\}\]>'
      result_count: 2
      search_units: 1
      usage: {search_units: 1, input_tokens: null}
    refused: *limited
