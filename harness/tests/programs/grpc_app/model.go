package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

type object = map[string]any

// A reply, or the sum of a stream's chunks.
type completion struct {
	ID      string
	Model   string
	Choices []struct{ Message object }
	Usage   struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
	Error object
}

func chat(parent context.Context, tracer trace.Tracer, request object, messages ...object) completion {
	_, span := tracer.Start(parent, "chat gpt-4o", trace.WithSpanKind(trace.SpanKindClient))
	defer span.End()
	span.SetAttributes(attribute.String("gen_ai.operation.name", "chat"),
		attribute.String("gen_ai.request.model", "gpt-4o"))
	request["model"], request["messages"] = "gpt-4o", messages
	body, _ := json.Marshal(request)
	var reply completion
	response, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json",
		bytes.NewReader(body))
	if err == nil {
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			_ = json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &reply)
		}
	}
	if err != nil || reply.Error != nil {
		span.SetStatus(codes.Error, "the call failed")
		return reply
	}
	span.SetAttributes(attribute.String("gen_ai.response.id", reply.ID),
		attribute.String("gen_ai.response.model", reply.Model),
		attribute.Int("gen_ai.usage.input_tokens", reply.Usage.Input),
		attribute.Int("gen_ai.usage.output_tokens", reply.Usage.Output))
	return reply
}

// Makes a tool loop and then parallel calls, plain and streamed, traced by hand.
func callModel(parent context.Context, tracer trace.Tracer) {
	user := func(text string) object { return object{"role": "user", "content": text} }
	tools := []object{{"type": "function", "function": object{"name": "weather"}}}
	question := user("Will it rain?")
	asked := chat(parent, tracer, object{"tools": tools}, question).Choices[0].Message
	id := asked["tool_calls"].([]any)[0].(object)["id"]
	chat(parent, tracer, object{"tools": tools}, question, asked,
		object{"role": "tool", "tool_call_id": id, "content": "Rain."})
	var calls sync.WaitGroup
	for _, text := range []string{"Name a bird.", "Be refused."} {
		calls.Go(func() { chat(parent, tracer, object{}, user(text)) })
	}
	for _, text := range []string{"Tell a story.", "Break off."} {
		streamed := object{"stream": true, "stream_options": object{"include_usage": true}}
		calls.Go(func() { chat(parent, tracer, streamed, user(text)) })
	}
	calls.Wait()
	// Every vendor refuses this temperature.
	fmt.Println("refused:", chat(parent, tracer, object{"temperature": 3}, user("Say anything.")).Error)
}
