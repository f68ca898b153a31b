"""Asking one source for its hits."""

from collections.abc import AsyncIterator

from msgspec.structs import replace

from generator.context import Context
from generator.errors import SourceError
from generator.model.hit import Hit
from generator.model.split import Query
from generator.sources.protocol import Source
from generator.urls import is_web_url, without_secrets


class Offer:
    """A source's usable hits, as they arrive. A failure ends them and degrades the build."""

    def __init__(self, source: Source, query: Query, context: Context) -> None:
        self._source = source
        self._query = query
        self._report = context.report
        self.failed = False

    async def __aiter__(self) -> AsyncIterator[Hit]:
        try:
            async for hit in self._source.hits(self._query):
                if is_web_url(url := hit.url.strip()):
                    yield replace(hit, url=without_secrets(url))
        except SourceError as error:
            self.failed = True
            self._report.degrade(f"{self._source.name} failed: {error}")
