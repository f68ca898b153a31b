"""An editor's Markdown as HTML: no raw HTML, and nothing loaded from another host."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

_ELSEWHERE = re.compile(r"//|[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def to_html(source: str) -> str:
    tokens = _PARSER.parse(source)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
        if token.children:
            token.children = [new for child in token.children for new in _kept_local(child)]
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html


def _kept_local(token: Token) -> list[Token]:
    """An image on another host becomes a link to it."""
    source = str(token.attrs.get("src", ""))
    if token.type != "image" or not _ELSEWHERE.match(source):
        return [token]
    return [
        Token("link_open", "a", 1, attrs={"href": source}),
        Token("text", "", 0, content=token.content or source),
        Token("link_close", "a", -1),
    ]
