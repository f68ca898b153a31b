"""Telling from a URL alone that it is not worth asking for."""

import re

_OTHER_FILE = re.compile(
    r"[^/]*//[^/?#]*/[^?#]*\.(?:pdf|jpe?g|png|gif|webp|svg|ico|css|js|json|xml|rdf|rss|txt|csv"
    r"|zip|gz|xz|bz2|lzh|7z|exe|dmg|iso|mp[34]|mov|wav|ogg|webm|docx?|xlsx?|pptx?|epub)(?:[?#]|$)",
    re.IGNORECASE,
)


def looks_like_page(url: str) -> bool:
    return not _OTHER_FILE.match(url)
