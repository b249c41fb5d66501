"""The tabs that a study's state calls for."""

from typing import NamedTuple

from django.urls import reverse

from earmark_experiments.apps.studies.models import Study

#: By the name of each one's route: those for the work at hand, and then the others.
_OF_A_DRAFT = (
    ("overview", "stimuli", "design", "rounds", "check"),
    ("recruit", "analyses", "sharing", "log"),
)
_ONCE_OPENED = (
    ("overview", "recruit", "listeners", "rounds", "report", "analyses"),
    ("stimuli", "design", "check", "sharing", "log"),
)


class Tab(NamedTuple):
    title: str
    url: str
    is_main: bool
    is_current: bool


def tabs_of(study: Study, path: str) -> list[Tab]:
    """The page at `path` has its tab, even if the study would otherwise lack it."""
    main, others = _OF_A_DRAFT if study.state == Study.State.DRAFT else _ONCE_OPENED
    names = dict.fromkeys([*main, *others, *_ONCE_OPENED[0]])
    urls = {name: reverse(f"study:{name}", args=[study.slug]) for name in names}
    current = max((name for name in urls if path.startswith(urls[name])), key=urls.__getitem__)
    wanted = {*main, *others} - ({"rounds"} if study.protocol.rounds is None else set())
    return [
        Tab("Review" if name == "check" else name.capitalize(), url, name in main, name == current)
        for name, url in urls.items()
        if name in wanted or name == current
    ]
