"""For a spread of designs and questions, every copy of a result says the same.

The copies are the author's pages, a link's pages, the report, the command's text, the reopened
study, the exported tables and the script.
"""

import json
import re
import runpy
import zipfile
from dataclasses import asdict, replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.findings.question import Question
from assess_core.output.sections import parts_of
from assess_core.output.sections.blocks import Text
from assess_core.output.sections.section import COMMAND, PAGE, REPORT
from assess_core.output.tables.table import ResultTable
from assess_core.storage.links import LinkStore
from assess_core.storage.settings import Browser
from pages._shared.session.visit import Entry
from tests.output.test_report import Page
from tests.pages.test_share import following
from tests.pages.visitor import Visitor

PAIR = ["lda", "stump"]
TABS = {"decisions": "Topic", "subgroups": "View"}
LABELS = {"Learner", "Model", "Pair", "Verdict", "Metric", "Split", "Data set", "Change"}
LABELS |= {"Column", "Subgroup"}


def patients(name, rows=120, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    table = pd.DataFrame(rng.normal(size=(rows, 2)) + ill[:, None], columns=["crp", "age"]).round(2)
    table = table.assign(
        site=rng.choice(["north", "south"], rows), state=np.where(ill, "ill", "well")
    )
    table.to_csv(name, index=False)
    return name


def trained(scheme, learners=PAIR, rows=120, **options):
    return lambda: ac.evaluate(patients("a.csv", rows), "state", learners, scheme=scheme, **options)


def predicted(name="p.csv", seed=0, models=("sharp", "blunt")):
    table = pd.read_csv(patients(name, seed=seed))
    chances = 1 / (1 + np.exp(0.5 - table[["crp", "age"]].set_axis(["sharp", "blunt"], axis=1)))
    chances.round(3).assign(site=table.site, actual=table.state).to_csv(name, index=False)
    return ac.from_predictions(name, "actual", list(models))


CASES = {
    "repeated k-fold": (trained(ac.KFold(2, 5), rows=80), {"by": ["site"]}),
    "k-fold, tuned": (
        trained(ac.KFold(3), ["knn:n_neighbors=1,9", "logistic"], importance=True),
        {"metric": "f1", "threshold": 0.3, "margin": 0.3},
    ),
    "hold-out": (
        trained(ac.HoldOut(0.5), [*PAIR, "naive_bayes"]),
        {"costs": {"fp": 1, "fn": 4}, "best_threshold": "cost"},
    ),
    "repeated hold-out": (
        trained(ac.RepeatedHoldOut(repeats=5)),
        {"metric": "auc", "positive": "well"},
    ),
    "5x2": (trained(ac.FiveByTwo()), {"metric": "mcc", "test": "five_by_two_f"}),
    "leave-one-out": (trained(ac.LeaveOneOut(), rows=30), {"confidence": 0.9}),
    "samples": (trained(ac.IndependentSamples(3)), {"metric": "brier"}),
    "three classes": (
        lambda: ac.evaluate("iris", learners=PAIR, scheme=ac.KFold(3)),
        {"metric": "recall"},
    ),
    "predictions": (
        predicted,
        {"best_threshold": "recall>=0.9", "prevalence": 0.05, "metric": "npv"},
    ),
    "two samples": (
        lambda: ac.compare_samples(predicted(models=["sharp"]), predicted("q.csv", 1, ["blunt"])),
        {"interval": "exact"},
    ),
    "counts": (lambda: ac.from_counts({"old": (66, 600), "new": (41, 500)}), {"metric": "error"}),
    "many data sets": (
        lambda: ac.evaluate_many(
            [patients(f"{n}.csv", seed=n) for n in range(3)], PAIR, scheme=ac.KFold(2)
        ),
        {"threshold": 0.3, "positive": "ill"},
    ),
}


def squeezed(text):
    return re.sub(r"\s", "", text)


def words_of(part, hidden=("label", "code")):
    for block in part.blocks:
        if isinstance(block, ResultTable) and not block.scrolls:
            yield from (squeezed("".join(row)) for row in block.words().to_numpy())
        elif isinstance(block, Text) and block.tone not in hidden:
            yield squeezed(block.text)


def on_screen(visitor, page):
    """A page's words, and the numbers of its charts."""
    stem, _, tab = page.partition("/")
    visitor.open(stem)
    if tab:
        visitor.set("button_group", TABS[stem], tab)
    charts = [json.loads(each.proto.spec)["data"] for each in visitor.app.get("plotly_chart")]
    return squeezed(visitor.text), charts


def page_of(part):
    return "summary" if part.section.page == "top" else part.section.page


def opens_on(part):
    """A page opens on the best learner or pair, and leaves a folded section shut."""
    section, each = part.section, part.section.each
    folded = section.folded(part.view) if callable(section.folded) else section.folded
    first = True
    if each:
        options = each.options(part.view.found)
        first = part.subject == options[min(options, key=lambda e: each.rank(part.view.found, e))]
    if PAGE not in section.shown or folded or not first:
        return False
    # A page scrolls through a long list of rows, which the report cuts short.
    blocks = section.blocks_for(replace(part.view, medium=PAGE))
    return not any(isinstance(block, ResultTable) and block.scrolls for block in blocks)


def printed(value, percent):
    return f"{100 * value:.1f}%" if percent else f"{value:.3f}".replace("-", "−")


@pytest.fixture(scope="module", params=CASES)
def study(request, tmp_path_factory):
    """Its files stay in the working folder, where its script looks for them."""
    make, asked = CASES[request.param]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        yield ac.Study(make(), Question(**asked))


def rounds_to(exact, written):
    """Whether a number is written so, as itself or as a percentage."""
    digits = len(written.partition(".")[2])
    value = float(written.replace("−", "-").replace(",", ""))
    return any(abs(scale * exact - value) <= 0.500001 * 10**-digits for scale in (1, 100))


def holds(line, cell):
    """Whether an exported line has the numbers of a cell on screen, next to each other."""
    written = re.findall(r"−?\d[\d,]*(?:\.\d+)?", cell)
    numbers = [each for each in line if not isinstance(each, str)]
    if cell.startswith("<"):
        return any(0 <= each < float(written[0]) for each in numbers)
    if cell.startswith("≥"):  # rounded up or down, whichever calls the same rows
        shown = Decimal(cell[2:].replace("−", "-"))
        return abs(numbers[0] - float(shown)) < 10.0 ** shown.as_tuple().exponent
    runs = zip(*(numbers[start:] for start in range(len(written))), strict=False)
    return not written or any(all(map(rounds_to, run, written)) for run in runs)


def cells_with_their_lines(screen, sheet, metric):
    """Each cell on screen, with the lines of the exported table that it can come from."""
    titles = set(screen) - LABELS - {"Against the baseline"}
    if len(sheet) == len(screen):
        for row, line in zip(screen.to_dict("records"), sheet.to_numpy(), strict=True):
            yield from ((row[title], [line]) for title in titles)
        return
    # The screen has one metric of the many, and may have the learners side by side.
    for _, row in screen.iterrows():
        lines = sheet[sheet.Metric.str.lower() == metric.lower()]
        for label in {"Data set", "Subgroup"} & set(screen):
            lines = lines[lines[label] == row[label]]
        for title in titles - {"Rows"}:
            yield row[title], lines[lines.Learner.isin([title, row.iloc[0]])].to_numpy()


def test_every_number_on_screen_is_the_rounded_number_of_the_exported_table(study):
    ac.write_tables(study, "a.zip", with_data=True)
    with zipfile.ZipFile("a.zip") as folder:
        sheets = {
            name[:-4]: pd.read_csv(folder.open(name), dtype={"Data set": str})
            for name in folder.namelist()
        }
    screens = {
        (part.section.export.key, part.subject): block
        for part in (*parts_of(study, COMMAND), *parts_of(study, PAGE))
        for block in (part.blocks if part.section.export else ())
        if isinstance(block, ResultTable)
    }
    metric = study.findings.subject().removeprefix("mean ")
    for (key, learner), table in screens.items():
        sheet = sheets[key][sheets[key].iloc[:, 0] == learner] if learner else sheets[key]
        for cell, lines in cells_with_their_lines(table.words(), sheet, metric):
            assert any(holds(line, cell) for line in lines), (key, cell)
    assert ("scores", "") in screens


@pytest.mark.slow
def test_every_copy_says_the_same(study, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ASSESS_STORE", str(tmp_path / "store"))
    record = study.findings.to_dict()

    ac.save_study(study, "a.assess")
    reopened = ac.open_study("a.assess")
    assert reopened.findings.to_dict() == record
    ac.write_script(reopened, "a.py")
    runpy.run_path("a.py")
    repeated = json.loads(capsys.readouterr().out)
    assert {key: repeated[key] for key in record} == record

    report, again = (Page(each.findings, with_data=True) for each in (study, reopened))
    assert (again.text, again.charts) == (report.text, report.charts)
    written = squeezed(report.text)
    command = squeezed(CliRunner().invoke(assess, ["open", "a.assess", "--full"]).stdout)
    author, reader = (
        Visitor(),
        following(LinkStore(tmp_path / "store", 500).add(study, Browser("someone"))),
    )
    author.visit.add(Entry(study.result, "Mine", settings={"question": asdict(study.question)}))
    parts, screens = list(parts_of(reopened, REPORT)), {}
    opening = list(filter(opens_on, parts))
    # A page's first tab comes before its others, since the chosen tab is remembered.
    for page in sorted(set(map(page_of, opening))):
        screens[page], linked = on_screen(author, page), on_screen(reader, page)
        assert linked[1] == screens[page][1], page
        for part in opening:
            for said in words_of(part) if page_of(part) == page else ():
                assert said in screens[page][0] and said in linked[0], part.section.key
    for part in parts:
        assert all(said in written for said in words_of(part)), part.section.key
        if COMMAND in part.section.shown:
            said = words_of(part, ("label", "small"))
            assert all(each in command for each in said), part.section.key

    # The JSON's own sentences and numbers, written out here without the product's help.
    sentences = [record["recommendation"]["text"], record["headline"]]
    shown = screens["summary"][0] + screens["verdicts"][0]
    for copy in (shown, written, command):
        assert all(squeezed(each) in copy for each in sentences)
    ac.write_tables(reopened, "a.xlsx")
    sheets = pd.read_excel("a.xlsx", None, engine="openpyxl")
    lines = sheets["Verdicts"].to_dict("records")
    for verdict, line in zip(record["verdicts"], lines, strict=True):
        deciding = verdict["low_adjusted"], verdict["p_adjusted"]
        if verdict["outcome"] == "equivalent":
            deciding = verdict["low"], None
        expected = np.array([verdict["difference"], *deciding], float)
        found = [line[column] for column in ("A minus B", "Low", "Adjusted p")]
        assert found == pytest.approx(expected, nan_ok=True)
    assert sheets["Verdicts"]["In words"].tolist() == [v["text"] for v in record["verdicts"]]
    for learner in record["learners"] if "design" in record else ():
        score = learner["metrics"][record["metric"]]
        numbers = [score[key] for key in ("value", "low", "high")]
        cells = "{}{}to{}".format(
            *(printed(each, study.findings.metric.percent) for each in numbers)
        )
        assert all(squeezed(learner["name"]) + cells in copy for copy in (shown, written, command))
        assert np.isclose(sheets["Scores"][["Score", "Low", "High"]], numbers).all(1).any()
    if "contingency" in screens:
        drawn = next(trace["text"] for trace in screens["contingency"][1][0] if "text" in trace)
        best = next(e for e in record["learners"] if e["name"] == study.findings.ranking[0])
        tables = sheets["Contingency tables"]
        exported = tables[tables.Learner == best["name"]].iloc[:, 2:].to_numpy()
        assert list(map(int, drawn)) == exported.ravel().tolist()
        mean = np.divide(best["contingency"], record["design"]["repeats"])
        assert np.abs(exported - mean).max() < 1
