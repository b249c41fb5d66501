"""The result tables. Each function gives the rows of one text."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from earmark_analysis.acoustics.comparison import Text
from earmark_analysis.acoustics.labels import labels_between
from earmark_analysis.acoustics.parameters import CURVES
from earmark_analysis.acoustics.recording import band_centers, mel_centers

REGION_COLUMNS = [
    *("parameter", "start", "end", "low_hz", "high_hz"),
    *("label", "difference", "d", "p_adjusted"),
]


def frequencies(bandwidth: float) -> dict[str, np.ndarray]:
    return {"spectrogram": band_centers(bandwidth), "mel_spectrogram": mel_centers(bandwidth)}


def effects(text: Text) -> pd.DataFrame:
    labels = [" ".join(labels_between(text.tiers, time, time)) for time in text.times.tolist()]
    return pd.concat(
        pd.DataFrame(
            {
                "parameter": curve.name,
                "time": text.times,
                "mean_a": (effect := text.effects[curve.name]).a.mean,
                "mean_b": effect.b.mean,
                "d": effect.d,
                "p_adjusted": effect.p,
                "n_a": effect.a.n,
                "n_b": effect.b.n,
                "label": labels,
            }
        )
        for curve in CURVES
    )


def regions(text: Text, bandwidth: float) -> pd.DataFrame:
    rows, centers = [], frequencies(bandwidth)
    for name, effect in text.effects.items():
        for region in sorted(effect.regions(), key=lambda region: region.box[0].start):
            start, end = text.times[region.box[0]][[0, -1]]
            band = centers[name][region.box[1]][[0, -1]].round() if name in centers else [None] * 2
            label = " ".join(labels_between(text.tiers, start, end))
            difference = effect.a.mean[region.peak] - effect.b.mean[region.peak]
            rows.append(
                (name, start, end, *band, label, difference, effect.d[region.peak], region.p)
            )
    return pd.DataFrame(rows, columns=REGION_COLUMNS).astype(
        {"low_hz": "Int64", "high_hz": "Int64"}
    )


def recordings(text: Text) -> pd.DataFrame:
    rows = pd.DataFrame(map(asdict, text.takes))
    reason = rows.pop("reason")
    return rows.assign(
        reference=rows["file"] == text.reference, excluded=reason != "", reason=reason
    )


def groups(text: Text) -> pd.DataFrame:
    """With what the comparison sets aside: length and pitch, as geometric means."""
    kept = recordings(text).query("not excluded")
    logs = kept[["seconds", "pitch_hz"]].transform("log")
    speakers = logs.groupby([kept["group"], kept["speaker"]], sort=False).mean()
    counts = kept.groupby("group", sort=False)["speaker"].agg(speakers="nunique", recordings="size")
    means = speakers.groupby("group").mean().transform("exp")
    return pd.DataFrame(counts).join(means).reset_index()
