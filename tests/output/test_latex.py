"""The exported LaTeX compiles whatever the names, and prints as a paper's tables do."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import assess_core as ac
from assess_core.output.tables.kinds import ESTIMATE, P_VALUE, Measured
from assess_core.output.tables.table import Column, Export, ResultTable, stacked
from assess_core.output.writers.latex_text import escaped
from assess_core.output.writers.table_files import FORMATS
from assess_core.stats.metrics import METRICS

NAMES = ["age ≥ 65", "日本語 🙂", "Лес ą þ", r"[\input{x}] 5% & $_#^~"]
# The log then lists what is on each page.
DOCUMENT = r"""\documentclass[%s]{article}\usepackage{array,booktabs,graphicx,longtable}
\tracingoutput=1 \showboxdepth=99 \showboxbreadth=99999
\begin{document}\input{tables}\end{document}"""


@pytest.fixture
def compiles(tmp_path):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not on the PATH. Install Debian's texlive-latex-recommended.")

    def run(options="10pt", *, fits=True):
        """The letters and digits of each page."""
        (tmp_path / "paper.tex").write_text(DOCUMENT % options)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert not (fits and re.findall("Overfull.*|Float too large.*", log))
        pages = log.split("Completed box being shipped out")[1:]
        # A longtable runs off its page with no warning, by squeezing the page's last glue.
        assert not any(re.search(r"vbox\(5\d\d.*glue set - \d\d", page) for page in pages)
        return ["".join(re.findall(r"(?m)^\.+\\OT1/\S+ (\w)$", page)) for page in pages]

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
    assert "U65E5" in compiles(fits=False)[0]  # a letter's number is wider than the letter


def test_every_sign_of_the_common_blocks_and_a_very_wide_table_compile(compiles, tmp_path):
    codes = [*range(0x700), *range(0x1E00, 0x2800), *range(0xFB00, 0xFB07), 0xFEFF, 0x1F600]
    lines = ["".join(map(chr, codes[at : at + 20])) for at in range(0, len(codes), 20)]
    wide = pd.DataFrame([["a long name of a class"] * 200])
    tables = [Export("a", "≥", lambda: pd.DataFrame({"x": lines})), Export("b", "b", lambda: wide)]
    (tmp_path / "tables.tex").write_bytes(b"".join(FORMATS[".tex"].content([t]) for t in tables))
    assert "".join(compiles(fits=False)).count("alongnameofaclass") >= 200


def written(table, folder, **declared):
    content = FORMATS[".tex"].content([Export("key", "Title", lambda: table, **declared)])
    (folder / "tables.tex").write_bytes(content)
    return content.decode()


def estimates(title, rows):
    return Column(title, [Measured(METRICS["recall"], 0.5, 0.25, 0.75)] * rows, ESTIMATE)


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_every_piece_and_page_of_a_split_table_says_whose_rows_they_are(size, compiles, tmp_path):
    def part(learner):
        labels = [Column("Site", [*"NS"] * 15), Column("Ward", [f"w{n // 2}x" for n in range(30)])]
        scores = [estimates(f"Score{letter}", 30) for letter in "ABCDEFGHI"]
        return ResultTable(lambda: [Column("Learner", learner, constant=True), *labels, *scores])

    text = written(stacked([part("Oak"), part("Elm")]), tmp_path)
    pieces, pages = text.count(r"\begin{longtable}"), compiles(size)
    assert pieces > 1
    assert all(re.match(r"Table1Title.*?SiteWard(Score.)+Learner(Oak|Elm)", p) for p in pages)
    assert "".join(pages).count("Sw14x") == 2 * pieces
    assert "".join(pages).count("500250750") == 2 * 30 * 9


def test_numbers_line_up_and_the_caption_says_what_they_are(tmp_path):
    columns = [Column("Name", ["1st", "2nd"]), Column("p", [0.002, 0.83], P_VALUE)]
    text = written(ResultTable(lambda: [*columns, estimates("x", 2)]), tmp_path, confidence=0.9)
    assert re.findall(r"ragged(\w+)", text) == ["right", "left", "left"]
    assert r"2nd & 0.83\hphantom{0} & 50.0\%\linebreak{}(25.0, 75.0) \\" in text
    assert r"{Title. Metric: Recall. In parentheses: 90\% intervals.}\label{tab:key}" in text


def test_names_without_a_space_stay_within_the_page(compiles, tmp_path):
    names = ["W" * 150, "resnet_50/" * 12]
    result = ac.from_counts({name: (9, 1 + n, 2, 8) for n, name in enumerate(names)})
    ac.write_tables(result, tmp_path / "tables.tex")
    assert "W" * 150 in "".join(compiles())


def test_short_tables_print_in_a_paper_of_two_columns(compiles, tmp_path):
    ac.write_tables(ac.from_counts({"old": (66, 600), "new": (41, 500)}), tmp_path / "tables.tex")
    assert "new918" in compiles("twocolumn")[0]  # 459 of 500 are right


def test_long_listings_are_named_and_left_out_unless_asked_for_alone(compiles, tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    models = {f"model{n}": 1 / (1 + np.exp(-rng.normal(truth - 0.5))) for n in range(3)}
    result = ac.from_predictions(pd.DataFrame({"truth": truth, **models}), "truth")
    ac.write_tables(result, tmp_path / "tables.tex")
    pages = compiles()
    printed, _, rest = "".join(pages).partition("Toolongtoprint")
    assert len(pages) < 10 and "Verdicts" in printed and "NPV" not in printed
    assert "Cut" in rest and "Predictionsbyrow" in rest and "ExcelandCSV" in rest
    ac.write_tables(result, tmp_path / "tables.tex", only="predictions")
    assert "\n200 & " in (tmp_path / "tables.tex").read_text(encoding="utf-8")
