"""A small rhyme test, of invented words."""

from earmark_experiments.protocol.types.stimulus import Stimulus

PAIRS = {"bap|pap": "voicing", "dilk|tilk": "voicing", "mep|bep": "nasality", "nok|dok": "nasality"}
RHYMES = {"name": "drt", "paradigm": "classification", "labels_from": "pair", "truth": "word"}


def rhyme_rows(pairs=PAIRS, systems=("new", "old")):
    return [
        {"file": f"{system}-{n}-{place}.wav", "system": system, "word": word}
        | {"pair": pair, "feature": feature}
        for system in systems
        for n, (pair, feature) in enumerate(pairs.items())
        for place, word in enumerate(pair.split("|"))
    ]


def as_stimuli(rows):
    names = {name for row in rows for name in row} - {"file", "role", "expected"}
    return [
        Stimulus(
            row["file"],
            {name: row.get(name, "") for name in sorted(names)},
            row.get("role", "test"),
            row.get("expected", ""),
        )
        for row in rows
    ]
