"""An empty Word document on A4, with the styles that a report uses."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

_PAGE, _MARGIN = (Mm(210), Mm(297)), Mm(21)
TEXT_WIDTH, TEXT_HEIGHT = ((side - 2 * _MARGIN) / Pt(1) for side in _PAGE)  # in points
TABLE_STYLE = "Report Table"
_INK, _SOFT, _ACCENT = "000000", "4A555C", "0B6E75"
# In points: the size of the letters, and the space before and after. Then the colour.
STYLES = {
    "Normal": (10, 4, 4, _INK),
    "Title": (18, 0, 4, _INK),
    "Heading 1": (14, 16, 5, _INK),
    "Heading 2": (11.5, 10, 3, _ACCENT),
    "Heading 3": (10, 8, 3, _INK),
    "Caption": (9, 7, 3, _INK),
    "Answer": (11.5, 2, 6, _INK),
    "Remark": (10, 3, 3, _INK),
    "Small Print": (8.5, 3, 4, _SOFT),
    "Reference": (9, 0, 3, _INK),
    "Table Text": (8.5, 1.5, 1.5, _INK),
    "Code": (8, 0, 5, _INK),
    "Figure": (10, 6, 0, _INK),
    "Footer": (8, 0, 0, _SOFT),
}
_RULE = 'w:val="single" w:space="0" w:color="000000"'
_BAR = '<w:pBdr><w:left w:val="single" w:sz="12" w:space="5" w:color="85909A"/></w:pBdr>'
# Rules above and below the table and under its headings, as journals set one.
_TABLE = f"""<w:style w:type="table" w:customStyle="1" w:styleId="ReportTable">
<w:name w:val="{TABLE_STYLE}"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top w:sz="8" {_RULE}/><w:bottom w:sz="8" {_RULE}/></w:tblBorders>
<w:tblCellMar><w:left w:w="60" w:type="dxa"/><w:right w:w="60" w:type="dxa"/></w:tblCellMar>
</w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr><w:b/></w:rPr>
<w:tcPr><w:tcBorders><w:bottom w:sz="4" {_RULE}/></w:tcBorders></w:tcPr></w:tblStylePr></w:style>"""


def element(xml: str) -> Any:
    """From our own XML, which must hold no text of the user's."""
    return parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>")[0]


def add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """A number that Word keeps up to date."""
    for xml in (
        '<w:fldChar w:fldCharType="begin"/>',
        f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>',
        '<w:fldChar w:fldCharType="separate"/>',
        f'<w:t xml:space="preserve">{shown}</w:t>',
        '<w:fldChar w:fldCharType="end"/>',
    ):
        paragraph.add_run().element.append(element(xml))


def _add_styles(styles: Any) -> None:
    for name, (size, before, after, colour) in STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style, spacing = styles[name], styles[name].paragraph_format
        for preset in style.element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr | w:rPr/w:i"):
            preset.getparent().remove(preset)
        style.font.name = "Courier New" if name == "Code" else "Arial"
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    styles["Answer"].font.bold = styles["Title"].font.bold = True
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Figure"].paragraph_format.keep_with_next = True
    styles["Remark"].element.pPr.insert(0, element(_BAR))
    styles["Remark"].paragraph_format.left_indent = Pt(7)
    styles["Reference"].paragraph_format.left_indent = Pt(14)
    styles["Reference"].paragraph_format.first_line_indent = Pt(-14)
    styles.element.append(element(_TABLE))
    for language in styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:val"), "en-GB")


def new_document(title: str, footer: str) -> Document:
    document = docx.Document()
    _add_styles(document.styles)
    page, about = document.sections[0], document.core_properties
    page.page_width, page.page_height = _PAGE
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    page.footer.paragraphs[0].text = f"{footer} Page "
    add_field(page.footer.paragraphs[0], "PAGE", "1")
    about.title, about.author, about.comments = title, "", ""
    about.created = about.modified = datetime.now(UTC)
    # Otherwise Word opens it as a file of 2010, with some of its tools switched off.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    return document
