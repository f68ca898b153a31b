"""Real Chromium, and a static host for it to visit."""

import mimetypes
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.server import Reply, Server

SUB_PATH = "/guides/portal/"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
        path = next(filter(None, installed), playwright.chromium.executable_path)
        if not Path(path).exists():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Install Chromium, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


class _HostedFiles(dict):
    def get(self, path, _=None):
        return super().get(path) or Reply(self[SUB_PATH + "404.html"].body, 404)


@contextmanager
def hosted(portal):
    """Serve the site under a sub-path, with its 404 page for any other address."""
    server = Server()
    server.routes = _HostedFiles()
    for name, content in portal.files().items():
        kind = mimetypes.guess_type(name)[0] or "text/plain"
        server.routes[SUB_PATH + name] = Reply(content, headers={"Content-Type": kind})
    try:
        yield server.url(SUB_PATH)
    finally:
        server.stop()
