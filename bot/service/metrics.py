"""Prometheus figures. No label holds a sender, an entry or a text."""

import os
import time
from collections.abc import Iterable, Sequence

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from bot.store.alerts import Alert
from bot.store.channel_health import channel_health
from bot.store.database import Database
from bot.store.inbox import alarms
from bot.store.outbox import outbox_backlog
from bot.store.spool import spool_backlog

SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"  # read when prometheus_client is imported

TURNS = Counter("botsa_turns", "Stored turns", ["channel", "decision"])
REDELIVERIES = Counter("botsa_redeliveries", "Messages that were already stored", ["channel"])
REFUSALS = Counter("botsa_refusals", "Webhook requests not acknowledged", ["channel", "status"])
SENDS = Counter("botsa_sends", "Attempts to send from the outbox", ["channel", "result"])
REPORTS = Counter("botsa_delivery_reports", "Reports from providers", ["channel", "state"])
SEGMENTS = Counter("botsa_sms_segments", "SMS segments in automatic replies", ["channel"])
TURN_SECONDS = Histogram(
    "botsa_turn_seconds",
    "From a message's arrival to its commit",
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5),
)


def start_at_zero(channels: Iterable[str]) -> None:
    """Prometheus does not count the step with which a series first appears."""
    for channel in channels:
        TURNS.labels(channel, "answer")
        for status in (400, 401, 403, 422, 503):
            REFUSALS.labels(channel, status)


class _Gauges(Collector):
    def __init__(self, gauges: list[GaugeMetricFamily]) -> None:
        self._gauges = gauges

    def collect(self) -> Iterable[GaugeMetricFamily]:
        return self._gauges


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"botsa_{name}", meaning, value)


def health_gauges(
    *,
    database_up: bool,
    redis_up: bool | None,
    build_failed: bool,
    classifier_up: bool,
    counts_hidden: bool,
) -> list[GaugeMetricFamily]:
    """No more than /readyz shows to anyone."""
    return [
        _gauge("database_up", "The database answers", database_up),
        _gauge("build_failed", "The newest FAQ change is not served", build_failed),
        _gauge("classifier_up", "The classifier of emergencies is in use", classifier_up),
        _gauge("counts_hidden", "Set BOTSA_METRICS_TOKEN to get the counts", counts_hidden),
        *([] if redis_up is None else [_gauge("redis_up", "Redis answers", redis_up)]),
    ]


def stored_gauges(
    database: Database, channels: Iterable[str], problems: Sequence[Alert]
) -> list[GaugeMetricFamily]:
    """The installation's present state, which is the same on every machine."""
    now, meaning = time.time(), "Share of the latest replies that did not arrive"
    lost = GaugeMetricFamily("botsa_replies_lost_ratio", meaning, labels=["channel"])
    failing = GaugeMetricFamily("botsa_channel_failing", "Too many are lost", labels=["channel"])
    with database.read() as connection:
        backlog, (urgent, _) = outbox_backlog(connection).values(), alarms(connection)
        spooled, spooled_since = spool_backlog(connection)
        for channel in channels:
            health = channel_health(connection, channel, now)
            lost.add_metric([channel], health.lost / max(health.replies, 1))
            failing.add_metric([channel], health.is_failing)
    oldest = now - min((since for _, since in backlog), default=now)
    kinds = [problem.kind for problem in problems]
    return [
        _gauge("urgent_waiting", "Emergencies that nobody has taken and read", urgent),
        _gauge("outbox_waiting", "Replies in the outbox", sum(count for count, _ in backlog)),
        _gauge("outbox_oldest_seconds", "Age of the oldest reply in the outbox", oldest),
        _gauge("spool_waiting", "Messages and reports that wait in the spool", spooled),
        _gauge(
            "spool_oldest_seconds", "Age of the oldest in the spool", now - (spooled_since or now)
        ),
        _gauge("alert_targets_failing", "Targets that alerts do not reach", kinds.count("target")),
        lost,
        failing,
    ]


def exposition(gauges: list[GaugeMetricFamily], *, with_counters: bool) -> bytes:
    """The counters are those of all this machine's workers."""
    registry = CollectorRegistry()
    registry.register(_Gauges(gauges))
    if not with_counters:
        return generate_latest(registry)
    if SHARED_FOLDER_VARIABLE not in os.environ:
        return generate_latest(REGISTRY) + generate_latest(registry)
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
