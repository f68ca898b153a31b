"""Reading single pages for `annai inspect`, with the same code as a build."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from ipaddress import ip_network
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from generator.context import Context, Options, open_context
from generator.errors import UsageError
from generator.gather.library import Library
from generator.methods import Method
from generator.model.drop import Cause, Drop
from generator.model.hit import Hit
from generator.model.page import Page
from generator.reading.emphasis import sentences_by_domain
from generator.report import Report
from generator.settings.loading import Project, load_project
from generator.settings.schema import CrawlSettings, Settings
from generator.sources.folder import load_file
from generator.urls import host_of, is_web_url, without_secrets

UNKNOWN_URL = "https://page.invalid/"


class Target(Struct, frozen=True):
    url: str = ""
    file: str = ""  # without one, the URL is fetched


def listed_targets(listing: Path) -> Iterator[Target | Drop]:
    """A file's path is relative to the working folder or, failing that, to the listing."""
    if not listing.is_file():
        raise UsageError(f"{listing}: no such file")
    for number, line in enumerate(listing.read_text("utf-8-sig", "replace").split("\n"), 1):
        if not line.strip():
            continue
        try:
            target = msgspec.json.decode(line, type=Target)
        except (ValueError, RecursionError) as error:
            yield Drop(Cause.UNREADABLE, f"{listing.name}:{number}: {error}")
            continue
        if target.file and not Path(target.file).exists():
            target = replace(target, file=str(listing.parent / target.file))
        yield target


def crawl_settings_for(typed_url: str, settings_file: Path) -> CrawlSettings:
    """The portal's, if there is one here. An address that the user typed may be local."""
    crawl = (
        load_project(settings_file).settings.crawl if settings_file.exists() else CrawlSettings()
    )
    host = host_of(typed_url).strip("[]")
    try:
        typed = ip_network("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return crawl
    return crawl.model_copy(update={"allow_networks": (*crawl.allow_networks, typed)})


def inspect_pages(
    targets: Sequence[Target | Drop], method: Method, crawl: CrawlSettings
) -> list[Page]:
    settings = Settings.model_construct(method=method, crawl=crawl)
    with TemporaryDirectory() as folder:  # so that looking leaves no cache behind
        project = Project(Path(folder, "themes.yaml"), settings, {})
        project.cache_folder.mkdir()
        with open_context(project, Options(), Report(quiet=True)) as context:
            return asyncio.run(_read_all(targets, context))


async def _read_all(targets: Sequence[Target | Drop], context: Context) -> list[Page]:
    library = Library(context)

    async def read(target: Target | Drop) -> Page:
        if isinstance(target, Drop):
            return Page("", dropped=target)
        url = without_secrets(target.url)
        if not target.file and not is_web_url(url):
            return Page(url, dropped=Drop(Cause.FORBIDDEN_ADDRESS, "not an http(s) address"))
        load = partial(load_file, url or UNKNOWN_URL, target.file) if target.file else None
        reading = await library.read(Hit(url, load=load))
        drop = reading.dropped or (
            Drop(Cause.LINK_LIST) if reading.outline.mainly_link_list else None
        )
        return replace(library.page(reading), url=url, dropped=drop)

    pages = await asyncio.gather(*map(read, targets))
    sentences = sentences_by_domain(pages)
    return [replace(page, sentences=sentences.get(page.url, page.sentences)) for page in pages]
