"""Opens a study's next round, once the last one is finished and screened."""

from dataclasses import asdict
from importlib import import_module

from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.listening.answers import AnswerReader
from earmark_experiments.apps.listening.availability import (
    current_round,
    is_between_rounds,
    rounds_to_come,
    unfinished_lists,
)
from earmark_experiments.apps.listening.basis import Basis
from earmark_experiments.apps.listening.lists import pack_lists, save_lists
from earmark_experiments.apps.studies.locking import locked
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.protocol.rounds.cascade import Cascade, latest_plan, numbered_after
from earmark_experiments.protocol.rounds.decisions import Decision
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.screening import screen_finishers


def obstacle(study: Study) -> str:
    """Why the next round cannot open now, or ""."""
    if study.protocol.rounds is None:
        return f"'{study.slug}' has no rounds."
    if study.state == Study.State.DRAFT:
        return f"'{study.slug}' is not open. Open it first."
    if not rounds_to_come(study):
        return f"Round {current_round(study)} is the last."
    if study.state == Study.State.CLOSED:
        return f"'{study.slug}' is not open. Reopen it to go on with its rounds."
    if unfinished := list(unfinished_lists(study).values_list("number", flat=True)):
        return (
            f"Round {current_round(study)} has lists that nobody has finished, or whose listener "
            f"was excluded: {listing(unfinished)}. Wait for listeners to take them."
        )
    return ""


def screened_decision(study: Study) -> tuple[Basis, Decision]:
    """Screens a finished round. Refuses any other, and one in which screening frees a list."""
    number = current_round(study)
    reader = None if obstacle(study) else screen_finishers(study)
    basis = Basis.of(study)
    if basis.round != number:
        raise InputError(f"Round {basis.round} has been opened just now.")
    if cause := obstacle(study):
        raise InputError(cause)
    return basis, provisional_decision(study, basis, reader)


def advance(study: Study, by: str = "") -> Decision:
    """Screen the round's listeners, choose who goes on, and deal the next round's lists."""
    # The slow work comes before the lock, which holds up listeners' answers.
    basis, decision = screened_decision(study)
    protocol, stimuli = study.protocol, study.read_stimuli()
    planned = latest_plan(protocol, stimuli, [decision]).lists(protocol.listeners)
    lists = pack_lists(numbered_after(study.lists.count(), planned), protocol, stimuli)
    with locked(study.pk) as current:
        if Basis.of(current) != basis:
            raise InputError(f"Someone else changed '{study.slug}' just now. Look again.")
        current.decisions.create(**asdict(decision))
        save_lists(current, lists)
        # So that lists being added to the old round at this moment are refused.
        current.revision += 1
        current.save(update_fields=["revision"])
        survivors = "; ".join(listing(decision.survivors(group)) for group in decision.groups)
        text = f"Round {basis.round + 1} opened, with {len(lists):,} lists. Went on: {survivors}."
        current.log(Event.Kind.ADVANCED, text, by)
    return decision


#: For each study, the latest decision that was worked out, with all that it rests on.
_decided: dict[int, tuple[Basis, Decision]] = {}


def provisional_decision(
    study: Study, basis: Basis, reader: AnswerReader | None = None
) -> Decision:
    """Who would go on, were the next round opened now."""
    if (known := _decided.get(study.pk)) and known[0] == basis:
        return known[1]
    # Imported here, since pandas takes a second to load.
    from earmark_experiments.services.rounds.ranking import decide

    dataset = stored_dataset(study, reader)
    decision = decide(Cascade(study.protocol, dataset.stimuli), dataset, basis.round)
    _decided[study.pk] = basis, decision
    return decision


#: For each study that waits for its experimenter, what it was when last looked at.
_left_waiting: dict[int, Basis] = {}


def advance_finished_rounds() -> None:
    for study in Study.objects.filter(state=Study.State.OPEN, preview_of=None):
        if study.protocol.rounds:
            # Now, so that listeners do not wait for pandas to load when the round ends.
            import_module(f"{__package__}.ranking")
        # A round can wait for days, and screening it every second would change nothing.
        if is_between_rounds(study) and _left_waiting.get(study.pk) != (basis := Basis.of(study)):
            _attend_to(study, basis)


def _attend_to(study: Study, basis: Basis) -> None:
    failure = ""
    if study.protocol.rounds and study.protocol.rounds.advance == "manual":
        screen_finishers(study)
    else:
        try:
            advance(study)
        except InputError as error:
            failure = f"Round {basis.round + 1} could not open. {error}"
    study.refresh_from_db()
    # Otherwise it has advanced, screening freed a list, or someone else changed it.
    if Basis.of(study) == basis:
        _left_waiting[study.pk] = basis
        if failure:
            study.log(Event.Kind.NOT_ADVANCED, failure)
