// Command collector is the smallest OpenTelemetry collector that the tests can use: the OTLP receiver,
// and an exporter that prints each log record as a line of JSON. It is a module of its own, so that
// elfhost depends on none of it.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/exporter"
	"go.opentelemetry.io/collector/otelcol"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/service/telemetry"
)

type printer struct {
	component.StartFunc
	component.ShutdownFunc
}

func (printer) Capabilities() consumer.Capabilities { return consumer.Capabilities{} }

func (printer) ConsumeLogs(_ context.Context, logs plog.Logs) error {
	for _, resource := range logs.ResourceLogs().All() {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				if err := json.NewEncoder(os.Stdout).Encode(map[string]any{
					"Resource": resource.Resource().Attributes().AsRaw(), "Attributes": record.Attributes().AsRaw(), "Body": record.Body().Str(),
					"Time": record.Timestamp().AsTime(), "Severity": record.SeverityNumber().String(), "Event": record.EventName(),
				}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func factories() (otelcol.Factories, error) {
	noSettings := func() component.Config { return &struct{}{} }
	otlp := otlpreceiver.NewFactory()
	stdout := exporter.NewFactory(component.MustNewType("stdout"), noSettings, exporter.WithLogs(
		func(context.Context, exporter.Settings, component.Config) (exporter.Logs, error) {
			return printer{}, nil
		},
		component.StabilityLevelStable))
	return otelcol.Factories{
		Receivers: map[component.Type]receiver.Factory{otlp.Type(): otlp},
		Exporters: map[component.Type]exporter.Factory{stdout.Type(): stdout},
		Telemetry: telemetry.NewFactory(noSettings),
	}, nil
}

func main() {
	settings := otelcol.CollectorSettings{BuildInfo: component.NewDefaultBuildInfo(), Factories: factories}
	settings.ConfigProviderSettings.ResolverSettings.ProviderFactories = []confmap.ProviderFactory{fileprovider.NewFactory()}
	settings.ConfigProviderSettings.ResolverSettings.DefaultScheme = "file"
	if err := otelcol.NewCommand(settings).Execute(); err != nil {
		log.Fatal(err)
	}
}
