"""A build, from themes.yaml to the site."""

import asyncio
from contextlib import ExitStack
from pathlib import Path

from generator.audience.loading import load_audience
from generator.cache import DamagedCacheError, discard_cache, sole_use
from generator.context import Context, Options, open_context
from generator.edition import Edition
from generator.gather.collections import Collections
from generator.gather.library import Library
from generator.gather.themes import revise_themes
from generator.gather.users import UserPages, advise, remembered_advice
from generator.memory.lock import Lock, encode_lock, read_lock
from generator.notices import refuse_empty_portal, report_unmatched
from generator.output.files import staged_write
from generator.output.site import check_destination, write_site
from generator.reading.emphasis import sentences_by_domain
from generator.render.site import render
from generator.report import Report
from generator.settings.loading import Project


def build(project: Project, out: Path, options: Options, report: Report) -> Edition:
    waiting = "another build of this portal is running; waiting for it to finish"
    with sole_use(project.cache_folder, on_wait=lambda: report.warn(waiting)):
        check_destination(out)
        lock = read_lock(project.lock_file)
        try:
            edition = _run(project, lock, options, report)
        except DamagedCacheError:
            report.warn("the cache was damaged, so it is being rebuilt")
            discard_cache(project.cache_folder)
            edition = _run(project, lock, options, report)
        _write(edition, project, out)
    return edition


def _run(project: Project, lock: Lock, options: Options, report: Report) -> Edition:
    with open_context(project, options, report) as context:
        edition = asyncio.run(_compile(lock, context))
        context.web.finish()
        context.cache.prune()
        return edition


async def _compile(lock: Lock, context: Context) -> Edition:
    library = Library(context)
    collections = Collections(context, library)
    revisions, (audience, failed_users) = await asyncio.gather(
        revise_themes(lock, context, library, collections), load_audience(context)
    )
    themes = [revision.after for revision in revisions]
    advice = advise(audience, themes, context) | remembered_advice(lock, audience, failed_users)
    user_pages = UserPages(context, library, themes, collections.local_hits())
    users = await user_pages.fill(advice, lock)
    report_unmatched(revisions, user_pages.exclusions.matched, context)
    refuse_empty_portal(revisions, users)
    edition = Edition(context.settings, revisions, lock.users, users, user_pages.dropped)
    return edition.with_sentences(sentences_by_domain(library.emphasised.values()))


def _write(edition: Edition, project: Project, out: Path) -> None:
    """Site and lock are both staged before either changes, so a full disk spoils neither."""
    files = render(edition.portal(), project.templates_folder, project.cache_folder / "templates")
    lock = staged_write(project.lock_file, encode_lock(edition.lock()))
    with ExitStack() as on_success:
        write_site(out, files, before_commit=lambda: on_success.enter_context(lock))
