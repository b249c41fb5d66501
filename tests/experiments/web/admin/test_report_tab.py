from bs4 import BeautifulSoup

from earmark_experiments.services.studies.lifecycle import close_study
from tests.support.experimenters import HOME, body, text, work
from tests.support.listeners import ApiListener


def test_clips_go_by_printed_names_and_a_cell_plays_its_own_system(own, http, client, quickly):
    design = {"type": "all-pairs", "condition": "system", "item": "sentence"}
    part = {"name": "ab", "paradigm": "preference", "design": design}
    study = own(parts=[part | {"analysis": {"names": ["alpha=Ours"]}}], screening=False)
    ApiListener(http).finish("first")
    close_study(study)
    work()
    page = BeautifulSoup(text(client.get(f"{HOME}report/")), "html.parser")
    played = {
        row.td.text: [one["aria-label"].split("-")[0] for one in row("a", "play")]
        for row in page.select(".findings table > tr")
    }
    assert played == {"Ours": ["Play alpha"], "beta": ["Play beta"], "gamma": ["Play gamma"]}
    clips = text(client.get(page.find("a", string="Ours / beta")["href"]))
    assert "Percent preferring Ours to beta:" in clips
    assert page.source["srcset"].endswith("-column.svg")
    assert body(client.get(page.source["srcset"]))
