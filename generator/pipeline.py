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
from generator.gather.themes import Harvester
from generator.gather.users import UserPages, advise, remembered_advice
from generator.memory.ageing import Moment
from generator.memory.lock import Lock, LockedTheme, encode_lock, read_lock
from generator.memory.revision import Revision, remembered_links, revise
from generator.notices import refuse_empty_portal, report_health, report_unmatched
from generator.output.files import staged_write
from generator.output.site import check_destination, write_site
from generator.reading.emphasis import sentences_by_domain
from generator.render.site import render
from generator.report import Report
from generator.settings.loading import Project
from generator.settings.themes import ThemeSettings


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
        if not options.offline and not report.degraded:
            context.cache.prune()
        return edition


async def _compile(lock: Lock, context: Context) -> Edition:
    settings, options = context.settings, context.options
    moment = Moment(context.now, options.offline, options.accept_shrinkage)
    themes_before = {theme.id: theme for theme in lock.themes}
    users_before = {user.id: user for user in lock.users}
    library = Library(context)
    collections = Collections(context, library)
    harvester = Harvester(context, library, collections)

    async def revised(theme: ThemeSettings) -> Revision:
        before = themes_before.get(theme.id) or LockedTheme(theme.id, theme.keywords)
        listed = [link.url for link in remembered_links(before, theme).values()]
        revision = revise(before, await harvester.harvest(theme, listed), theme, moment)
        context.cache.put(f"findings {theme.id}", revision.findings)  # for `annai explain`
        report_health(theme.title, revision, moment, context)
        return revision

    (audience, failed_users), revisions = await asyncio.gather(
        load_audience(context), asyncio.gather(*map(revised, settings.themes))
    )
    report_unmatched(revisions, harvester.matched_exclusions, context)

    themes = [revision.after for revision in revisions]
    advice = advise(audience, themes, context)
    for reader in audience.readers:
        if reader.id in failed_users:
            kept = remembered_advice(users_before.get(reader.id), reader)
            advice[reader.id] = kept or advice[reader.id]
    pages = UserPages(context, library, themes, collections.local_hits())
    users = await pages.fill(advice, users_before, moment)
    context.cache.put("not recommended", pages.dropped)

    refuse_empty_portal(revisions, users)
    edition = Edition(settings, revisions, users_before, users, pages.dropped)
    return edition.with_sentences(sentences_by_domain(library.emphasised.values()))


def _write(edition: Edition, project: Project, out: Path) -> None:
    """Site and lock are both staged before either changes, so a full disk spoils neither."""
    files = render(edition.portal(), project.templates_folder, project.cache_folder / "templates")
    lock = staged_write(project.lock_file, encode_lock(edition.lock()))
    with ExitStack() as on_success:
        write_site(out, files, before_commit=lambda: on_success.enter_context(lock))
