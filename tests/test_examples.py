"""The manual is true: its examples run, and every name, flag, key and link in it exists."""

import doctest
import inspect
import json
import re
import shlex
from contextlib import chdir
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import assess_core as ac
from assess_core.cli import assess
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.experiment.recipes import Recipe
from assess_core.experiment.schemes import SCHEMES
from assess_core.findings.inference.catalogue import TESTS
from assess_core.stats.metrics import METRICS
from assess_core.storage.studies.manifest import Manifest, Record
from tests.output.hospitals import write_both

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = {page.stem: page.read_text("utf-8") for page in PAGES if page.stem != "architecture"}
LINKED = [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("benchmarks/**/README.md"))]
FUNCTIONS = [name for name in ac.__all__ if name.islower()]
CONTEXT = click.Context(assess)
COMMANDS = {name: assess.get_command(CONTEXT, name) for name in assess.list_commands(CONTEXT)}


def names(text):
    """The single words in code type. A method's brackets are dropped."""
    return set(re.findall(r"`(\w+)(?:\(\))?`", text))


def tables(page, heading):
    """The rows of every table whose first column has this heading."""
    found = re.findall(rf"^\| {heading} \|.*\n\|-.*\n((?:\|.*\n)+)", MANUAL[page], re.M)
    assert found, f"{page}.md has no table of {heading}"
    return [[line[2:-1].split(" | ") for line in table.splitlines()] for table in found]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL[page], re.S)


def commands(page):
    """Without those that start the dashboard, which the browser tests run."""
    return re.findall(r"^assess (\w.*)$", "".join(blocks(page, "sh")), re.M)


def run(line):
    result = CliRunner().invoke(assess, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, f"assess {line}\n{result.stderr}"
    return result.stdout


@pytest.fixture(scope="module")
def iris():
    return ac.evaluate("iris", learners=["lda", "stump"], scheme=ac.KFold(folds=3))


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory, iris):
    """Every test runs beside the files that the manual's examples name."""
    rng, rows = np.random.default_rng(0), 80
    ill = np.arange(rows) % 2
    truth = np.where(ill, "yes", "no")
    table = pd.DataFrame({"age": rng.integers(20, 70, rows), "level": rng.normal(ill), "y": truth})
    answers = {name: np.where(rng.random(rows) < 0.8, truth, truth[::-1]) for name in "abc"}
    scores = pd.DataFrame(rng.uniform(0.7, 0.9, (6, 3)), columns=["tree", "svm", "knn"])
    with chdir(tmp_path_factory.mktemp("manual")):
        table.to_csv("train.csv", index=False)
        table.drop(columns="y").to_csv("new.csv", index=False)
        pd.DataFrame({"truth": truth, **answers}).to_csv("answers.csv", index=False)
        scores.to_csv("scores.csv", index=False)
        write_both(Path())
        ac.save_study(iris, "radar.assess")
        yield


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_docstring_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(ac, name).__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert attempted and not failed


@pytest.mark.parametrize("page", [page for page in MANUAL if commands(page)])
def test_the_commands_of_a_page_run_in_order(page):
    for line in commands(page):
        assert re.search("interval|we need", run(line)), line


@pytest.mark.parametrize("page", [page for page in MANUAL if blocks(page, "python")])
def test_the_python_of_a_page_runs(page, capsys):
    exec("".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


def test_the_tutorial_quotes_the_figures_of_the_example():
    printed = run("compare ionosphere --full")
    figures = re.findall(r"\d+\.\d(?:%| points)", MANUAL["tutorial"])
    assert figures and [figure for figure in figures if figure not in printed] == []


def test_every_command_and_flag_exists():
    flags = {
        flag
        for command in (assess, *COMMANDS.values(), *COMMANDS["plan"].commands.values())
        for option in command.get_params(CONTEXT)
        for flag in (*option.opts, *option.secondary_opts)
    }
    text = re.sub(r"^(dask|uvx) .*", "", "".join(MANUAL.values()), flags=re.M)
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z\d-]*", text)) - flags == set()
    assert set(re.findall(r"`assess ([a-z]+)", text)) == set(COMMANDS)


def test_the_manual_lists_exactly_the_public_names():
    _, table = tables("api", "To")
    assert {name for _, listed in table for name in names(listed)} == set(ac.__all__)
    assert set(re.findall(r"\bac\.(\w+)", "".join(MANUAL.values()))) <= set(ac.__all__)


