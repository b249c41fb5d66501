"""Chooses the figure and the tables with which a report opens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from earmark_analysis.document.blocks import Figure, Place, Section
from earmark_analysis.document.charts import PAGE_HEIGHT
from earmark_analysis.reports.main_table import main_figure, main_tables, measures_of
from earmark_analysis.reports.parts import PartAnalysis
from earmark_analysis.reports.shared_sections import TALLEST_IN_PAIRS


def page_one(parts: Sequence[PartAnalysis], sections: Mapping[str, list[Section]]) -> list[Section]:
    """What it needs besides the parts' own `sections`, which are rearranged for it.

    Its figure is that of the planned comparisons, or else the main one. For that, a lone analysis
    gives up its own first figure. A part's figure stays in its chapter, and so among its files.
    """
    measures = measures_of(parts)
    tables = list(main_tables(measures))
    has_room_beside = len(tables) == 1 and tables[0].narrow
    planned = _lead_with_the_plan(list(sections.values()), narrow=has_room_beside)

    is_alone = len(parts) == 1 and (len(parts[0].analyses) == 1 or not measures)
    own = sections[parts[0].context.name] if is_alone else []
    taken = _take_first_figure(own, TALLEST_IN_PAIRS if measures else PAGE_HEIGHT)
    added = [Section("", tables, Place.OPENING)] * bool(tables)
    if figure := taken or main_figure(measures):
        if has_room_beside and len(measures) == 1 and not planned:
            # Where it only stands in for a taller one, that one serves as the wide drawing.
            figure = replace(figure, narrow=True, both_widths=bool(taken) or not own)
        section = Section("", [figure], Place.ANSWER if planned else Place.OPENING)
        if taken:
            own.append(section)
        else:
            added.insert(0, section)
    return added


def _lead_with_the_plan(chapters: Sequence[list[Section]], *, narrow: bool) -> bool:
    """Whether a figure of planned comparisons opens. Several would crowd the main table out."""
    places = [
        (own, n) for own in chapters for n, one in enumerate(own) if one.place == Place.OPENING
    ]
    is_single = sum(len(own[n].blocks) for own, n in places) == 1
    for own, n in places:
        if not is_single:
            own[n] = replace(own[n], place=Place.ANSWER)
        elif narrow and isinstance(figure := own[n].blocks[0], Figure):
            own[n] = replace(own[n], blocks=[replace(figure, narrow=True)])
    return is_single


def _take_first_figure(sections: list[Section], tallest: float) -> Figure | None:
    """Remove the first figure of the details, if it is short enough."""
    for place, section in enumerate(sections):
        for block in section.blocks if section.place == Place.DETAILS else ():
            if isinstance(block, Figure):
                if block.height > tallest:
                    return None
                rest = [other for other in section.blocks if other is not block]
                sections[place : place + 1] = [replace(section, blocks=rest)] * bool(rest)
                return block
    return None
