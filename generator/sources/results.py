"""Search results as given, in a JSON Lines file."""

import json
from collections.abc import AsyncIterator

from generator.context import Context
from generator.model.hit import MAX_HITS_PER_THEME, Hit
from generator.model.split import Query
from generator.settings.sources import ResultsSettings


class ResultsSource:
    searches = True

    def __init__(self, settings: ResultsSettings, context: Context) -> None:
        self.name = f"results ({settings.results.name})"
        self._file = settings.results

    async def hits(self, query: Query) -> AsyncIterator[Hit]:
        lines = filter(None, self._file.read_bytes().splitlines())
        for row in list(map(json.loads, lines))[:MAX_HITS_PER_THEME]:
            yield Hit(row["url"], row.get("title") or "", row.get("text"))