@pytest.mark.parametrize("name", ac.__all__)
def test_a_public_name_has_a_docstring_of_its_own(name):
    """A dataclass without one is given its signature."""
    text = inspect.cleandoc(getattr(ac, name).__doc__ or "")
    assert len(text.split()) >= 4 and not text.startswith(f"{name}(")


def test_every_public_attribute_exists(iris):
    others = iris, ac.from_marks("prompts"), ac.from_scores("scores.csv")
    results = iris, *map(ac.summarize, others)
    (table,) = tables("api", "Class")
    for result, (kind, listed) in zip(results, table, strict=True):
        assert isinstance(result, getattr(ac, kind.strip("`")))
        assert [name for name in names(listed) if not hasattr(result, name)] == []


def under(values, key):
    """What these objects, or lists of objects, hold under the key."""
    objects = [each for v in values for each in (v if isinstance(v, list) else [v])]
    return [each[key] for each in objects if isinstance(each, dict) and key in each]


def all_keys(value):
    if isinstance(value, dict):
        return set(value) | all_keys(list(value.values()))
    return set().union(*map(all_keys, value)) if isinstance(value, list) else set()


def test_every_json_key_exists():
    dated = ac.read("train.csv").frame[:40].assign(billed=["2026-01-20", "2026-02-20"] * 20)
    dated.to_csv("dated.csv", index=False)
    extras = "--importance --by age --best-threshold youden --shuffles 2 --prevalence 0.1"
    one_table = [
        f"compare train.csv --learner lda --learner stump --folds 3 {extras}",
        "compare soil --learner lda --metric auc --scheme holdout",
        "predict train.csv dated.csv --learner lda --folds 3 --out scored.csv",
        "predictions answers.csv",
        "counts 2,3,4,191 3,2,3,192",  # a rare class, so a notice has choices
    ]
    for table, lines in zip(
        tables("api", "Key"), (one_table, ["marks prompts"], ["scores scores.csv"]), strict=True
    ):
        results = [json.loads(run(f"{line} --json")) for line in lines]
        for paths, holds in table:
            keys = set()
            for path in re.findall(r"`(.+?)`", paths):
                values = results
                for key in re.split(r"(?:\[])?\.", path):
                    values = under(values, key)
                assert values, path
                keys |= all_keys(values)
            assert names(holds) - keys == set(), paths


def test_the_table_of_learners_has_every_learner_with_its_defaults():
    (table,) = tables("dashboard", "Name")
    assert [row[0].strip("`") for row in table] == list(LEARNERS)
    for (_, title, *settings), kind in zip(table, LEARNERS.values(), strict=True):
        assert title.strip(" |") == kind.title
        stated = dict(re.findall(r"`(\w+)=(.+?)`", "".join(settings)))
        assert stated.keys() == kind.by_key.keys() - {"class_weight"}
        for key, text in stated.items():
            assert kind.by_key[key].parse(text) == kind.by_key[key].default, key


def test_the_manual_lists_exactly_the_metrics_tests_schemes_and_tables():
    assert names(re.search(r"The metrics are (.*)", MANUAL["api"])[1]) == set(METRICS)
    assert names(str(tables("methods", "Design"))) == set(TESTS)
    assert names(str(tables("dashboard", "Scheme"))) == set(SCHEMES)
    (only,) = (each for each in COMMANDS["compare"].params if "--only-table" in each.opts)
    assert names(str([row[0] for row in tables("sharing", "Table")[0]])) == set(only.type.choices)


def test_every_reading_setting_is_a_keyword():
    listed = names(str([row[0] for row in tables("files", "Setting")[0]]))
    assert listed <= inspect.signature(ac.read).parameters.keys()


def test_the_manual_lists_exactly_the_pages():
    addresses = re.findall(r"`/(\w+)`", MANUAL["api"])
    lessons = re.findall(r"`(learn_\w+|calculator)[?`]", MANUAL["teaching"])
    assert {"start", *addresses, *lessons} == {page.stem for page in ROOT.glob("pages/*.py")}


def test_the_study_format_lists_every_stored_key():
    records = Manifest, *Record.__subclasses__(), *Recipe.__subclasses__()
    keys = {key for record in records for key in record.model_fields}
    assert keys - names(MANUAL["study-format"]) == set()


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", LINKED, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
