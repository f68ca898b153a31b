"""The wording of reasons. Callers pass only names that the reader has made public."""

from enum import Enum, auto

from msgspec import Struct

from generator.model.page import Language


class Basis(Enum):
    """How a page was found."""

    SIMILAR_READERS = auto()
    SAME_TAGS = auto()
    COMMUNITY = auto()
    POPULAR = auto()
    FEED = auto()
    THEME = auto()


class Tie(Enum):
    """What ties a page to the reader."""

    TAG = auto()
    TWO_TAGS = auto()
    MENTION = auto()
    CATEGORY = auto()
    WORD = auto()
    LIKENESS = auto()


class Evidence(Struct, frozen=True, gc=False):
    tie: Tie
    names: tuple[str, ...] = ()


_WORDING: dict[Language, dict[Basis | Tie, str]] = {
    "ja": {
        Basis.SIMILAR_READERS: "好みの似た読者が保存しています。",
        Basis.SAME_TAGS: "同じタグを使う読者が保存しています。",
        Basis.COMMUNITY: "ほかの読者が保存しています。",
        Basis.POPULAR: "コミュニティで人気のページです。",
        Basis.FEED: "フィード{}の記事です。",
        Basis.THEME: "このサイトのテーマ{}のページです。",
        Tie.TAG: "あなたも使うタグ「{}」が付いています。",
        Tie.TWO_TAGS: "あなたも使うタグ「{}」「{}」が付いています。",
        Tie.MENTION: "あなたのタグ「{}」に触れています。",
        Tie.CATEGORY: "あなたのタグ「{}」と、Wikipedia のカテゴリ「{}」でつながります。",
        Tie.WORD: "あなたのブックマークにも出てくる「{}」に触れています。",
        Tie.LIKENESS: "あなたのブックマークと内容が似ています。",
    },
    "en": {
        Basis.SIMILAR_READERS: "Saved by readers with similar tastes.",
        Basis.SAME_TAGS: "Saved by readers who use the same tags.",
        Basis.COMMUNITY: "Saved in the community.",
        Basis.POPULAR: "Popular in the community.",
        Basis.FEED: "From your feed{}.",
        Basis.THEME: "From this site’s theme{}.",
        Tie.TAG: "Tagged “{}”, which you also use.",
        Tie.TWO_TAGS: "Tagged “{}” and “{}”, which you also use.",
        Tie.MENTION: "Mentions “{}”, one of your tags.",
        Tie.CATEGORY: "Related to your tag “{}” through the Wikipedia category “{}”.",
        Tie.WORD: "Mentions “{}”, as your bookmarks do.",
        Tie.LIKENESS: "Resembles your bookmarks.",
    },
}
_QUOTED: dict[Language, str] = {"ja": "「{}」", "en": " “{}”"}
_BETWEEN_SENTENCES: dict[Language, str] = {"ja": "", "en": " "}


def reason(language: Language, evidence: Evidence | None, basis: Basis, origin: str = "") -> str:
    """One sentence on what ties the page to the reader, if any may be said; one on its source."""
    wording = _WORDING[language]
    source = wording[basis].format(origin and _QUOTED[language].format(origin))
    if evidence is None:
        return source
    return wording[evidence.tie].format(*evidence.names) + _BETWEEN_SENTENCES[language] + source
