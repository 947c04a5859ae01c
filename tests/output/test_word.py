"""The report in Word, and the figures for print."""

import io
import re
import zipfile
from xml.etree import ElementTree

import docx
import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import assess_core as ac
from assess_core.output.charts.kinds import Axis, Look, Plot, Series
from assess_core.output.charts.print_renderer import printed
from assess_core.output.charts.scores import contingency_map
from assess_core.output.sections import charts_of
from tests.cli.test_commands import call
from tests.output.hospitals import hospital
from tests.output.office import converted
from tests.output.test_report import Page

NAMES = ["</w:t><w:br/>&amp;", "$\\frac{$ 5%", "_under {PAGE} 漢字", "bell\x07"]


class Word:
    def __init__(self, path):
        self.document = docx.Document(path)
        self.tables = [
            [[c.text for c in row.cells] for row in t.rows] for t in self.document.tables
        ]
        self.cells = [cell for table in self.tables for row in table for cell in row]
        self.text = "\n".join([*(each.text for each in self.document.paragraphs), *self.cells])
        self.descriptions = self.document.element.xpath("//wp:docPr/@descr")

    def styled(self, name):
        return [each.text for each in self.document.paragraphs if each.style.name == name]

    def lines(self, first):
        """The other cells of each row that starts so."""
        rows = (row for table in self.tables for row in table if row[0].startswith(first))
        return [[each.replace("\n", " ") for each in row[1:]] for row in rows]


def written(results, path, **options):
    ac.write_report(results, path, **options)
    return Word(path)


def vendors(count=25, name="Vendor {}"):
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.4
    risks = 1 / (1 + np.exp(1 - 2 * truth[:, None] - rng.normal(size=(300, count))))
    table = pd.DataFrame(risks, columns=[name.format(each) for each in range(count)])
    return ac.from_predictions(table.assign(truth=np.where(truth, "yes", "no")), "truth")


def many_classes():
    rng, truth = np.random.default_rng(0), np.arange(600) % 15
    table = pd.DataFrame(rng.normal(truth[:, None] % [3, 5], 0.6), columns=["a", "b"])
    table["kind"] = [f"Species {each}" for each in truth]
    return ac.evaluate(table, "kind", ["lda", "tree"], scheme=ac.KFold(3))


@pytest.fixture(scope="module")
def run():
    test = hospital(300, 2, second=True)
    return ac.evaluate(hospital(400, 1), "died", ["logistic", "lda"], test_data=test)


@pytest.fixture(scope="module")
def paper(run, tmp_path_factory):
    return written(run, tmp_path_factory.mktemp("word") / "a.docx", full=True, with_data=True)


def test_the_paper_has_real_headings_and_numbered_captions(paper):
    assert paper.styled("Heading 1") == [
        "Summary",
        "Methods",
        "Results",
        "References",
        "Supplement",
    ]
    captions = paper.styled("Caption")
    for series in ("Table ", "Table S", "Figure ", "Figure S"):
        numbers = [int(m[1]) for each in captions if (m := re.match(rf"{series}(\d+)\. \w", each))]
        assert numbers == list(range(1, len(numbers) + 1)) != []
    assert captions[0] == "Table 1. Characteristics of the rows, by cohort."
    assert len(captions) == len(paper.tables) + len(paper.descriptions)
    body = paper.document.element
    assert len(body.xpath("//w:instrText[contains(., 'SEQ')]")) == len(captions)
    assert len(body.xpath("//w:tr[1]/w:trPr/w:tblHeader")) == len(paper.tables)


def test_the_paper_says_nothing_that_the_html_does_not(run, paper):
    html = "".join(Page(run, with_data=True).text.split())
    said = [
        *paper.cells,
        *paper.styled("Normal"),
        *paper.styled("Answer"),
        *paper.styled("Reference"),
    ]
    assert len(said) > 500 and [each for each in said if "".join(each.split()) not in html] == []


def test_every_figure_is_described_with_its_content(run, paper):
    auc = ac.summarize(run).score("LDA", "auc").value
    (roc,) = (each for each in paper.descriptions if each.startswith("ROC"))
    assert all(each in roc for each in ("Sensitivity", "1 − specificity", f"LDA (AUC {auc:.3f})"))
    assert len(paper.descriptions) == len(paper.document.inline_shapes)
    assert min(len(each.split()) for each in paper.descriptions) > 5


