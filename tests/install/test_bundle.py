"""What goes into the Windows zip. `make test-bundle` runs the real one."""

import zipfile

import pytest

from bundle import build


def wheel(folder, name, *files, terms="MIT"):
    about = f"{name}-1.0.dist-info"
    texts = {
        **dict.fromkeys((file.replace("INFO", about) for file in files), name),
        f"{about}/METADATA": f"Name: {name}\nVersion: 1.0\nLicense-Expression: {terms}\n",
    }
    for file, text in {**texts, f"{about}/RECORD": "\n".join(texts)}.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")


def zipped(folder):
    build.write_zip(list(build.wheel_packages(folder)), folder / "a.zip")
    with zipfile.ZipFile(folder / "a.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_it_keeps_code_and_licences_and_drops_tests_headers_and_the_builders_paths(tmp_path):
    needed = "sums/core.pyd", "sums/testing/a.py"
    unneeded = "sums/tests/a.py", "sums/a.h", "bin/sums.exe", "INFO/direct_url.json"
    wheel(tmp_path, "sums", *needed, *unneeded, "INFO/licenses/LICENSE", "INFO/licenses/b/LICENSE")
    files = zipped(tmp_path)
    inside = {n.removeprefix("program/packages/") for n in files if "packages/" in n}
    assert inside == {*needed, "sums-1.0.dist-info/METADATA"}
    assert files["licences/sums/1 LICENSE"] == files["licences/sums/2 LICENSE"] == b"sums"
    assert files["licences/Contents.txt"] == b"sums 1.0: MIT\r\n"
    assert {name for name in files if "/" not in name} == {"Start Assess.cmd", "Read me.txt"}
    start = files["Start Assess.cmd"]  # Windows loses its place in a script with bare line feeds
    assert start.count(b"\n") == start.count(b"\r\n") > 0


def test_a_package_without_its_licence_stops_the_build(tmp_path):
    wheel(tmp_path, "sums", "sums.py")
    with pytest.raises(SystemExit, match="sums comes without the text of its licence"):
        zipped(tmp_path)


def test_a_name_that_leaves_too_little_room_for_the_folder_stops_the_build(tmp_path):
    wheel(tmp_path, "sums", "INFO/LICENSE", "x" * 120)
    with pytest.raises(SystemExit, match="longer than"):
        zipped(tmp_path)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("python.exe", "program/python.exe"),
        ("Library/bin/sqlite3.dll", "program/sqlite3.dll"),
        ("Lib/json/tool.py", "program/Lib/json/tool.py"),
        ("Library/bin/openssl.exe", None),
        ("Lib/test/support.py", None),
        ("python312.pdb", None),
    ],
)
def test_pythons_files_go_where_windows_finds_them(name, place):
    assert build.place_in_python(name) == place
