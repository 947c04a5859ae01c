"""Bringing the manifest of an older study file up to the current version of the format."""

import re
from typing import Any

from assess_core.data.phrases import quote
from assess_core.findings.cutoff_rules import find_rule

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


def _evaluations(manifest: dict[str, Any]) -> list[dict[str, Any]]:
    collected = manifest["collection"]["evaluations"] if manifest["collection"] else []
    return list(filter(None, [manifest["evaluation"], *manifest["shuffles"], *collected]))


def _from_version_1(manifest: dict[str, Any]) -> None:
    for run in _evaluations(manifest):
        own = [each["failure"] for each in run["learners"] if each["spec"] is None]
        _declare_values(run, list(filter(None, own)))
    if manifest["collection"] and (table := manifest["collection"]["table"]):
        _declare_values(table, [])


def _nest_roles(recipe: dict[str, Any]) -> None:
    """Version 2 had the roles among a recipe's other keys, and a name for a DataFrame."""
    for part in (*recipe.get("samples", ()), *(each for _, each in recipe.get("datasets", ()))):
        _nest_roles(part)
    for table in filter(None, (recipe.get("data"), recipe.get("test_data"))):
        table.pop("frame", None)
    if recipe.get("function") not in ("from_predictions", "from_scores"):
        return
    roles = {key: recipe.pop(key) for key in recipe.keys() - {"function", "data", "reading"}}
    if recipe["function"] == "from_predictions":
        recipe["answers_withheld"] = roles.get("answers", {}) is None
        roles.setdefault("no_answer", "leave-out")  # the only rule there was before this key
    recipe["roles"] = {key: value for key, value in roles.items() if value is not None}


def _from_version_2(manifest: dict[str, Any]) -> None:
    for result in filter(None, [*_evaluations(manifest), manifest["collection"]]):
        _nest_roles(result["recipe"])
    for learner in (each for run in _evaluations(manifest) for each in run["learners"]):
        learner["permuted"] = learner.pop("shuffled", None)
    # A rule could be reported without being in force. The scores stay as they were saved.
    rule, run = manifest.pop("threshold_rule"), manifest["evaluation"]
    if rule and run and rule != manifest["question"].get("best_threshold"):
        text = (
            f"This study also listed the cut-offs of the rule “{find_rule(rule).key}”, without "
            "using them. Choose that rule to see them again."
        )
        run["notices"].append({"text": text, "kind": "reported_rule", "setting": "best_threshold"})


_STEPS = {1: _from_version_1, 2: _from_version_2}


def migrate(manifest: dict[str, Any]) -> None:
    """Update the manifest in place, one version at a time."""
    while step := _STEPS.get(manifest["version"]):
        step(manifest)
        manifest["version"] += 1
