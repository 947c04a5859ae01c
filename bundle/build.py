"""Builds the zip that starts Assess on Windows by a double click: python -m bundle.build

It needs micromamba and uv, and runs no Windows program, so it works on Linux.
"""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path, PurePosixPath
from string import Template
from tempfile import TemporaryDirectory

from assess_core import __version__

HERE = Path(__file__).parent
ZIP = HERE.parent / "dist" / f"Assess-{__version__}-Windows.zip"
PYTHON = "3.12"
START = "Start Assess.cmd"
PROGRAM = "program"
PACKAGES = f"{PROGRAM}/packages"

# Windows opens paths of up to 259 characters. What the zip does not use is left for its folder.
LONGEST_NAME = 119
LONGEST_FOLDER = 259 - LONGEST_NAME

# Python's installers, its desktop windows, and certificates, which only a client needs.
_UNUSED_CONDA = {"pip", "setuptools", "wheel", "packaging", "tk", "tzdata", "ca-certificates", "vc"}
# Streamlit loads these only for its own kinds of chart. Assess draws with Plotly.
_UNUSED_WHEELS = ("altair", "pydeck")
# `platform` works without _wmi, which calls a function that Wine 8 lacks.
_UNUSED_IN_PYTHON = re.compile(
    r"""^Lib/(test|idlelib|tkinter|turtledemo|ensurepip|venv|lib2to3|pydoc_data|site-packages)/
    | ^DLLs/(_test|_ctypes_test|_tkinter|_wmi|xxlimited) | /__pycache__/ | ^api-ms-win-""",
    re.VERBOSE,
)
_UNUSED_IN_WHEELS = re.compile(
    r"""^(bin|etc|share)/ | ^\. | /(tests|include|__pycache__|\.agents|labextension)/
    | \.(a|c|cc|cpp|h|hpp|lib|pdb|pxd|pxi|pyi|pyx|tp)$
    | \.dist-info/(licenses/|sboms/|direct_url\.json|uv_)
    | ^pyarrow/[^/]*flight | ^PIL/_avif | ^plotly/package_data/widgetbundle""",
    re.VERBOSE,
)
_LICENCE = re.compile(r"(?i)\.dist-info/(licenses/|licen[cs]e|copying|notice)")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    terms: str
    licences: list[Path]
    files: dict[str, Path]  # by their names in the zip


def _uv(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


def install_wheels(folder: Path, *arguments: str | Path) -> None:
    """uv reads a requirement's conditions as Windows would; pip reads them for this machine."""
    windows = "--python-platform", "windows", "--python-version", PYTHON, "--only-binary", ":all:"
    _uv("pip", "install", "--python", sys.executable, "--target", folder, *windows, *arguments)


def place_in_python(name: str) -> str | None:
    """Where a file of a conda package goes, if it is needed."""
    path = PurePosixPath(name)
    if _UNUSED_IN_PYTHON.search(name):
        return None
    if name == "python.exe" or path.parts[0] in ("Lib", "DLLs"):
        return f"{PROGRAM}/{name}"
    # Beside python.exe, a DLL is found without a change to the PATH.
    if path.suffix == ".dll" and not _UNUSED_IN_PYTHON.search(path.name):
        return f"{PROGRAM}/{path.name}"
    return None


def conda_packages(prefix: Path) -> Iterator[Package]:
    for record in sorted(prefix.glob("conda-meta/*.json")):
        about = json.loads(record.read_text(encoding="utf-8"))
        if about["name"] not in _UNUSED_CONDA:
            texts = Path(about["extracted_package_dir"], "info", "licenses").rglob("*")
            files = {to: prefix / name for name in about["files"] if (to := place_in_python(name))}
            licences = sorted(filter(Path.is_file, texts))
            yield Package(about["name"], about["version"], about["license"], licences, files)


def wheel_packages(folder: Path) -> Iterator[Package]:
    for wheel in distributions(path=[str(folder)]):
        names = [file.as_posix() for file in wheel.files or () if ".." not in file.parts]
        kept = [n for n in names if n.startswith("assess_core/") or not _UNUSED_IN_WHEELS.search(n)]
        named = [each for each in wheel.metadata.get_all("License", []) if len(each.split()) == 1]
        terms = wheel.metadata.get_all("License-Expression", named)
        yield Package(
            wheel.name,
            wheel.version,
            next(iter(terms), "see its licence"),
            [folder / name for name in names if _LICENCE.search(name)],
            {f"{PACKAGES}/{name}": folder / name for name in kept},
        )


def licence_files(packages: list[Package]) -> dict[str, Path]:
    """Some wheels only name their licence. OpenSSL's package has the same text."""
    standard = {
        "Apache-2.0": [text for p in packages if p.name == "openssl" for text in p.licences]
    }
    files = {}
    for package in packages:
        texts = package.licences or standard.get(package.terms)
        if not texts and package.terms != "blessing":  # SQLite is in the public domain
            raise SystemExit(f"{package.name} comes without the text of its licence.")
        for number, text in enumerate(texts or (), start=1):
            files[f"licences/{package.name}/{number} {text.name}"] = text
    return files


def written_files(packages: list[Package]) -> dict[str, str]:
    words = {"version": __version__, "longest_folder": LONGEST_FOLDER}
    listed = sorted((f"{p.name} {p.version}: {p.terms}\n" for p in packages), key=str.lower)
    return {
        **{
            name: Template((HERE / name).read_text(encoding="ascii")).substitute(words)
            for name in (START, "Read me.txt")
        },
        "licences/Contents.txt": "".join(listed),
        # With this file Python ignores any other Python's settings and packages on the computer.
        f"{PROGRAM}/python._pth": "DLLs\nLib\npackages\n",
    }


def write_zip(packages: list[Package], path: Path) -> None:
    files = {name: file for package in packages for name, file in package.files.items()}
    files |= licence_files(packages)
    if len(longest := max(files, key=len)) > LONGEST_NAME:
        raise SystemExit(f"{longest} is longer than {LONGEST_NAME} characters.")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, text in written_files(packages).items():
            archive.writestr(name, text.replace("\n", "\r\n"))
        for name in sorted(files):
            archive.write(files[name], name)


def main() -> None:
    if shutil.which("micromamba") is None:
        raise SystemExit("The bundle's Python comes from conda-forge: put micromamba on the PATH.")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        create = "micromamba", "create", "--quiet", "--yes", "--platform", "win-64"
        channel = "--override-channels", "--channel", "conda-forge"
        subprocess.run(
            [*create, *channel, "-p", scratch / "python", f"python={PYTHON}"], check=True
        )
        _uv("build", "--wheel", "--python", sys.executable, "--out-dir", scratch, HERE.parent)
        (unused := scratch / "unused.txt").write_text("\n".join(_UNUSED_WHEELS), encoding="utf-8")
        install_wheels(scratch / "wheels", "--excludes", unused, *scratch.glob("*.whl"))
        packages = [*conda_packages(scratch / "python"), *wheel_packages(scratch / "wheels")]
        write_zip(packages, scratch / ZIP.name)
        ZIP.parent.mkdir(exist_ok=True)
        shutil.move(scratch / ZIP.name, ZIP)
    with zipfile.ZipFile(ZIP) as archive:
        sizes = [member.file_size / 1e6 for member in archive.infolist()]
    packed = ZIP.stat().st_size / 1e6
    print(f"{ZIP}: {packed:.0f} MB; unpacked, {sum(sizes):.0f} MB in {len(sizes):,} files")


if __name__ == "__main__":
    main()
