"""Names and writes that must hold on Windows too."""

import sys
from pathlib import Path

import pytest

from assess_core import AssessError
from assess_core.output.files import check_writable, file_stem


@pytest.mark.parametrize("name", ["CON", "nul", "Aux.", "prn", "COM1", "lpt²"])
def test_no_file_is_named_after_a_windows_device(name):
    assert file_stem(name) == f"{name.lower().rstrip('.')}-file"


def test_other_names_lose_only_what_a_system_would_refuse():
    assert file_stem('Con: "Zoë" <1/2>?') == "con-zoë-1-2"
    assert file_stem("control") == "control"


def test_a_file_that_another_program_holds_is_refused_before_the_work(tmp_path, monkeypatch):
    (file := tmp_path / "scores.xlsx").write_bytes(b"before")
    check_writable(file)
    if sys.platform == "win32":
        import _winapi as windows

        held = windows.CreateFile(
            str(file), windows.GENERIC_READ, 0, 0, windows.OPEN_EXISTING, 0, 0
        )
    else:

        def refuse(*_):
            raise PermissionError

        monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(AssessError, match="open in another program"):
        check_writable(file)
    windows.CloseHandle(held) if sys.platform == "win32" else monkeypatch.undo()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"before"]
