"""One made-up portal with every kind of page, and text that tries to be markup."""

from tests.support.portal import Portal

MARKUP = '<img src=x onerror=alert(1)> ]]> &amp; "q" *b* [a](javascript:x) </script>'
HOSTILE_URL = "https://hostile.example/a_(b)?x=1&copy;=2"
SITE_URL = "https://example.org/guides/portal/"
INTRO = "**Start** here. <script>alert(2)</script>\n\n![map](https://elsewhere.example/map.png)"


def result(name, title, text):
    return {"url": f"https://{name}.example/", "title": title, "text": text}


RESULTS = [
    result(
        "train", "新幹線の乗り放題パス", "このパスを使うと、新幹線の自由席に三日間乗車できます。"
    ),
    result("airport", "新千歳空港の案内", "空港へ向かう快速列車も、このパスで乗車できる路線です。"),
    result("bus", "路線バスの一日券", "市内の路線に乗車するなら、半角のﾊﾟｽと書かれた券が便利です。"),
    result(
        "shell", "ＰＡＴＨの通し方", "シェルは検索パスに並んだディレクトリからコマンドを探します。"
    ),
    result(
        "filter", "フィルタを呼ぶ", "コマンドのパスを省くと、シェルは実行ファイルを順に探します。"
    ),
    result("untitled", "", "相対パスは、シェルの作業ディレクトリを起点にして場所を表します。"),
    result("poem", "ある日の日記", "今日の集まりは気が進まないので、パスさせてもらうことにした。"),
    {
        "url": HOSTILE_URL,
        "title": f"罠\x00\x0b\ufffe {MARKUP}",
        "text": f"このパスの説明には\x1b\x08 {MARKUP} という文字列が含まれています。",
    },
]
ENGLISH = result(
    "fish", "Fishing at dawn", "By the embassy, two Basses and one BASS took the lure."
)

THEME = {
    "keywords": ["パス"],
    "intro": INTRO,
    "keeper": "参考係",
    "further_reading": [{"url": "https://library.example/", "title": "図書館の手引き"}],
    "senses": [
        {"sense": "乗車券", "examples": [row["url"] for row in RESULTS[:3]]},
        {"sense": "<b>ファイル", "examples": [row["url"] for row in RESULTS[3:6]] + [HOSTILE_URL]},
    ],
    "links": [
        {"url": "https://bus.example/", "pin": True, "note": f"必読 {MARKUP}"},
        {"url": "https://poem.example/", "sense": "other"},
    ],
}


def community():
    rows = ["user,url,title,tags,time"]
    for number, user in enumerate(["aoi", "b", "c", "d"]):
        saved = ["jazz", "piano"] if user == "aoi" else ["jazz", "piano", "secretgarden"]
        rows += [
            f"{user},https://{name}.example/,{name} notes,<i>music,{1700000000 + number}"
            for name in saved
        ]
    return "\n".join([*rows, "ren,https://alone.example/,Alone,,1700000000\n"])


def build_showcase(folder, **site):
    portal = Portal(folder)
    english = portal.write_jsonl("english.jsonl", [ENGLISH])
    portal.build(
        "--offline",
        day="2027-01-04",
        site={"title": "案内 & <案内>", **site},
        sources=[{"results": portal.write_jsonl("hits.jsonl", RESULTS)}],
        themes=[THEME, {"keywords": ["bass"], "language": "en", "sources": [{"results": english}]}],
        community=[portal.write("community.csv", community())],
        users=["aoi", "ren"],
    )
    return portal


def sense_path(portal, label):
    return next(s["path"] for s in portal.theme("パス")["senses"] if s["label"] == label)
