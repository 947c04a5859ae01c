"""LibreOffice, to lay out a Word file and to calculate a workbook."""

import shutil
import subprocess

import pytest


def converted(paths, ending):
    """The new files, in the same order."""
    if shutil.which("soffice") is None:
        pytest.skip("LibreOffice is not on the PATH. Install its Writer and its Calc.")
    folder = paths[0].parent / "converted"
    profile = f"-env:UserInstallation={(paths[0].parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True)
    return [folder / f"{each.stem}.{ending}" for each in paths]
