"""The pages and sites that the editor leaves out."""

from collections.abc import Iterable

from generator.urls import url_key


class Exclusions:
    """A bare site covers its subdomains, an entry ending in * is a prefix, any other one page."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._exact: dict[str, str] = {}
        self._prefixes: dict[str, str] = {}
        self.matched: set[str] = set()
        for entry in entries:
            url = entry if "://" in entry else f"https://{entry}"
            if url.endswith("*"):
                folder_mark = "/" if url.endswith("/*") else ""
                self._prefixes[url_key(url[:-1]) + folder_mark] = entry
            else:
                self._exact[url_key(url)] = entry

    def match(self, url: str) -> str | None:
        """The entry that excludes the URL."""
        if not self._exact and not self._prefixes:
            return None
        key = url_key(url)
        site = key.partition("/")[0].partition("?")[0]
        labels = site.rsplit(":", 1)[0].split(".")
        names = (key, site, *(".".join(labels[start:]) for start in range(len(labels))))
        entries = [self._exact[name] for name in names if name in self._exact]
        entries += [each for start, each in self._prefixes.items() if f"{key}/".startswith(start)]
        self.matched.update(entries)
        return entries[0] if entries else None
