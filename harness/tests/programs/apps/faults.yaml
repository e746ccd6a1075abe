# What goes wrong at the provider when an app is run with `faults`.
- {when_request_contains: Be refused, error: 400, repeat: true}
- {when_request_contains: Be throttled, error: 429}
- {when_request_contains: Break off, error: {status: 500, mid_stream: true}, repeat: true}
- {when_request_contains: Use the cache, usage: {input: 900, cached: 600, output: 20}, repeat: true}
- repeat: true
