"""The main table as a Word document, from which it can be pasted with its bold and its marks."""

import zipfile
from typing import IO

from earmark_analysis.document.blocks import MainTable
from earmark_analysis.renderers.formatting import fit_for_xml
from earmark_analysis.renderers.html import fill_template

_SCHEMAS = "http://schemas.openxmlformats.org"
_PACKAGING = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Override PartName="/word/document.xml" ContentType="application/'
        'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    ),
    "_rels/.rels": (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_SCHEMAS}/officeDocument/2006/relationships/'
        'officeDocument" Target="word/document.xml"/></Relationships>'
    ),
}


def write_word(file: IO[bytes], table: MainTable) -> None:
    body = fit_for_xml(fill_template("table.docx.jinja", {"table": table}))
    with zipfile.ZipFile(file, "w") as package:
        for name, xml in {**_PACKAGING, "word/document.xml": body}.items():
            # A bare ZipInfo has a fixed date, so the same table gives the same file.
            declared = f'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n{xml}'
            package.writestr(zipfile.ZipInfo(name), declared, zipfile.ZIP_DEFLATED)
