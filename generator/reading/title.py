"""A page's title."""

from generator.language.text import one_line
from generator.reading.limits import MAX_TITLE
from generator.reading.markup import Markup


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
