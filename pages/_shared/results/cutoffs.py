"""The controls that set cut-offs, costs and stated shares. They all change the question."""

from functools import partial

import pandas as pd
import streamlit as st

from assess_core.data.parameters import Parameter
from assess_core.findings import cutoff_rules
from assess_core.findings.cutoff_rules import FILE_ROWS, CutoffRule
from assess_core.findings.cutoffs.best import about_cutoff
from assess_core.findings.details import curves
from assess_core.findings.findings import Findings
from assess_core.findings.question import BETA, COST, PREVALENCE
from assess_core.output.sections.section import View
from assess_core.output.study.study import Study
from pages._shared import ui
from pages._shared.controls import widgets
from pages._shared.results import header, sections
from pages._shared.session.shared_study import IN_USE

_RULE_HELP = (
    "What the cut-off should achieve. F-β balances precision and recall, and Youden's index "
    "sensitivity and specificity. Your choice holds on every result page."
)


def rule_shown(study: Study) -> CutoffRule:
    """The one in force, or else the last one used, or else one for the question's metric."""
    suited = (each for each in cutoff_rules.EXAMPLES if each.metric is study.findings.metric)
    usual = next(suited, next(iter(cutoff_rules.RULES.values())))
    used = sections.choices().get("rules") or [usual.key]
    return study.question.rule or cutoff_rules.find_rule(used[-1])


def _last_rules() -> dict[str, str]:
    """Each kind of rule that was used, with the number that it last had."""
    return {cutoff_rules.find_rule(key).title: key for key in sections.choices().get("rules", ())}


def _use(rule: CutoffRule) -> None:
    header.question().change(best_threshold=rule.key, threshold=None)
    others = (key for title, key in _last_rules().items() if title != rule.title)
    sections.choices()["rules"] = [*others, rule.key]


def share_box(parameter: Parameter, placeholder: str, *, width: int) -> None:
    """A share of the question, typed as a percentage."""
    asked, key = header.question(), parameter.key

    def keep(typed: float | None) -> None:
        share = typed and min(max(round(typed / 100, 12), parameter.lowest), parameter.highest)
        asked.change(**{key: share or None})

    widgets.kept(
        partial(st.number_input, min_value=0.0, max_value=100.0, value=None, format="%g"),
        f"{parameter.label} (%)",
        widgets.scratch(asked),
        key,
        asked.get(key) and round(100 * asked.get(key), 10),
        then=keep,
        step=1.0,
        placeholder=placeholder,
        help=parameter.help,
        width=width,
    )


def rule_controls(rule: CutoffRule, view: View) -> None:
    found, choices = view.found, widgets.scratch(sections.choices())
    kinds = {each.title: each for each in cutoff_rules.EXAMPLES}

    def pick(title: str) -> None:
        picked, rows = (
            cutoff_rules.find_rule(_last_rules().get(title, kinds[title].key)),
            header.entry().new_rows,
        )
        _use(picked.for_file(rows) if rows else picked)

    choices["rule"] = rule.title
    widgets.select("Best by", list(kinds), choices, "rule", then=pick, width=220, help=_RULE_HELP)
    if isinstance(rule, cutoff_rules.Target | cutoff_rules.Top):
        choices[rule.parameter.key] = rule.amount
        widgets.number(
            rule.parameter,
            choices,
            step=10 if rule.parameter.whole else 1.0,
            width=120,
            then=lambda typed: _use(rule.with_amount(typed)),
        )
        if isinstance(rule, cutoff_rules.Top) and not rule.is_share:
            choices[FILE_ROWS.key] = rule.out_of or found.evaluation.validated_rows
            widgets.number(
                FILE_ROWS,
                choices,
                step=100,
                width=170,
                then=lambda typed: _use(rule.for_file(typed)),
            )
    elif rule.metric.setting == "beta":
        widgets.number(BETA, header.question(), step=0.5, width=120)
    elif rule.metric.setting == "costs":
        cost_boxes(found)
    share_box(PREVALENCE, "As in the data", width=190)


def rule_buttons(rule: CutoffRule, view: View) -> None:
    found, question = view.found, view.found.question
    if question.cutoff_class(found.evaluation) != found.positive_index:
        ui.say(
            f"The cut-offs were set for “{about_cutoff(found).positive}”. Reset them "
            f"to choose some for “{curves.for_one_class(found).positive}”.",
            "note",
        )
    with st.container(horizontal=True):
        if question.best_threshold is None or question.threshold is not None:
            st.button("Use this threshold", type="primary", on_click=_use, args=(rule,))
        unset = dict.fromkeys(("threshold", "best_threshold", "threshold_probability"))
        reset = widgets.callback("reset", partial(header.question().change, **unset))
        st.button("Reset", disabled=not question.sets_cutoffs, on_click=reset)


def slider(view: View) -> None:
    found, name = view.found, view.learner
    scale = curves.threshold_scale(about_cutoff(found), name)

    def move(value: float) -> None:
        now = {e.name: found.question.asked_threshold(e.name) for e in found.evaluation.working}
        moved = {key: at for key, at in (now | {name: value}).items() if at is not None}
        header.question().change(threshold=moved)
        sections.choices()[IN_USE] = name  # or the slider could pass to another model in mid-move

    cutoff = found.cutoff(name)
    if cutoff is None and not found.evaluation.two_class:
        ui.say("No cut-off is set, so each row gets the class with the highest score.")
        st.button("Set a cut-off by hand", on_click=move, args=(scale.usual,))
        return
    shown = scale.usual if cutoff is None else cutoff.value
    widgets.kept(
        st.slider, f"Call a row positive {'up to' if scale.lower else 'from'} a score of",
        widgets.scratch(sections.choices()), f"threshold {name}", shown,
        min_value=min(scale.low, shown), max_value=max(scale.high, shown),
        step=scale.step, format="%.5g", then=move,
    )  # fmt: skip


def cost_boxes(findings: Findings) -> None:
    """Two boxes where there are two kinds of error, and otherwise the whole table."""
    evaluation, question = findings.evaluation, header.question()
    table = findings.question.costs_of(evaluation)
    store = widgets.scratch(question).setdefault(f"costs {evaluation.name}", {})
    if len(evaluation.classes) > 2:
        start = pd.DataFrame(table, evaluation.classes, evaluation.classes)
        key = f"cost table {widgets.identity(question)}"

        def keep() -> None:
            for row, cells in st.session_state[key]["edited_rows"].items():
                for column, cost in cells.items():
                    start.loc[evaluation.classes[row], column] = cost or 0.0
            question.change(costs=start.to_numpy().tolist())

        st.caption("What each outcome costs: true classes down, predicted classes across.")
        box = st.column_config.NumberColumn(min_value=COST.lowest, max_value=COST.highest)
        st.data_editor(
            start,
            key=key,
            disabled=["_index"],
            on_change=keep,
            column_config=dict.fromkeys(evaluation.classes, box),
        )
        return
    positive = findings.question.positive_of(evaluation)
    store.update(fn=table[positive, 1 - positive].item(), fp=table[1 - positive, positive].item())
    with st.container(horizontal=True):
        for kind, label in (("fn", "Cost of a miss"), ("fp", "Cost of a false alarm")):
            widgets.number(
                COST,
                store,
                name=kind,
                label=label,
                step=1.0,
                width=200,
                then=lambda _: question.change(costs=dict(store)),
            )
