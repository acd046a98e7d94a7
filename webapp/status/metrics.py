"""Prometheus metrics. Each is read afresh, so every web process gives the same figures."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Min
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from webapp.jobs.presence import live_workers
from webapp.status import health
from webapp.status.queues import queue_loads
from webapp.storage import disk
from webapp.webhooks.models import Delivery


def _gauge(name: str, meaning: str, labels: list[str], rows: list[tuple[Any, ...]]) -> Metric:
    """Each row is its labels' values and then the figure."""
    gauge = GaugeMetricFamily(f"splitsight_{name}", meaning, labels=labels)
    for *values, figure in rows:
        gauge.add_metric(values, figure)
    return gauge


class SiteCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        states = health.states()
        parts = [(part, health.is_well(state)) for part, state in states.items()]
        yield _gauge("healthy", "1 if this part is well.", ["part"], parts)
        # A mount that hangs would hang this too.
        if states["storage"] != health.FAILING:
            yield _gauge("disk_free_bytes", "On the web server.", [], [(disk.free_bytes(),)])
        if states["database"] == health.OK:
            yield from _of_queues()
            yield from _of_workers_and_webhooks()


def _of_queues() -> Iterator[Metric]:
    loads = queue_loads()
    statuses = ("waiting", "running", "failed")
    jobs = [(load.name, status, getattr(load, status)) for load in loads for status in statuses]
    yield _gauge("jobs", "Jobs of all teams.", ["queue", "status"], jobs)
    waits = [(load.name, load.wait_seconds) for load in loads]
    yield _gauge("queue_wait_seconds", "How long the oldest job has been due.", ["queue"], waits)
    workers = [(load.name, load.workers) for load in loads]
    yield _gauge("workers", "Workers that are reporting.", ["queue"], workers)


def _of_workers_and_webhooks() -> Iterator[Metric]:
    free = list(live_workers().order_by().values_list("host").annotate(Min("free_bytes")))
    yield _gauge("worker_disk_free_bytes", "On each machine with a worker.", ["host"], free)
    counts = dict(Delivery.objects.values_list("status").annotate(Count("pk")))
    deliveries = [(status, counts.get(status, 0)) for status in Delivery.Status.values]
    yield _gauge("webhook_deliveries", "Messages of the last 30 days.", ["status"], deliveries)
