"""Pages that come as plain text: search results and Wikipedia's extracts."""

from generator.language.text import language_of, one_line
from generator.model.page import Page
from generator.reading.limits import MAX_TEXT, MAX_TITLE
from generator.reading.sentences import choose


def read(url: str, title: str, text: str) -> Page:
    """The source vouches for the text, so it is never dropped, however short."""
    title = one_line(title)[:MAX_TITLE]
    lines = list(filter(None, map(one_line, text[:MAX_TEXT].splitlines())))
    text, quotable = "\n".join(lines), b"\1" * len(lines)
    return Page(
        url,
        title,
        language_of(f"{title} {text}"),
        text,
        sentences=choose(title, text, quotable),
        quotable=quotable,
    )
