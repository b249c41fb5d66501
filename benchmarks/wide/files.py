"""The same simulated ratings, as each other tool would have saved them, and as a wide table."""

import json

import pandas as pd

from benchmarks.wide.answers import rating

SPLIT = {"split": "stimulus={system}_{sentence}.wav"}


def _wide(rows):
    """A column for each clip, so most cells are empty."""
    once = rows.drop_duplicates(["listener", "clip"]).astype({"answer": "Int64"})
    return once.pivot(index="listener", columns="clip", values="answer")


def wide(rows, folder):
    _wide(rows).rename(columns=lambda clip: clip.removesuffix(".wav")).to_csv(folder / "wide.csv")


def qualtrics(rows, folder):
    """Loop & Merge, with three header rows."""
    table = _wide(rows).rename_axis("ResponseId")
    loops = {clip: number for number, clip in enumerate(table, 1)}
    headers = [("ResponseId", "Response ID", "_recordId"), ("Status", "Response Type", "status")]
    headers += [(f"{n}_Q1", f"{n}_Q1 - {c} - How natural?", f"{n}_QID1") for c, n in loops.items()]
    table.insert(0, "Status", 0)
    table = table.reset_index()
    table.columns = pd.MultiIndex.from_tuples(
        (name, text, json.dumps({"ImportId": own})) for name, text, own in headers
    )
    table.to_csv(folder / "survey.csv", index=False)


def webmushra(rows, folder):
    columns = {"session_uuid": rows.listener, "trial_id": rows.sentence}
    columns |= {"rating_stimulus": rows.system, "rating_score": rows.answer}
    table = pd.DataFrame({"session_test_id": "test", **columns, "rating_time": rows.index})
    table.drop_duplicates(list(columns)[:3]).to_csv(folder / "mushra.csv", index=False)


def mturk(rows, folder):
    """Ten clips to an assignment."""
    rows = rows.assign(AssignmentId=rows.index // 10, slot=rows.index % 10 + 1)
    rows = rows.rename(columns={"listener": "WorkerId", "clip": "Input.url", "answer": "Answer.q"})
    table = rows.pivot(
        index=["AssignmentId", "WorkerId"], columns="slot", values=["Input.url", "Answer.q"]
    )
    table.columns = [f"{name}{slot}" for name, slot in table]
    table.assign(AssignmentStatus="Approved").to_csv(folder / "batch.csv")


def gorilla(rows, folder):
    """An event before each response."""
    columns = {"Participant Private ID": rows.listener, "Trial Number": rows.trial}
    responses = pd.DataFrame(columns | {"clip": rows["clip"], "Response": rows.answer})
    events = responses.assign(Response="AUDIO STARTED", **{"Zone Type": "content_audio"})
    table = pd.concat([events, responses.assign(**{"Zone Type": "response_button_text"})])
    table.sort_index(kind="stable").to_csv(folder / "task.csv", index=False)


def jspsych(rows, folder):
    """A JSON file for each listener."""
    columns = {"trial_index": rows.trial, "stimulus": rows["clip"], "response": rows.answer}
    table = pd.DataFrame({"trial_type": "audio-slider-response", **columns})
    for listener, own in table.assign(subject_id=rows.listener).groupby("subject_id"):
        own.to_json(folder / f"{listener}.json", orient="records")


def psychopy(rows, folder):
    """A CSV file for each listener."""
    columns = {"sound": rows["clip"], "key.keys": rows.answer, "trials.thisN": rows.trial - 1}
    table = pd.DataFrame(columns | {"participant": rows.listener, "expName": "test"})
    for listener, own in table.groupby("participant"):
        own.to_csv(folder / f"{listener}.csv", index=False)


def praat(rows, folder):
    """A text file for each listener."""
    for listener, own in rows.groupby("listener"):
        trials = (f'"{c}" "{a}" 0 1.5\n' for c, a in zip(own["clip"], own.answer, strict=True))
        text = f'"ooTextFile"\n"ResultsMFC 2"\n{len(own)}\n{"".join(trials)}'
        (folder / f"{listener}.ResultsMFC").write_text(text)


def label_studio(rows, folder):
    def annotation(row):
        result = [{"from_name": "quality", "value": {"rating": row.answer}}]
        return {"id": row.Index, "completed_by": row.listener, "result": result}

    tasks = [
        {"id": n, "data": {"audio": clip}, "annotations": list(map(annotation, own.itertuples()))}
        for n, (clip, own) in enumerate(rows.groupby("clip"))
    ]
    (folder / "tasks.json").write_text(json.dumps(tasks))


#: What writes each shape of file, and the options with which it is read.
SHAPES = {
    "a wide table": (wide, {"wide": "{system}_{sentence}"}),
    "webMUSHRA": (webmushra, {}),
    "Qualtrics": (qualtrics, SPLIT),
    "MTurk": (mturk, SPLIT),
    "Gorilla": (gorilla, SPLIT),
    "jsPsych": (jspsych, SPLIT),
    "PsychoPy": (psychopy, SPLIT),
    "Praat": (praat, SPLIT),
    "Label Studio": (label_studio, SPLIT),
}


def saved_as(shape, site):
    """The folder that holds them."""
    if not (folder := site.folder / shape).exists():
        folder.mkdir()
        rows = rating(site.scale)
        clip, trial = (
            rows.system + "_" + rows.sentence + ".wav",
            rows.groupby("listener").cumcount(),
        )
        SHAPES[shape][0](rows.assign(clip=clip, trial=trial + 1), folder)
    return folder
