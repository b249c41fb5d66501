"""What an import did not carry over as it was."""

from earmark_analysis.document.wording import joined


class Notes:
    """Each is given once, with all the pages that it concerns."""

    def __init__(self) -> None:
        self._pages: dict[str, dict[str, None]] = {}
        self._grave: set[str] = set()

    def add(self, text: str, *pages: str, is_grave: bool = False) -> None:
        """A grave one can change the results."""
        self._grave |= {text} if is_grave else set()
        self._pages.setdefault(text, {}).update(dict.fromkeys(pages))

    def texts(self) -> list[str]:
        """The grave ones first, and last those that concern no page."""
        order = sorted(self._pages.items(), key=lambda n: (n[0] not in self._grave, not n[1]))
        return [
            f"Page{'s' * (len(pages) > 1)} {joined(pages, most=3)}: {text}" if pages else text
            for text, pages in order
        ]
