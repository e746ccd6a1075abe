-- Makes wrk post its argument as JSON, and end with a summary as a line of JSON.

function init(arguments)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.body = arguments[1]
end

function done(summary)
  local errors = 0
  for _, count in pairs(summary.errors) do
    errors = errors + count
  end
  local line = '{"requests": %d, "microseconds": %d, "errors": %d}'
  print(line:format(summary.requests, summary.duration, errors))
end
