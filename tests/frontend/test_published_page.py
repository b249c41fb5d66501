import soundfile
from django.template.loader import render_to_string

from earmark_experiments.services.publishing.samples import Grid, Row, Score
from tests.support.studies import RATE, tone


def test_it_plays_one_clip_at_a_time_from_a_file_on_a_phone(page, tmp_path):
    soundfile.write(tmp_path / "clip.flac", tone(seconds=20), RATE)
    rows = [Row(name, [Score("4.10", "3.90 to 4.30")], ["clip.flac"] * 9) for name in ("a", "<b>")]
    grid = Grid("", ["Mean rating"], [f"s{number}" for number in range(9)], rows)
    html = render_to_string("published/index.html", {"parts": [{"name": "mos", "grids": [grid]}]})
    (tmp_path / "index.html").write_text(html, "utf-8")
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto((tmp_path / "index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for name in ("a, s0", "<b>, s8"):
        page.get_by_role("button", name=f"Play {name}").click()
    page.wait_for_function("[...document.querySelectorAll('audio')].at(-1).currentTime > 0")
    assert page.evaluate("document.querySelector('audio').paused")
