"""A feed's or a sitemap's bytes as text."""

import codecs

from bs4.dammit import EncodingDetector

MAX_DAMAGED_SHARE = 0.02


def decode_xml(body: bytes) -> str:
    """XML states its encoding, so nothing is guessed. Raises ValueError if it states another.

    A little damage is allowed, as blogs cut their summaries in the middle of a character.
    """
    body, marked = EncodingDetector.strip_byte_order_mark(body)
    label = marked or EncodingDetector.find_declared_encoding(body) or "utf-8"
    try:
        is_shift_jis = label == "windows-31j" or codecs.lookup(label).name == "shift_jis"
        text = body.decode("cp932" if is_shift_jis else label, errors="replace")
    except LookupError:
        raise ValueError("its encoding is unknown; save it as UTF-8") from None
    if text.count("\ufffd") > MAX_DAMAGED_SHARE * len(text):
        raise ValueError(f"it is not in {label}, the encoding that it claims")
    return text
