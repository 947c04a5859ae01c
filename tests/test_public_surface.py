"""What programs may rely on. Run this file as a module to append new entries to the record."""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import click
import pandas as pd
import pytest

import assess_core as ac
from assess_core.cli import assess
from assess_core.experiment.learners.catalogue import LEARNERS
from assess_core.findings.inference.catalogue import TESTS
from assess_core.stats.metrics import METRICS
from pages._shared.menu import PAGES

RECORD = Path(__file__).with_name("public_surface.json")
API_PAGE = Path(__file__).parents[1] / "docs" / "api.md"
MADE_BY_USERS = ("Tuning", "Study", "AssessError", "Score", "Notice", "Verdict", "BestThreshold")


def signatures():
    for name in ac.__all__:
        thing = getattr(ac, name)
        yield name
        is_scheme = inspect.isclass(thing) and issubclass(thing, ac.Scheme)
        if inspect.isfunction(thing) or is_scheme or name in MADE_BY_USERS:
            for place, each in enumerate(inspect.signature(thing).parameters.values()):
                positional = (
                    each.kind is each.POSITIONAL_OR_KEYWORD and name not in MADE_BY_USERS[3:]
                )
                default = "" if each.default is each.empty else f"={each.default!r}"
                yield f"{name}({each.name}{default})" + (f" at {place}" if positional else "")


def attributes():
    """Those that the manual lists, each of which must exist."""
    rows = re.findall(
        r"^\| `(Evaluation|Findings|Rankings)` \| (.*)", API_PAGE.read_text("utf-8"), re.M
    )
    for owner, names in rows:
        kind = getattr(ac, owner)
        has = {*dir(kind), *(field.name for field in dataclasses.fields(kind))}
        yield from (f"{owner}.{n}" for n in re.findall(r"`(\w+)(?:\(\))?`", names) if n in has)


def flags():
    context = click.Context(assess)
    commands = {name: assess.get_command(context, name) for name in assess.list_commands(context)}
    for name, command in {"assess": assess, **commands}.items():
        for option in command.params:
            for flag in (
                (*option.opts, *option.secondary_opts) if isinstance(option, click.Option) else ()
            ):
                yield f"{name} {flag}"
                yield from (f"{name} {flag} {each}" for each in getattr(option.type, "choices", ()))


def keys(record, path):
    if isinstance(record, list):
        for each in record:
            yield from keys(each, f"{path}[]")
    elif isinstance(record, dict):
        for key, value in record.items():
            yield f"{path}.{key}"
            yield from keys(value, f"{path}.{key}")


def json_keys():
    learners = ["adaboost:n_estimators=1,2", "lda", "stump", "baseline"]
    run = ac.evaluate("ionosphere", learners=learners, scheme=ac.HoldOut(), size_curves=True)
    yield from keys(ac.summarize(run, beta=2, costs={"fn": 2}).to_dict(), "findings")
    scores = ac.from_scores(pd.DataFrame({"a": [0.9, 0.8, 0.7], "b": [0.5, 0.85, 0.3]}))
    yield from keys(ac.summarize(scores).to_dict(), "rankings")


def names():
    yield from (f"metric {key}" for key in METRICS)
    yield from (f"test {key}" for key in TESTS)
    for key, kind in LEARNERS.items():
        yield from (f"learner {key}", *(f"learner {key}:{each}" for each in kind.by_key))


def addresses():
    return (f"/{stem}" for stem, entry in PAGES.items() if entry.path.exists())


PARTS = (signatures, attributes, flags, json_keys, names, addresses)


@pytest.mark.parametrize("part", PARTS)
def test_the_surface_is_as_recorded(part):
    pinned, now = set(json.loads(RECORD.read_text("utf-8"))[part.__name__]), set(part())
    assert pinned - now == set(), "a promise is broken"
    assert now - pinned == set(), "record the addition: python -m tests.test_public_surface"


def test_every_public_name_is_documented():
    manual = API_PAGE.read_text("utf-8")
    for name in ac.__all__:
        assert f"`{name}`" in manual
        assert not getattr(ac, name).__doc__.startswith(f"{name}(")  # what a bare dataclass has


if __name__ == "__main__":
    old = json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}
    merged = {p.__name__: sorted({*old.get(p.__name__, ()), *p()}) for p in PARTS}
    RECORD.write_text(json.dumps(merged, indent=1, ensure_ascii=False) + "\n", "utf-8")
