"""The pages that play no trials: texts, consent, volume, and the last page with its questions."""

import re
import unicodedata
from html import escape
from typing import Any

from earmark_analysis.errors import listing
from earmark_experiments.protocol.types.schema import is_number
from earmark_experiments.protocol.webmushra.markup import converted
from earmark_experiments.protocol.webmushra.pages import Page, as_text, unique
from earmark_experiments.protocol.webmushra.tasks import points_of

#: Of one of the player's words.
LONGEST_WORDING = 500
_QUESTION_KEYS = {"type", "name", "label", "optional", "min", "max", "response"}


def as_name(text: str, otherwise: str) -> str:
    """Fit for a slug, a part or a question, with room for a number."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"[^A-Za-z0-9_-]+", "-", letters)[:44].strip("-_") or otherwise


def headed(name: str, markdown: str) -> str:
    heading = converted(f"<h2>{escape(name)}</h2>").markdown if name else ""
    return "\n\n".join(filter(None, [heading, markdown]))


def text_part(page: Page) -> dict[str, Any]:
    return {"paradigm": "text", "title": page.name, "text": page.content.markdown}


def volume_words(page: Page) -> dict[str, str]:
    """For Earmark's own sound check. A text that is too long for it is left to `text_part`."""
    page.note(
        "Earmark's sound check takes its place, before all parts. Listeners set their device's "
        "volume on a chime as loud as the clips, so `stimulus` and `defaultVolume` are not used."
    )
    text = page.content.spelt_out
    return {"sound": page.name, "sound_text": text} if len(text) <= LONGEST_WORDING else {}


def ending(page: Page, taken: set[str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The part that a `finish` page needs, if any, and the words of the player's last page."""
    if page.is_on("showResults"):
        page.note("Listeners are not shown their results.")
    popup = page.markup(page.keys.get("popupContent"))
    if popup.addresses:
        page.note("The last page holds no links, so those of `popupContent` are written out.")
    last = popup.spelt_out
    if len(last) > LONGEST_WORDING:
        page.note(f"`popupContent` is left out, as it has over {LONGEST_WORDING} characters.")
        last = ""
    entries, content = page.keys.get("questionnaire") or [], page.content
    if not isinstance(entries, list) or not all(isinstance(one, dict) for one in entries):
        raise page.fault("`questionnaire` must list its questions. Begin each with a dash.")
    if questions := [found for entry in entries if (found := _question(page, entry, taken))]:
        if content.plain:
            page.note(
                "Its text comes on a page before the questions. If it holds a completion code, "
                "move that to `popupContent`, or listeners may leave without finishing."
            )
        part = {"paradigm": "questionnaire", "title": page.name, "instructions": content.markdown}
        return part | {"questions": questions}, {"finished_text": last}
    if last or len(content.plain) > LONGEST_WORDING or re.search(r"\]\(|<\w+:", content.markdown):
        return text_part(page) if content.plain else {}, {"finished_text": last}
    return {}, {"finished": page.name, "finished_text": content.plain}


def _question(page: Page, entry: dict[str, Any], taken: set[str]) -> dict[str, Any]:
    kind, given = as_text(entry.get("type")), as_text(entry.get("name"))
    if kind not in ("text", "long_text", "number", "likert"):
        page.note(f"The question '{given}' is left out, as webMUSHRA has no type `{kind}`.")
        return {}
    name = unique(as_name(given, "question"), taken)
    if name != given:
        page.note(f"The question '{given}' is called '{name}'.")
    for key in sorted(entry.keys() - _QUESTION_KEYS):
        page.note(f"`{key}` of the question '{name}' is not carried over.")
    question: dict[str, Any] = {"name": name, "type": "text"}
    question["question"] = page.markup(entry.get("label")).spelt_out or given or name
    if entry.get("optional") in (True, "1"):
        question["optional"] = True
    if kind == "number":
        limits = {key: entry[key] for key in ("min", "max") if is_number(entry.get(key))}
        return question | {"type": "number"} | limits
    if kind == "likert":
        return question | {"type": "choice", "choices": _choices(page, name, entry.get("response"))}
    return question


def _choices(page: Page, name: str, response: Any) -> list[str]:
    points = points_of(page, response)
    choices = [label or value for value, label in points]
    if len(set(choices)) < len(choices):
        choices = [f"{value} {label}".strip() for value, label in points]
    choices = [choice.replace("|", "/") for choice in choices]
    pairs = zip(choices, points, strict=True)
    if changed := [f"'{c}' for '{v}'" for c, (v, _) in pairs if v and c.lower() != v.lower()]:
        page.note(f"The question '{name}' stores its labels as answers: {listing(changed, 5)}.")
    return choices
