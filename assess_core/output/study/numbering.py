"""A regression's odds ratios and equation for a report that may not name the categories."""

from dataclasses import replace

import pandas as pd

from assess_core.experiment.evaluation import Evaluation
from assess_core.experiment.explanation import Explanation, Summand, Term
from assess_core.findings.details.characteristics import category_names
from assess_core.output.study.study import Study


def _numbered(known: Explanation, data: pd.DataFrame) -> Explanation:
    """The numbers are those of Table 1."""
    assert known.equation is not None
    columns = {each.column for each in known.equation.summands if each.role == "category"}
    names = {each: category_names(data[each], named=False) for each in columns if each in data}

    def called(column: str, category: str | None) -> str:
        return names.get(column, {}).get(category or "", "(missing)")

    def term(own: Term) -> Term:
        if own.column not in columns:
            return own
        level, reference = (called(own.column, each) for each in (own.level, own.reference))
        return replace(own, level=level, reference=reference)

    def summand(own: Summand) -> Summand:
        part = called(own.column, own.part) if own.role == "category" else own.part
        return replace(own, part=part, limits=None)

    equation = replace(known.equation, summands=tuple(map(summand, known.equation.summands)))
    return replace(known, terms=tuple(map(term, known.terms)), equation=equation)


def with_numbered_models(bare: Study, whole: Study) -> Study:
    """`bare` is the `whole` without its data. The result must not list its rows' predictions."""
    run, source = bare.result, whole.result
    if not (isinstance(run, Evaluation) and isinstance(source, Evaluation)) or source.data is None:
        return bare
    learners = (
        replace(each, explanation=_numbered(known, source.data))
        if (known := source.learner(each.name).explanation) and known.equation
        else each
        for each in run.learners
    )
    return replace(bare, result=replace(run, learners=tuple(learners)))
