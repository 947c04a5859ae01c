"""Charts as files for print: PNG at 300 dpi, SVG and PDF."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from assess_core.errors import AssessError
from assess_core.output.charts.kinds import ChartData

IMAGE_FORMATS = {"png": "PNG", "svg": "SVG", "pdf": "PDF"}


def figure_format(path: str | Path, figures: int) -> str:
    """By the name's ending. `figures` is how many were asked for by name."""
    ending = Path(path).suffix.lower()[1:]
    if ending not in (*IMAGE_FORMATS, "zip"):
        raise AssessError(
            f"The name “{path}” does not say which format you want. End it in .png, .svg or .pdf "
            "(one figure), or in .zip (every figure in all three).",
            setting="figures",
        )
    if ending != "zip" and figures > 1:
        raise AssessError(
            "An image holds one figure. For several, end the name in .zip.", setting="figures"
        )
    return ending


def image_bytes(chart: ChartData, image_format: str) -> bytes:
    from assess_core.output.charts.print_renderer import printed

    return printed(chart, image_format)


def figures_bytes(charts: Mapping[str, ChartData], ending: str) -> bytes:
    """An image holds the first."""
    if ending in IMAGE_FORMATS:
        return image_bytes(next(iter(charts.values())), ending)
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as folder:
        for key, chart in charts.items():
            for each in IMAGE_FORMATS:
                folder.writestr(f"{key}.{each}", image_bytes(chart, each))
    return stream.getvalue()
