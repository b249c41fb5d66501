"""What a report says of a file, and the readings that a refusal offers."""

import pytest

from earmark_analysis.errors import Ambiguous


def means(report):
    return report.tables["scores"].set_index("system")["mean"].to_dict()


def counts(report):
    return report.tables["scores"].set_index("system")["n"].to_dict()


def told(report):
    return " ".join(report.document().reading)


def findings(report):
    return " ".join(text for one in report.document().findings for text in one.sentences)


def readings(run, match):
    """`run(**options)` must refuse the file. Gives its report under each cure, in their order."""
    with pytest.raises(Ambiguous, match=match) as refusal:
        run()
    cures = refusal.value.cures
    return [
        run(
            **dict([cure.values[0].split("=")])
            if cure.option == "option"
            else {cure.option: values}
        )
        for cure in cures
        for values in [
            cure.values[0] if cure.option in ("separator", "letter_case", "copies") else cure.values
        ]
    ]
