"""The exported LaTeX compiles, whatever the names."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.output.tables.table import Export
from assess_core.output.writers.latex_text import escaped
from assess_core.output.writers.table_files import FORMATS

NAMES = ["age ≥ 65", "日本語 🙂", "Лес ą þ", r"[\input{x}] 5% & $_#^~"]
DOCUMENT = r"""\documentclass{article}\usepackage{array,booktabs,graphicx,longtable}
\begin{document}\input{tables}\end{document}"""


@pytest.fixture
def compiles(tmp_path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not on the PATH. Install Debian's texlive-latex-recommended.")

    def run():
        (tmp_path / "paper.tex").write_text(DOCUMENT)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]

    return run


def test_signs_and_accents_become_commands_and_other_letters_keep_their_number():
    assert escaped("≥ 5 µg, Dvořa\u0301k") == r"$\geq$ 5 $\mu$g, Dvo\v{r}ák"
    assert escaped("日") == r"\assessletter{日}{65E5}"


def test_every_table_of_a_result_compiles(compiles, tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(20) % 2
    columns = {name: rng.normal(truth).round(2) for name in NAMES}
    table = pd.DataFrame({**columns, "≤ limit": np.where(truth, *NAMES[:2])})
    learners = dict(zip(NAMES, ["lda", "stump", "logistic", "knn:n_neighbors=1,3"], strict=True))
    result = ac.evaluate(table, "≤ limit", learners, scheme=ac.KFold(2))
    ac.write_tables(result, tmp_path / "tables.tex", with_data=True)
    assert r"age $\geq$ 65" in (tmp_path / "tables.tex").read_text(encoding="utf-8")
    compiles()


def test_every_sign_of_the_common_blocks_and_a_very_wide_table_compile(compiles, tmp_path):
    codes = [*range(0x700), *range(0x1E00, 0x2800), *range(0xFB00, 0xFB07), 0xFEFF, 0x1F600]
    lines = ["".join(map(chr, codes[at : at + 20])) for at in range(0, len(codes), 20)]
    wide = pd.DataFrame([["a long name of a class"] * 200])
    tables = [Export("a", "≥", lambda: pd.DataFrame({"x": lines})), Export("b", "b", lambda: wide)]
    (tmp_path / "tables.tex").write_bytes(FORMATS[".tex"].content(tables))
    compiles()
