import pandas as pd
import soundfile
from click.testing import CliRunner

from earmark.cli import main
from tests.support.changed_speech import simulated_corpus


def test_the_report_is_written_and_its_prototypes_play(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    simulated_corpus(tmp_path, speakers=8)
    (tmp_path / "words.csv").write_text("file,word,start,end\n0-thanks-0.wav,$<all>,0,9\n")
    line = "compare-groups stimuli.csv --by style --groups stressed plain --labels words.csv"
    result = CliRunner().invoke(main, f"{line} --penalty 0.2 --out out", catch_exceptions=False)

    assert "stressed is louder at “$<all>”" in result.stdout
    effects = pd.read_csv("out/tables/effects.csv")
    assert list(effects)[:6] == ["parameter", "time", "mean_a", "mean_b", "d", "p_adjusted"]
    assert set(effects["parameter"]) == {"loudness", "tempo", "pitch", "harmonicity"}
    assert len(list(tmp_path.glob("out/figures/*.svg"))) == 3

    page.goto((tmp_path / "out/report.html").as_uri())
    assert "a penalty of 0.2" in page.inner_text("main")
    page.click("h1")
    played = page.evaluate(
        """() => Promise.all([...document.querySelectorAll("audio")].map(
            async (sound) => { await sound.play(); return sound.duration; }))"""
    )
    files = [f"out/audio/prototype-{name}.wav" for name in ("stressed", "plain")]
    assert [round(seconds, 2) for seconds in played] == [
        round(soundfile.info(file).duration, 2) for file in files
    ]


def test_too_few_speakers_exits_2_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated_corpus(tmp_path, speakers=1, takes=3)
    line = "compare-groups stimuli.csv --by style --groups stressed plain --out out"
    result = CliRunner().invoke(main, line)
    assert result.exit_code == 2
    assert "too few speakers" in result.stderr
    assert not (tmp_path / "out").exists()
