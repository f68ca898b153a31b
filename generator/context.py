"""What the steps of one build share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from generator import clock
from generator.cache import Cache
from generator.crawl.client import Client
from generator.crawl.services import Services
from generator.crawl.web import Web
from generator.memory.ageing import Moment
from generator.report import Report
from generator.settings.loading import Project
from generator.settings.schema import Settings
from generator.workers.pool import Workers


@dataclass(frozen=True)
class Options:
    offline: bool = False
    refresh: bool = False
    accept_shrinkage: bool = False


@dataclass(frozen=True)
class Context:
    project: Project
    options: Options
    now: datetime
    report: Report
    cache: Cache
    web: Web  # for links that others wrote
    services: Services  # for addresses that the user wrote
    workers: Workers

    @cached_property
    def moment(self) -> Moment:
        return Moment(self.now, self.options.offline, self.options.accept_shrinkage)

    @property
    def settings(self) -> Settings:
        return self.project.settings


@contextmanager
def open_context(project: Project, options: Options, report: Report) -> Iterator[Context]:
    now = clock.now()
    with (
        closing(Cache(project.cache_folder, now.date())) as cache,
        closing(Client(project.settings.crawl)) as client,
        closing(Workers()) as workers,
    ):
        web = Web(client, cache, now, options.offline, options.refresh)
        services = Services(client, cache, now, options.offline, options.refresh)
        try:
            yield Context(project, options, now, report, cache, web, services, workers)
        finally:
            report.end_progress()
