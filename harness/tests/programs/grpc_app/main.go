// Exports one trace with OpenTelemetry's gRPC exporter, which takes its settings from the
// environment. The argument, if any, is recorded in an attribute. With `calls`, it calls a model.
package main

import (
	"context"
	"log"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/sdk/trace"
)

func main() {
	if !strings.HasPrefix(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), "http://127.0.0.1:") {
		log.Fatal("run this under conform check")
	}
	background := context.Background()
	exporter, err := otlptracegrpc.New(background)
	if err != nil {
		log.Fatal(err)
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter))
	tracer := provider.Tracer("app")
	inside, run := tracer.Start(background, "run")
	_, step := tracer.Start(inside, "step")
	step.SetAttributes(attribute.StringSlice("arguments", os.Args[1:]))
	step.End()
	if len(os.Args) > 1 && os.Args[1] == "calls" {
		callModel(inside, tracer)
	}
	run.End()
	if err := provider.Shutdown(background); err != nil {
		log.Fatal(err)
	}
}
