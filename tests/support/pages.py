"""Small invented pages about two kinds of baseball."""

import random

TOPICS = {
    "高校野球": "甲子園 球児 監督 地方大会 部員 春夏 校歌 応援団 母校 選抜 寮生活 主将".split(),
    "プロ野球": "球団 年俸 契約 ドラフト 開幕 移籍 球場 助っ人 首位 観客 打率 新人王".split(),
    "草野球": "河川敷 週末 同僚 町内会 早朝 仲間 弁当 親睦 会費 道具 筋肉痛 休日".split(),
}
PATTERNS = (
    "{name}の{a}と{b}について、今年の様子を詳しく紹介します。",
    "{a}を知ると、{name}の{b}がもっと面白くなります。",
    "昨年は{a}が話題になり、{b}にも多くの注目が集まりました。",
    "{name}では、{a}が{b}を大きく左右すると言われています。",
    "長年{a}を見てきた人ほど、{b}の大切さを語ります。",
    "最後に、{a}と{b}の関係を数字から確かめてみましょう。",
)


def article(name, number):
    """A title and a text, different for each number."""
    chance = random.Random(f"{name}{number}")
    lines = []
    for pattern in chance.sample(PATTERNS, len(PATTERNS)):
        a, b = chance.sample(TOPICS[name], 2)
        lines.append(pattern.format(name=name, a=a, b=b))
    return f"{chance.choice(TOPICS[name])}の話 その{number}", "\n".join(lines)


def html(name="高校野球", number=0, head="", extra=""):
    title, text = article(name, number)
    body = "".join(f"<p>{line}</p>" for line in text.split("\n"))
    return f'<meta charset="utf-8"><title>{title}</title>{head}<article>{body}{extra}</article>'


def result(name, number):
    """A search result that comes with its text, so that nothing is fetched."""
    title, text = article(name, number)
    url = f"https://site{number}.topic{list(TOPICS).index(name)}.example/page"
    return {"url": url, "title": title, "text": text}


def results(**counts):
    return [result(name, number) for name, count in counts.items() for number in range(count)]


def articles(count):
    """Routes for a server."""
    return {f"/{number}": html(number=number) for number in range(count)}


def offer(portal, hits, **settings):
    """Make these URLs or results the source of the one theme, `t`."""
    rows = [{"url": hit} if isinstance(hit, str) else hit for hit in hits]
    theme = {"id": "t", "keywords": ["野球"]} | settings.pop("theme", {})
    source = {"results": portal.write_jsonl("hits.jsonl", rows)}
    portal.configure(sources=[source], themes=[theme], **settings)
