"""What the methods say of how two evaluations were compared."""

from collections.abc import Iterator

from earmark_analysis.document.wording import count, joined
from earmark_analysis.reports.pairing import Pairing
from earmark_analysis.reports.same_people import left_out_note

MATERIAL = {"sentence": "sentences", "stimulus": "clips", "speaker": "speakers"}


def methods(pairing: Pairing, names: tuple[str, str]) -> Iterator[str]:
    tests = [
        roles
        for rows in (pairing.shared, pairing.overall)
        for roles in rows["common"][rows["se"].notna()]
    ]
    clustered = [roles for roles in tests if roles is not None]
    common = {role for roles in clustered for role in roles}
    yield f"Differences are {names[0]} minus {names[1]}."
    if (pairing.overall["averaged"] > 1).any():
        yield (
            "An overall figure is the average over what both evaluations had, with the same "
            "weights on both sides: each row’s share of the answers of the two together."
        )
    if any("stratum" in own.codes for own in pairing.observed.values()):
        yield (
            "For accuracy, both evaluations were weighted to the same mix of same and "
            "different pairs."
        )
    yield from left_out_note([pairing.left_out], names)
    if "listener" in common:
        people = count(len(set(pairing.people[0].values())), "listener")
        yield (
            f"The {people} with the same participant id or name in both evaluations were "
            "taken to be the same people, and were paired."
        )
    elif pairing.shares_numbers:
        yield "No listeners were paired, since the same number may name a different person."
    elif pairing.sides[0].has("listener"):
        yield "No listeners were paired."
    if material := [noun for role, noun in MATERIAL.items() if role in common]:
        yield f"The {joined(material)} that both evaluations had were paired by name."
    if clustered:
        some = "Overall figures and paired differences" if len(clustered) < len(tests) else ""
        yield (
            f"{some or 'Differences'} were tested by t-tests with a standard error clustered "
            "by listener and by material, in which what both evaluations share cancels."
        )
    if len(clustered) < len(tests):
        yield (
            f"{'Other d' if clustered else 'D'}ifferences were tested by Welch’s t-test on "
            "each evaluation’s own standard errors."
        )
    if pairing.voices.differ and pairing.random_speakers:
        yield "The evaluations had different speakers, so the tests allow for speakers."
    yield (
        "The p-values of single rows have Holm’s correction within each measure, and intervals "
        "are for each difference alone."
    )
    if (looks := pairing.looks) != 1:
        times = looks if isinstance(looks, int) else len(looks)
        yield f"Adjusted p-values also allow for {times} look{'s' * (times > 1)} at the results."
    yield (
        "Listeners adapt to the range that they hear, so a shift between evaluations of "
        "different material may come from that context."
    )
