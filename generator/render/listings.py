"""The JSON beside each theme's and user's page."""

from msgspec.json import encode

from generator.render.views import LinkView, SenseView, ThemeView, UserView


def theme_json(theme: ThemeView) -> bytes:
    return encode(
        {
            "id": theme.id,
            "title": theme.title,
            "keywords": theme.keywords,
            "senses": [_sense(sense) for sense in theme.senses],
            "other": [_link(link) for link in theme.other.links],
        }
    )


def user_json(user: UserView) -> bytes:
    return encode(
        {
            "id": user.id,
            "name": user.name,
            "interests": user.interests,
            "recommendations": [_link(link) | {"reason": link.reason} for link in user.links],
        }
    )


def _sense(sense: SenseView) -> dict[str, object]:
    return {
        "id": sense.id,
        "label": sense.label,
        "path": sense.path,
        "words": sense.words,
        "links": [_link(link) for link in sense.links],
    }


def _link(link: LinkView) -> dict[str, object]:
    always: dict[str, object] = {
        "url": link.url,
        "title": "" if link.untitled else link.title,
        "sentences": link.sentences,
    }
    optional = {
        "published": link.published,
        "added": link.added,
        "note": link.note,
        "pinned": link.pinned,
        "archive": link.archive,
    }
    return always | {key: value for key, value in optional.items() if value}
