"""The ways in which other people's files say which clip won."""

from dataclasses import dataclass, field

import pandas as pd

from earmark_analysis.answers.codes import as_it_stands, as_missing
from earmark_analysis.answers.codings import Choices, Numbers, number_with_words
from earmark_analysis.answers.matching import matching
from earmark_analysis.answers.numbers import number_in
from earmark_analysis.answers.reading import Reading
from earmark_analysis.answers.selection import tested
from earmark_analysis.answers.sheet import Sheet
from earmark_analysis.errors import Cure
from earmark_analysis.scoring.grades import FIRST_BETTER

WORDS = {
    "first": ("a", "left"),
    "second": ("b", "right"),
    "tie": ("equal", "same", "no preference", "neither", "both"),
}
#: Among this many, three small grades that are never negative are likelier codes for choices.
MANY_ANSWERS = 20
#: The highest grade of CMOS.
HIGHEST = 3
RARE = 0.2


@dataclass(frozen=True)
class Preferences(Choices):
    words: dict[str, tuple[str, ...]] = field(default_factory=lambda: WORDS)

    def tidied(self, sheet: Sheet, reading: Reading) -> Sheet:
        answers = sheet.cells["answer"]
        if (none := answers.str.casefold() == "none").any():
            doubted = list(answers[none].unique())
            tie = Cure("If it means no preference", "recode", (f"{doubted[0]}=tie",))
            missing = as_missing(doubted[:1])
            self.refuse(sheet, doubted, "{} could be a tie, or no answer.", tie, missing)
        sheet = self._with_winners_as_sides(self.without_skipped(sheet), reading)
        texts = self.texts(sheet)
        graded = [t for t in texts if number_in(t) is not None or number_with_words(t)]
        if sheet.cells["answer"].isin(graded).mean() <= 0.5:
            return super().tidied(sheet, reading)
        self._refuse_reversed(sheet, graded, reading)
        sheet = Numbers().tidied(sheet, reading)
        self._refuse_rare_minus_one(sheet, reading)
        self.refuse_codes(sheet, [t for t in self.texts(sheet) if number_in(t) != -1], reading.keep)
        self._refuse_coded_choices(sheet, reading)
        return sheet.telling("It took positive grades to favor the second clip.")

    def _refuse_reversed(self, sheet: Sheet, texts: list[str], reading: Reading) -> None:
        """Half of the field gives the first clip the positive grades, as in "A better (+1)"."""
        grades = {text: number_in(number_with_words(text) or text) or 0 for text in texts}
        doubted = [t for t, grade in grades.items() if grade > 0 and FIRST_BETTER.search(t)]
        if not matching(doubted, reading.keep):
            rules = tuple(f"{text}={0 - grade:g}" for text, grade in grades.items())
            self.refuse(
                sheet,
                doubted,
                "{} favors the first clip, but Earmark's positive grades favor the second.",
                Cure("To turn the signs", "recode", rules),
                as_it_stands(doubted, "If A is the second clip"),
            )

    def _refuse_rare_minus_one(self, sheet: Sheet, reading: Reading) -> None:
        """Beside two codes for the clips, such as 1 and 2, it would make them look like grades."""
        counts = sheet.cells["answer"][tested(sheet)].value_counts()
        negative = [text for text in counts.index if (number_in(text) or 0) < 0]
        if (
            len(counts) != 3
            or [*map(number_in, negative)] != [-1]
            or matching(negative, reading.keep)
        ):
            return
        if counts[negative].sum() < RARE * counts.drop(negative).min():
            cures = as_missing(negative), as_it_stands(negative, "If it is a grade")
            self.refuse(sheet, negative, "{} is rare, and the only grade below 0.", *cures)

    def _with_winners_as_sides(self, sheet: Sheet, reading: Reading) -> Sheet:
        """An answer may name the system that won. But systems, too, may be called A and B."""
        cells, answers = sheet.cells, sheet.cells["answer"]
        sides = pd.Series("", cells.index, dtype=str)
        for side in ("second", "first"):
            clips = cells.get(f"{side}_stimulus", cells[side])
            sides = sides.mask((answers == cells[side]) | (answers == clips), side)
        others = answers[(sides == "") & tested(sheet)].str.casefold()
        if (
            not others.isin(["tie", *WORDS["tie"]]).all()
            or not (names := answers[sides != ""]).size
        ):
            return sheet
        positions = {word: side for side, words in WORDS.items() for word in (side, *words)}
        as_places = names.str.casefold().map(positions | {"1": "first", "2": "second"})
        doubted = list(names.unique())
        if as_places.notna().all() and (as_places != sides[names.index]).any():
            if set(doubted) <= set(WORDS):
                return sheet
            if len(matching(doubted, reading.keep)) < len(doubted):
                rules = tuple(dict.fromkeys(names + "=" + as_places))
                self.refuse(
                    sheet,
                    doubted,
                    "{} could name the system that won, or the place in which it was played.",
                    as_it_stands(doubted, "If it names the system"),
                    Cure("If it names the place", "recode", rules),
                )
        sheet = sheet.with_columns({"answer": answers.mask(sides != "", sides)})
        return sheet.telling("Each answer named the system that won.")

    def _refuse_coded_choices(self, sheet: Sheet, reading: Reading) -> None:
        texts = sorted(self.texts(sheet), key=lambda text: number_in(text) or 0)
        grades = [number_in(text) or 0 for text in texts]
        kept = len(matching(texts, reading.keep)) == len(texts)
        if kept or len(sheet.cells) == 1 or not any(grades) or grades[0] < 0:
            return
        few = len(texts) == 3 and grades[-1] - grades[0] == 2 and len(sheet.cells) >= MANY_ANSWERS
        if len(texts) <= 2:
            readings = {
                f"If {texts[0]} means the {sides[0]} clip": zip(texts, sides, strict=False)
                for sides in (("first", "second"), ("second", "first"))
            }
        elif few:
            readings = {
                f"If {texts[sides.index('tie')]} means a tie": zip(texts, sides, strict=True)
                for sides in (
                    ("tie", "first", "second"),
                    ("first", "tie", "second"),
                    ("first", "second", "tie"),
                )
            }
        elif grades[-1] > HIGHEST:
            middle = (grades[0] + grades[-1]) / 2
            shifted = [f"{grade - middle:g}" for grade in grades]
            when = f"If {middle:g} means a tie, and higher grades favor the second clip"
            readings = {when: zip(texts, shifted, strict=True)} if len(texts) <= 11 else {}
        else:
            return
        self.refuse(
            sheet,
            texts,
            "no grade is below 0, so the first clip would never have won.",
            *(Cure(when, "recode", tuple(map("=".join, own))) for when, own in readings.items()),
            as_it_stands(
                texts if len(texts) <= 11 else ["*"], "If they are grades, with 0 for a tie"
            ),
        )