def test_word_lists_no_rows_and_points_nowhere(run, tmp_path):
    made = written(run, path := tmp_path / "a.docx", full=True, with_data=True, keep_columns=True)
    assert "P1-000" not in made.text and "P2-000" not in made.text
    with zipfile.ZipFile(path) as archive:
        relations = [archive.read(each) for each in archive.namelist() if each.endswith(".rels")]
    assert relations and not any(b"External" in each for each in relations)
    assert made.document.core_properties.author == ""


def test_the_brief_has_the_answer_and_the_best_few(tmp_path):
    found = ac.summarize(vendors())
    brief = written(found, tmp_path / "a.docx")
    assert brief.styled("Answer") == [found.recommendation.text] and not brief.styled("Heading 1")
    assert [row[0] for row in brief.tables[0][1:]] == list(found.ranking[:6])
    assert "The first 6 of 25 rows" in brief.text and len(brief.descriptions) == 1


def test_users_text_stays_text(tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    table = pd.DataFrame({NAMES[0]: rng.normal(truth), NAMES[1]: rng.choice(NAMES[:3], 90)})
    table["class"] = np.array(NAMES)[truth]
    run = ac.evaluate(table, "class", dict.fromkeys(NAMES, "logistic"), scheme=ac.HoldOut())
    made = written(
        run, tmp_path / "a.docx", full=True, with_data=True, title=NAMES[0], notes=NAMES[3]
    )
    assert made.styled("Title") == NAMES[:1] and {*NAMES[:3], "bell�"} <= {*made.cells}
    fields = made.document.element.xpath("//w:instrText/text()")
    assert {each.split()[0] for each in fields} == {"SEQ"}
    ac.write_figures(run, path := tmp_path / "a.svg")
    assert {*NAMES[:3], "bell�"} <= {*ElementTree.parse(path).getroot().itertext()}


@pytest.mark.parametrize("name", ["paper.pdf", "paper.doc", "paper", "paper.docx.txt"])
def test_an_ending_that_is_not_written_is_refused_before_the_run(run, name, tmp_path):
    result = call("compare", "iris", "--report", tmp_path / name)
    assert result.exit_code == 2 and ".docx" in result.stderr and "Running" not in result.stderr
    with pytest.raises(ac.AssessError, match=r"\.html"):
        ac.write_report(run, tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_the_command_writes_the_brief_and_with_full_the_paper(tmp_path):
    for flags, headings in (([], 0), (["--full"], 5)):
        call("counts", "a=60/600", "b=40/600", "--report", path := tmp_path / "A.DOCX", *flags)
        assert len(Word(path).styled("Heading 1")) == headings


def test_a_saved_model_reports_in_word_too(run, tmp_path):
    ac.save_model(run, model := tmp_path / "a.assess-model")
    prediction = ac.predict(model, hospital(200, 3))
    brief, whole = (written(prediction, tmp_path / "a.docx", full=e) for e in (False, True))
    assert prediction.answer in brief.text and len(brief.tables) < len(whole.tables)


@pytest.mark.slow
def test_a_brief_is_one_page_whatever_it_is_about(run, tmp_path):
    scores = pd.DataFrame(np.random.default_rng(0).uniform(0.7, 0.9, (12, 30))).add_prefix(
        "Method "
    )
    results = [run, many_classes(), ac.from_marks("prompts"), vendors(), ac.from_scores(scores)]
    results.append(vendors(8, "{} THE LONGEST NAME THAT A VENDOR EVER GAVE TO A MODEL " + "W" * 70))
    wordy = {"title": "A long title\n" * 15, "notes": "A line\tof notes\r" * 50}
    paths = []
    for result in results:
        for options in ({}, wordy):
            paths.append(tmp_path / f"{len(paths)}.docx")
            ac.write_report(result, paths[-1], **options)
    pages = [len(re.findall(rb"/Type ?/Page\b", e.read_bytes())) for e in converted(paths, "pdf")]
    assert pages == [1] * len(paths)
    assert "no room for 1 remark" in Word(paths[1]).text


@pytest.mark.slow
def test_the_papers_of_many_classes_marks_and_many_models_open(tmp_path):
    paths = [tmp_path / f"{number}.docx" for number in range(3)]
    for result, path in zip(
        (many_classes(), ac.from_marks("prompts"), vendors()), paths, strict=True
    ):
        made = written(result, path, full=True)
        assert all(made.lines(name) for name in ac.summarize(result).ranking)
    assert all(each.read_bytes().startswith(b"%PDF") for each in converted(paths, "pdf"))


def test_the_figures_come_in_three_formats_at_300_dpi(run, tmp_path):
    keys = ["forest", "roc", "calibration", "decision"]
    ac.write_figures(run, path := tmp_path / "a.zip", only=keys)
    with zipfile.ZipFile(path) as folder:
        assert len(folder.namelist()) == 12
        for key in keys:
            image = Image.open(io.BytesIO(folder.read(f"{key}.png")))
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1) and image.width > 1100
            assert folder.read(f"{key}.pdf").startswith(b"%PDF")
        roc = folder.read("roc.svg").decode()
    area = re.search(r'<clipPath[^>]*>\s*<rect .*width="([\d.]+)" height="([\d.]+)"', roc)
    assert area[1] == area[2] and ">Sensitivity" in roc and ">1 − specificity" in roc


def test_the_curves_that_give_an_answer_key_away_need_the_data(tmp_path):
    rng, truth = np.random.default_rng(0), np.arange(60) % 2
    key = pd.DataFrame({"id": range(60), "truth": truth})
    files = {each: pd.DataFrame({"id": range(60), "probability": rng.random(60)}) for each in "ab"}
    run = ac.from_predictions(files, truth=key)
    for with_data in (False, True):
        ac.write_figures(run, path := tmp_path / "a.zip", with_data=with_data)
        with zipfile.ZipFile(path) as folder:
            assert ({"roc.svg", "gains.svg"} <= {*folder.namelist()}) == with_data
    with pytest.raises(ac.AssessError, match="give away the answer key"):
        ac.write_figures(run, tmp_path / "a.svg", only="roc")


def test_long_names_are_numbered_over_a_contingency_table():
    names = [f"Diagnosis of a rather long and very particular kind, number {e}" for e in "abcdefgh"]
    svg = printed(contingency_map(np.eye(8, dtype=int), names), "svg").decode()
    assert svg.count("Diagnosis") == 8 and ">8. Diagnosis" in svg


def test_curves_of_one_dash_differ_in_grey():
    def drawn(place):
        lines = [Series([0, 1], [at, at], Look.at(at), f"Model {at}") for at in (0, place)]
        svg = printed(Plot(Axis(), Axis(), lines), "svg").decode()
        return len(re.findall(r'<use xlink:href="#m\w+" [^>]*fill: #1f7fc1', svg))

    assert Look.at(0).dash == Look.at(5).dash and drawn(1) == 0 < drawn(5)


def test_the_users_own_matplotlib_settings_do_not_count(run, tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "savefig.transparent": True}):
        ac.write_figures(run, path := tmp_path / "a.png")
        assert matplotlib.rcParams["text.usetex"]
    assert Image.open(path).getpixel((0, 0)) == (255, 255, 255, 255)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--figures a.jpg", "End it in .png"),
        ("--figures a.png --only-figure roc --only-figure gaps", ".zip"),
        ("--only-figure roc", "Name the file"),
        ("--figures a.png --only-figure roc", "no figure “roc”. Choose from: forest, gaps"),
    ],
)
def test_a_figure_that_cannot_be_is_refused(flags, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = call("counts", "a=60/600", "b=40/600", *flags.split())
    assert result.exit_code == 2 and words in result.stderr


@pytest.mark.slow
def test_every_chart_of_a_rich_result_is_printed_with_its_texts(tmp_path):
    learners = ["logistic", "adaboost:n_estimators=3,6", "tree:max_depth=1,2,3,4,5,6,7,8", "svm"]
    extras = {"importance": True, "size_curves": True, "scheme": ac.KFold(3)}
    run = ac.evaluate(hospital(300, 1), "died", learners, **extras)
    found = ac.summarize(run, by="ward", margin=0.02, costs={"fp": 1, "fn": 3})
    later = hospital(300, 2).assign(
        age=lambda t: t.age + 20, seen=["2026-01-05", "2026-02-05"] * 150
    )
    scored = ac.predict(found, later, "Logistic regression").scored
    charts = charts_of(study := ac.Study(run, found.question, scored=scored))
    assert len(charts) > 25
    for title, chart in charts.items():
        drawn = chart.draw()
        axis = drawn.x if isinstance(drawn, Plot) else drawn.axis
        words = "".join(ElementTree.fromstring(printed(drawn, "svg")).itertext())
        assert all(each in words for each in axis.title.split()), title
    assert "New rows" in written(study, tmp_path / "a.docx", full=True).styled("Heading 2")
