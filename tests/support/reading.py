"""Reading many small pages with one `annai inspect --batch`."""

import json

from tests.support.portal import Portal

URL = "https://www.riverside.example/notes/page.html"
FIRST = "川辺の将棋教室は、毎週土曜日の午後に公民館で開いています。"
SECOND = "初めての方には、駒の動かし方から順番に説明します。"
PROSE = f"<p>{FIRST}</p><p>{SECOND}</p>"


def page(body=PROSE, title="教室の案内", head=""):
    return f'<meta charset="utf-8"><title>{title}</title>{head}<body>{body}'


def inspect(folder, pages, method="default"):
    """What is read in each page, by its name. A page is its markup, or (its URL, its markup)."""
    portal, rows = Portal(folder), []
    for number, entry in enumerate(pages.values()):
        url, content = entry if isinstance(entry, tuple) else (URL, entry)
        rows.append({"url": f"{url}?{number}", "file": portal.write(f"{number}.html", content)})
    listing = portal.write_jsonl("pages.jsonl", rows)
    lines = portal.run("inspect", "--batch", listing, "--method", method).stdout.splitlines()
    return dict(zip(pages, map(json.loads, lines), strict=True))
