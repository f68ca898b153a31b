"""The index that assets/search.js loads at the first keystroke.

It holds whole texts, to be searched by substring: a browser cannot split Japanese into the same
words as an indexer. Its parts are scripts, as a page opened from disk may not fetch JSON.
"""

from collections.abc import Iterator

from msgspec.json import encode

from generator.render.views import LinkView, SenseView, SiteView, ThemeView

LINKS_PER_PART = 2000


def search_index(site: SiteView) -> Iterator[tuple[str, bytes]]:
    parts = _parts(site.themes)
    for number, themes in enumerate(parts):
        content = encode([_theme(theme) for theme in themes])
        yield f"search/{number}.js", b"annaiIndex(%d,%d,%b)\n" % (number, len(parts), content)


def _parts(themes: list[ThemeView]) -> list[list[ThemeView]]:
    parts: list[list[ThemeView]] = [[]]
    size = 0
    for theme in themes:
        if size >= LINKS_PER_PART:
            parts.append([])
            size = 0
        parts[-1].append(theme)
        size += theme.size
    return parts


def _theme(theme: ThemeView) -> tuple[object, ...]:
    return theme.href, theme.title, theme.keywords, [_sense(sense) for sense in theme.sections]


def _sense(sense: SenseView) -> tuple[object, ...]:
    return sense.href, sense.label, sense.words, [_link(link) for link in sense.links]


def _link(link: LinkView) -> tuple[str, ...]:
    text = " ".join(filter(None, [link.note, link.excerpt]))
    return link.archive or link.url, link.title, link.site, text
