"""Prometheus metrics. No label holds anything that a user wrote."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10, 30)


class Metrics:
    """Requests for anything but `routes` are counted together, as "other"."""

    def __init__(self) -> None:
        self.routes: set[str] = set()
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.in_hand = Gauge("wom_requests_in_hand", "Queued or running.", registry=registry)
        self.answers = Counter("wom_answers", "Turns, by outcome.", ["status"], registry=registry)
        self._requests = Counter(
            "wom_requests", "Finished requests.", ["route", "code"], registry=registry
        )
        self._seconds = Histogram(
            "wom_request_seconds", "Time to reply.", ["route"], buckets=_SECONDS, registry=registry
        )

    def count_request(self, path: str, status: int, seconds: float) -> None:
        route = path if path in self.routes else "other"
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
