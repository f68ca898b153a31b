"""Making one request on the calling thread, within the limits."""

import sys
import time
from functools import partial
from urllib.parse import quote

import requests
import urllib3

from generator import __version__
from generator.crawl.connections import GuardedAdapter, terms
from generator.crawl.exchange import FetchError, Reply, Request, is_page_type
from generator.crawl.guard import is_allowed
from generator.model.drop import Cause
from generator.settings.schema import CrawlSettings

OPEN_FILES_WANTED = 4096
CHUNK_BYTES = 1 << 18


class Transport:
    def __init__(self, settings: CrawlSettings) -> None:
        _raise_open_file_limit()
        contact = quote(settings.contact, safe="@:/+~?=&#% ")
        self._headers = {
            "User-Agent": f"Annai/{__version__} ({contact or 'link portal generator'})",
            "Accept": "*/*",
            "Accept-Encoding": "gzip, deflate",
        }
        self._is_allowed = partial(is_allowed, allowed_networks=settings.allow_networks)
        # Apart, so that a crawled link never rides a connection opened to a local service.
        self._crawling, self._trusted = GuardedAdapter(), GuardedAdapter()

    def send(self, request: Request) -> Reply:
        start = time.monotonic()
        terms.deadline = start + request.seconds
        terms.may_connect_to = (lambda _: True) if request.trusted else self._is_allowed
        response = None
        try:
            response = self._open(request)
            with response:
                body = _body(request, response)
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            if time.monotonic() >= terms.deadline:
                raise FetchError(Cause.UNAVAILABLE, "timed out", response is None) from None
            raise FetchError(Cause.UNAVAILABLE, _plain_words(error)) from None
        headers = dict(response.headers.lower_items())
        # Each of these may address one crawler, so they must not run together.
        headers["x-robots-tag"] = "\n".join(response.raw.headers.getlist("x-robots-tag"))
        return Reply(request.url, response.status_code, headers, body, time.monotonic() - start)

    def _open(self, request: Request) -> requests.Response:
        # No Session: it would add cookies, .netrc logins and proxies, which defeat the guard.
        prepared = requests.PreparedRequest()
        prepared.prepare_method("GET")
        prepared.prepare_url(request.url, None)
        prepared.prepare_headers({**self._headers, **request.headers})
        if request.trusted:
            prepared.prepare_auth(None)
        adapter = self._trusted if request.trusted else self._crawling
        try:
            return adapter.send(prepared, stream=True, timeout=request.seconds)
        except requests.ConnectionError:  # the server may have just closed an idle connection
            return adapter.send(prepared, stream=True, timeout=request.seconds)

    def close(self) -> None:
        self._crawling.close()
        self._trusted.close()


def _body(request: Request, response: requests.Response) -> bytes:
    if not 200 <= response.status_code < 300:
        if (left := response.raw.length_remaining) is not None and left < CHUNK_BYTES:
            response.raw.read(decode_content=False)  # so that the connection can be used again
        return b""
    kind = response.headers.get("content-type", "")
    if request.html_only and not is_page_type(kind):
        raise FetchError(Cause.NOT_HTML, kind[:60])
    body = bytearray()
    for chunk in response.iter_content(CHUNK_BYTES):
        body += chunk
        if len(body) > request.max_bytes:
            if request.truncate:
                return bytes(body[: request.max_bytes])
            raise FetchError(Cause.OVER_LIMIT, f"larger than {request.max_bytes // 10**6} MB")
    return bytes(body)


def _plain_words(error: Exception) -> str:
    """The libraries' own messages repeat the URL, which may hold a secret."""
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate or TLS failed"
    if isinstance(error, requests.exceptions.ContentDecodingError):
        return "its compression is damaged"
    return "a malformed address or header" if isinstance(error, ValueError) else "a broken reply"


def _raise_open_file_limit() -> None:
    """macOS starts at 256, fewer than the connections kept alive."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < OPEN_FILES_WANTED:
            wanted = OPEN_FILES_WANTED if hard < 0 else min(OPEN_FILES_WANTED, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
