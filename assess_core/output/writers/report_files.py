"""The formats of a report, by the ending of its file's name."""

from datetime import datetime
from pathlib import Path

from assess_core._version import __version__
from assess_core.errors import AssessError
from assess_core.output.writers.report import Report


def is_word(path: str | Path) -> bool:
    """Otherwise it is HTML."""
    ending = Path(path).suffix.lower()
    if ending not in (".docx", ".html", ".htm"):
        raise AssessError(
            f"Assess cannot write a report as “{path}”. End the name in .docx for Word, or in "
            ".html for a browser. Both can save a PDF.",
            setting="report",
        )
    return ending == ".docx"


def word_bytes(report: Report) -> bytes:
    from assess_core.output.writers.word import brief, document, paper

    today = datetime.now().astimezone()
    made = f"Made with Assess {__version__} on {today.day} {today:%B %Y}, with no rows of the data."
    written = document.WordDocument(report.title, made)
    (brief.write_brief if report.one_page else paper.write_paper)(written, report)
    return written.content()
