"""Pages with nothing of their own: errors, parked domains, consent walls, bot checks and stubs."""

import re

from generator.language.text import fold
from generator.model.drop import Cause, Drop
from generator.reading.markup import Markup
from generator.reading.prose import weight

# A title counts only if a whole part of it is the notice: "Fixing 404 Not Found" is an article.
_TITLES = {
    "an error page": (
        r"(?:(?:http )?(?:error|エラー)? ?[45]\d\d ?(?:error|エラー)?\W*)?(?:oops\W*|sorry\W*)?"
        r"(?:(?:the |this |that )?(?:page |file |object |site |article )?(?:was |is )?"
        r"(?:not found|(?:can.t|cannot|could not) be found|does(?: not|n.t) exist)|nothing found"
        r"|forbidden|access denied|unauthorized|internal server error|bad (?:gateway|request)"
        r"|service (?:temporarily )?unavailable|gateway time-?out|too many requests|database error"
        r"|(?:site )?(?:under|down for) maintenance|account (?:has been )?suspended"
        r"|(?:お探しの|指定された|ご指定の)?(?:ページ|記事|ファイル|url)[がは]?"
        r"(?:見つかりません|みつかりません|存在しません|表示できません)(?:でした)?"
        r"|(?:ただいま)?メンテナンス中(?:です)?)"
        r"|(?:error|エラー)? ?(?:40[34]|410|50[023]) ?(?:error|エラー)?"
    ),
    "a parked domain": (
        r"(?:this domain|[\w.-]+\.\w+) (?:is|may be) for sale|domain (?:for sale|parked|expired)"
        r"|parked domain|welcome to nginx|apache2? \w+ default page|default web site page"
    ),
    "a bot check": (
        r"just a moment|attention required|are you a (?:robot|human)|robot check|security check"
        r"|human verification|checking your browser|pardon our interruption|しばらくお待ちください"
    ),
    "a consent wall": r"before you continue(?: to \w+)?|cookie consent|続行する前に",
}
# These speak to the visitor about this very page, which an article about such notices does not.
_NOTICES = {
    "an error page": (
        r"(?:page|url) (?:that )?(?:you(?: are|.re| were) looking for|you requested).{0,30}"
        r"(?:not|n.t|removed|moved|no longer)|requested url.{0,100} was not found"
        r"|(?:お探し|ご指定|指定され|アクセスしようとし)[のた](?:ページ|記事|ファイル|url).{0,40}"
        r"(?:[見み]つかりません|見つけることができません|存在しません|削除され)"
    ),
    "a parked domain": (
        r"this domain(?: name)? (?:is|may be|has) (?:for sale|parked|expired)|buy this domain"
        r"|this (?:web )?page is parked|このドメインは.{0,30}(?:取得されています|売り出|販売|期限)"
    ),
    "a bot check": (
        r"(?:verify|verifying|confirm|prove) (?:that )?you(?: are|.re) (?:a human|human|not a ro?bot)"
        r"|checking (?:your browser|if the site connection)|unusual traffic from your"
        r"|enable javascript and cookies to continue|(?:ロボットではない|人間である)ことを確認"
    ),
    "a consent wall": (
        r"we (?:and our (?:\d+ )?partners )?use cookies|this (?:web)?site uses cookies"
        r"|we value your privacy|(?:当|この|本)(?:ウェブ)?サイトで?は.{0,60}(?:cookie|クッキー) ?を(?:使用|利用)"
    ),
    "it needs JavaScript": (
        r"(?:please|you need to|you must) (?:enable|turn on) javascript|javascript ?を有効にして"
    ),
}
_TITLE_PATTERNS = {kind: re.compile(rf"(?:{titles})\W*") for kind, titles in _TITLES.items()}
_NOTICE_PATTERNS = {kind: re.compile(notices) for kind, notices in _NOTICES.items()}
_TITLE_PARTS = re.compile(r" [-–—·»] |\||: ")
_QUOTED = re.compile(r"「[^「」]*」|“[^“”]*”|\"[^\"]*\"")
_SHORT_PAGE = 1200  # letters' worth: a page with more has something to say
_OPENING = 150  # characters within which a notice starts
_STUB = 500


def why_hollow(markup: Markup, title: str, text: str) -> Drop | None:
    """The reason to drop a page that only stands in for content, if it is one."""
    kind = _kind(markup, title, text)
    return Drop(Cause.NO_CONTENT, kind) if kind else None


def _kind(markup: Markup, title: str, text: str) -> str | None:
    size = weight(text[: _SHORT_PAGE + 1])
    if size > _SHORT_PAGE:
        return None
    if size < _STUB and markup.redirects:
        return "it only redirects"
    if not text:
        return "no text"
    parts = [part.strip() for part in _TITLE_PARTS.split(fold(title))]
    for kind, pattern in _TITLE_PATTERNS.items():
        if any(map(pattern.fullmatch, [*parts, fold(text.partition("\n")[0])])):
            return kind
    opening = _QUOTED.sub("", fold(text[: 2 * _OPENING]))
    for kind, pattern in _NOTICE_PATTERNS.items():
        notice = pattern.search(opening)
        if notice and notice.start() < _OPENING:
            return kind
    return None
