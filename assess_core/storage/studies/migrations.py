"""Bringing the manifest of an older study file up to the current version of the format."""

import re
from dataclasses import replace
from typing import Any

from assess_core.data.phrases import quote
from assess_core.output.study.study import Study

# Marks a manifest whose default test can only be named once its arrays are read.
OLD_DEFAULTS = "old_defaults"
_LATER_DEFAULT = "influence_t"

# Version 1 did not record which cells a notice quotes. These kinds of notice quoted some.
_QUOTING = (
    *("stray_text", "spelling", "date_order", "thousands"),
    *("units_row", "totals_row", "not_a_model"),
)
_QUOTED = re.compile(r"“(.*?)”(?=[ ,.;)]|$)", re.DOTALL)


def _declare_values(holder: dict[str, Any], own_failures: list[str]) -> None:
    for notice in holder["notices"]:
        text, names = notice["text"], set(map(quote, notice["columns"]))
        cells = _QUOTED.findall(text) if notice["kind"] in _QUOTING else []
        notice["values"] = [cell for cell in cells if quote(cell) not in names]
        notice["values"] += [failure for failure in own_failures if failure in text]


def _from_version_1(manifest: dict[str, Any]) -> None:
    collection = manifest["collection"] or {"evaluations": [], "table": None}
    for run in [manifest["evaluation"], *manifest["shuffles"], *collection["evaluations"]]:
        if run:
            own = [each["failure"] for each in run["learners"] if each["spec"] is None]
            _declare_values(run, list(filter(None, own)))
    if collection["table"]:
        _declare_values(collection["table"], [])
    manifest[OLD_DEFAULTS] = True


def with_old_default(study: Study) -> Study:
    """The study with the test that judged it in version 1, where a sharper one has come since.

    The old test of leave-one-out raised too many false alarms, so it is not brought back.
    """
    if study.question.test:
        return study
    keys = [test.key for test in study.findings.offered_tests]
    if not keys or keys[0] != _LATER_DEFAULT:
        return study
    return replace(study, question=replace(study.question, test=keys[1]))


def _from_version_2(manifest: dict[str, Any]) -> None:
    """Version 3 only adds optional keys."""


_STEPS = {1: _from_version_1, 2: _from_version_2}


def migrate(manifest: dict[str, Any]) -> None:
    """Update the manifest in place, one version at a time."""
    while step := _STEPS.get(manifest["version"]):
        step(manifest)
        manifest["version"] += 1
