"""The four endpoints that need no token, and so hold no names, pictures or passwords."""

import time
from collections.abc import Iterator
from importlib.metadata import version

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel

from showtell_status.board import ServiceReport
from showtell_status.routes import Service

router = APIRouter(tags=["monitoring"])
VERSION = version("showtell")
LABELS = ["service", "station", "host", "process"]


class Readiness(BaseModel):
    ready: bool
    missing: list[str]


class Report(Readiness):
    version: str
    services: list[ServiceReport]


@router.get("/healthz")
async def is_alive() -> dict[str, bool]:
    """200 while this process lives."""
    return {"alive": True}


@router.get("/readyz", responses={503: {"model": Readiness}})
async def is_ready(service: Service, response: Response) -> Readiness:
    """200 while the system can learn, else 503 with what is missing."""
    missing = service.board.missing(time.monotonic())
    response.status_code = 503 if missing else 200
    return Readiness(ready=not missing, missing=missing)


@router.get("/status")
async def report(service: Service) -> Report:
    """Every service, with its rate, latency, drops and last error."""
    now = time.monotonic()
    missing, services = service.board.missing(now), service.board.services(now)
    return Report(ready=not missing, missing=missing, version=VERSION, services=services)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(service: Service) -> Response:
    """The same figures for Prometheus."""
    registry = CollectorRegistry()
    registry.register(_Metrics(await report(service)))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _Metrics(Collector):
    def __init__(self, report: Report) -> None:
        self._report = report

    def collect(self) -> Iterator[Metric]:
        ready = self._report.ready
        yield GaugeMetricFamily("showtell_ready", "1 while the system can learn", value=ready)
        up = GaugeMetricFamily("showtell_up", "1 while a service is ok", labels=LABELS)
        rate = GaugeMetricFamily("showtell_rate", "Pieces of work per second", labels=LABELS)
        latency = GaugeMetricFamily("showtell_latency_seconds", "Per piece of work", labels=LABELS)
        totals = CounterMetricFamily("showtell_events", "Since start", labels=[*LABELS, "kind"])
        for each in self._report.services:
            labels = [each.service, each.station or "", each.host, each.instance[:8]]
            up.add_metric(labels, each.state == "ok")
            rate.add_metric(labels, 0 if each.state == "gone" else each.rate)
            if each.latency is not None:
                latency.add_metric(labels, each.latency)
            for kind, count in each.counts.items():
                totals.add_metric([*labels, kind], count)
        yield from (up, rate, latency, totals)
