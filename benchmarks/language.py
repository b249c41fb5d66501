"""The machine listener's error rates: on new speakers, on another corpus, and under mismatch.

    python benchmarks/language.py [--prompts /usr/share/asterisk/sounds] [--out DIR]

It needs the extra `language`, EARMARK_REFERENCE_DATA, and Debian's
asterisk-core-sounds-{es,fr,it}-wav. The first run takes about 25 minutes of one core, and later
ones read the cache.

Two choices were made by looking at results, so the speakers who were not scored for them are also
reported apart. No other setting was tuned, and the telephone prompts informed none.

- Learned units: none, and layers 4, 6, 8 and 10 with three sizes each, were scored on the first
  two audiobook speakers of each language. The others served only for training.
- Whisper's layers: all, the upper half, the middle one and the last were scored on every other
  speaker of the accent corpus.

The prompts have one voice for each language, so they cannot be both trained and tested on. The
test of mismatch therefore compares the audiobooks with themselves through a simulated speakerphone.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from language_corpora import prompts, through_a_speakerphone, with_full_paths

from earmark_analysis import Report, analyze, apply_language_model, recognize_language

MISMATCH_LANGUAGES = ["de", "es", "fr", "it", "nl"]
PROMPT_SECONDS = {"prompts of 5 to 30 s": (5, 30), "prompts of 2 to 3 s": (2, 3)}


def show(title: str, report: Report) -> None:
    rates = report.tables["error_rates"].query("language == 'average'")
    rows = rates.merge(report.tables["costs"])
    columns = ["train", "test", "eer", "ci_low", "ci_high", "cavg", "cllr", "cllr_uncalibrated"]
    decisions = report.tables["decisions"]
    right = (decisions["answer"] == decisions["truth"]).sum()
    print(f"\n{title}: {right} of {len(decisions)} files right")
    print(rows[columns].to_string(index=False, float_format="%.2f", na_rep=""), flush=True)


def show_untouched(report: Report, speakers: pd.Series) -> None:
    """The same trials, of only the speakers who were never scored while choosing the design."""
    trials = report.tables["scores"].query("speaker in @speakers")
    rates = analyze(trials[["score", "truth"]].assign(system=trials["model"]), "detection")
    average = np.mean(rates.tables["error_rates"]["eer"])
    print(f"The {speakers.nunique()} speakers not scored in development: EER {average:.2f}")


def main(sounds: Path, out: Path | None, folder: Path, **work: object) -> None:
    def table(name: str, *parts: pd.DataFrame) -> Path:
        pd.concat(parts).to_csv(folder / f"{name}.csv", index=False)
        return folder / f"{name}.csv"

    audio = Path(os.environ["EARMARK_REFERENCE_DATA"]) / "audio"
    books = with_full_paths(audio / "languages/stimuli.csv")
    rank = books.groupby("language")["speaker"].transform(lambda names: pd.factorize(names)[0])
    some = books[books["language"].isin(MISMATCH_LANGUAGES)]
    two_types = table("two-types", some, through_a_speakerphone(some, folder))
    for system in ("pprlm", "acoustic"):
        model = folder / f"{system}.safetensors"
        report = recognize_language(table("audiobooks", books), system, save=model, **work)
        show(f"{system}, held-out speakers", report)
        show_untouched(report, books["speaker"][rank >= 2])
        for name, lengths in PROMPT_SECONDS.items():
            tested = table("prompts", prompts(sounds, *lengths))
            show(f"{system}, saved model on {name}", apply_language_model(tested, model, **work))
        report = recognize_language(two_types, system, **work)
        show(f"{system}, mismatch in {len(MISMATCH_LANGUAGES)} languages", report)
        if out:
            report.write(out / system)

    accents = audio / "accents/stimuli.csv"
    report = recognize_language(accents, "acoustic", label="native_language", **work)
    show("acoustic, accents of English", report)
    show_untouched(report, pd.read_csv(accents)["speaker"][1::2])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=Path, default="/usr/share/asterisk/sounds")
    parser.add_argument("--out", type=Path, help="a folder for the mismatch reports")
    parser.add_argument("--cache", type=Path, help="the folder of decodings")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.prompts, given.out, Path(scratch), cache=given.cache, jobs=given.jobs)
