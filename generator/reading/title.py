"""A page's title."""

import re

from generator.language.text import one_line
from generator.reading.layout import Line
from generator.reading.limits import MAX_TITLE
from generator.reading.markup import Markup
from generator.reading.prose import letters
from generator.urls import host_of

_SEPARATOR = re.compile(r" ?[|｜│] ?| [-–—―－·•»«>/:]{1,2} |: |：| ?[—―] ?")
_EDGES = " |｜-–—·•»:"
_HEADLINES = ("h1", "h2", "h3")
_MAX_HEADLINES = 6


def clipped(title: str) -> str:
    title = one_line(title[: 20 * MAX_TITLE])
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1] + "…"


def stated_title(markup: Markup) -> str:
    """The <title> as it stands; without one, the Open Graph title or the first heading."""
    element = next(
        (n for n in markup.tree.tags("title") if n.parent and n.parent.tag in ("head", "body")),
        None,
    )
    title = clipped(element.text() if element else "") or clipped(markup.meta.get("og:title", ""))
    if title:
        return title
    heading = markup.body.css_first("h1, h2")
    return clipped(heading.text()) if heading else ""


def without_site_name(title: str, markup: Markup, lines: list[Line]) -> str:
    """The part of a title that names the page. `lines` are searched for its headline."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts:
        return title.strip(_EDGES) or title
    # Each way to cut the title in two, as (the page's name, the site's name); longest name first.
    site_last = [(title[: cut.start()], title[cut.end() :]) for cut in reversed(cuts)]
    site_first = [(title[cut.end() :], title[: cut.start()]) for cut in cuts]
    splits = [(name.strip(), site) for name, site in site_last + site_first if letters(name)]
    site_names = _site_names(markup)
    headlines = [letters(line.text) for line in lines if line.tag in _HEADLINES][:_MAX_HEADLINES]
    headlines = [*reversed(headlines), letters(markup.meta.get("og:title", "")[:MAX_TITLE])]
    for headline in headlines:
        for name, _ in splits:
            if letters(name) == headline and headline not in site_names:
                return name
    for name, site in splits:
        if letters(site) in site_names:
            return name
    bar = next((cut for cut in reversed(cuts) if cut[0].strip() in "|｜"), None)
    return title[: bar.start()].strip() if bar and bar.start() else title


def _site_names(markup: Markup) -> set[str]:
    host = host_of(markup.url).removeprefix("www.")
    declared = (
        markup.meta.get(key, "")[:MAX_TITLE] for key in ("og:site_name", "application-name")
    )
    return set(map(letters, [host, *host.split(".")[:-1], *declared])) - {""}
