"""Invented bookmarks and pages, written in each format that Annai reads."""

import io
import json
from collections.abc import Callable, Iterator
from pathlib import Path

from warcio import StatusAndHeaders, WARCWriter

from benchmarks import invented


def _browser_html(count: int) -> Iterator[str]:
    yield "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n"
    icon = "data:image/png;base64," + "A" * 500
    for _, url, title, tags, time in invented.bookmarks(count):
        yield f'<DT><A HREF="{url}" ADD_DATE="{time}" ICON="{icon}" TAGS="{tags[0]}">{title}</A>\n'


def _atom(count: int) -> Iterator[str]:
    yield '<feed xmlns="http://purl.org/atom/ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">\n'
    for _, url, title, tags, _ in invented.bookmarks(count):
        yield f'<entry><title>{title}</title><link rel="related" href="{url}"/>'
        yield f"<issued>2026-01-02T03:04:05Z</issued><dc:subject>{tags[0]}</dc:subject></entry>\n"
    yield "</feed>"


def _pinboard(count: int) -> Iterator[str]:
    posts = [
        {"href": url, "description": title, "tags": " ".join(tags), "time": "2026-01-02T03:04:05Z"}
        for _, url, title, tags, _ in invented.bookmarks(count)
    ]
    yield json.dumps(posts)


def _pocket(count: int) -> Iterator[str]:
    yield "title,url,time_added,tags,status\n"
    for _, url, title, tags, time in invented.bookmarks(count):
        yield f"{title},{url},{time},{'|'.join(tags)},unread\n"


def _raindrop(count: int) -> Iterator[str]:
    yield "id,title,note,excerpt,url,folder,tags,created\n"
    for user, url, title, tags, _ in invented.bookmarks(count):
        yield f'1,{title},,,{url},{user},"{", ".join(tags)}",2026-01-02T03:04:05.000Z\n'


EXPORTS: dict[str, Callable[[int], Iterator[str]]] = {
    "browser HTML": _browser_html,
    "Hatena Atom": _atom,
    "Pinboard JSON": _pinboard,
    "Pocket CSV": _pocket,
    "Raindrop CSV": _raindrop,
}


def _feed(count: int) -> Iterator[str]:
    yield '<rss version="2.0"><channel>'
    for _, url, title, _, _ in invented.bookmarks(count):
        yield f"<item><title>{title}</title><link>{url}</link></item>\n"
    yield "</channel></rss>"


def _sitemap(count: int) -> Iterator[str]:
    yield '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    yield from (f"<url><loc>https://site.example/{n}</loc></url>\n" for n in range(count))
    yield "</urlset>"


LISTS: dict[str, Callable[[int], Iterator[str]]] = {"feed": _feed, "sitemap": _sitemap}


def write_warc(pages: Path, file: Path) -> None:
    with file.open("wb") as stream:
        writer = WARCWriter(stream)
        for page in sorted(pages.rglob("*.html")):
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            url, body = (
                f"https://{page.relative_to(pages).as_posix()}",
                io.BytesIO(page.read_bytes()),
            )
            record = writer.create_warc_record(url, "response", body, http_headers=headers)
            writer.write_record(record)


def write_dumps(folder: Path, articles: int) -> list[str]:
    tables = {
        "page": (
            ("page_id", "page_namespace", "page_title", "page_is_redirect"),
            [f"({n},0,'記事_{n}',0)" for n in range(articles)],
        ),
        "categorylinks": (
            ("cl_from", "cl_to", "cl_type"),
            [f"({n // 4},'分類_{n % 9973}','page')" for n in range(articles * 4)],
        ),
    }
    for name, (columns, rows) in tables.items():
        definition = ",\n".join(f"  `{column}` blob" for column in columns)
        batches = (",".join(rows[start : start + 20_000]) for start in range(0, len(rows), 20_000))
        inserts = "".join(f"INSERT INTO `{name}` VALUES {batch};\n" for batch in batches)
        text = f"CREATE TABLE `{name}` (\n{definition}\n);\n{inserts}"
        (folder / f"{name}.sql").write_text(text, "utf-8")
    return [f"{name}.sql" for name in tables]
