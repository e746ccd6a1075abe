"""A meter provider that reports each recording. The SDK's own would aggregate them."""

from typing import Any

from opentelemetry import metrics

from .case import Case
from .records import plain


class _Instrument:
    def __init__(self, case: Case, **identity: object) -> None:
        self._case = case
        self._identity = identity

    def record(self, amount: float, attributes: Any = None, context: Any = None) -> None:
        recording = {"value": amount, "dimensions": plain(attributes or {})}
        self._case.record("metrics", self._identity | recording)

    add = record


class _Meter(metrics.NoOpMeter):
    def __init__(self, name: str, case: Case) -> None:
        super().__init__(name)
        self._case = case

    def create_counter(self, name: str, unit: str = "", *_: Any, **__: Any) -> Any:
        return _Instrument(self._case, instrument=name, kind="counter", unit=unit)

    def create_histogram(self, name: str, unit: str = "", *_: Any, **options: Any) -> Any:
        buckets = list(options.get("explicit_bucket_boundaries_advisory") or [])
        return _Instrument(
            self._case, instrument=name, kind="histogram", unit=unit, buckets=buckets
        )


class RecordingMeterProvider(metrics.MeterProvider):
    def __init__(self, case: Case) -> None:
        self._case = case

    def get_meter(self, name: str, *_: Any, **__: Any) -> metrics.Meter:
        return _Meter(name, self._case)
