"""Removing what should not travel with a study: unused columns, and the data's cells."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from assess_core.data.phrases import quote
from assess_core.errors import AssessError, Choice, Notice
from assess_core.experiment.evaluation import Collection, Evaluation, MarkSheet
from assess_core.experiment.explanation import Explanation
from assess_core.model.scored import ScoredRows
from assess_core.output.study.contents import Keep, kept_columns, read_by, wanted_columns
from assess_core.output.study.ranking import with_ranks
from assess_core.output.study.study import Study
from assess_core.stats.results import Bools

_WITHHELD = "its message was left out with the data"


def _redacted(notice: Notice, classes: Sequence[str] = ()) -> Notice:
    """Hide the values that the notice declares. The class names are in the study anyway."""
    text, public = notice.text, {name.casefold() for name in classes}
    for value in notice.values:
        if value.casefold() not in public:
            # A cell stands in quotation marks, and a classifier's message follows a colon.
            text = text.replace(quote(value), quote("…")).replace(f": {value}.", f": {_WITHHELD}.")
    if not notice.values:
        return notice
    choices = tuple(Choice(each.label, {}) for each in notice.choices)  # settings quote them too
    return replace(notice, text=text, values=(), choices=choices, applied={})


def _without_values(known: Explanation | None) -> Explanation | None:
    """Rules and words quote the table's values. The odds ratios of numbers do not.

    With its equation, a model's predictions could be worked back to the values.
    """
    if known is None or known.obstacle:
        return known
    kept = [place for place, term in enumerate(known.terms) if term.level is None]
    if not kept or known.log_odds is None or known.errors is None:
        return Explanation(withheld=True)
    return replace(
        known,
        terms=tuple(known.terms[place] for place in kept),
        log_odds=known.log_odds[:, kept],
        errors=known.errors[:, kept],
        equation=None,
        withheld=known.withheld or len(kept) < len(known.terms),
    )


def _without_cells(evaluation: Evaluation, but: Sequence[str]) -> Evaluation:
    private = {value for notice in evaluation.notices for value in notice.values}
    learners = [
        replace(
            each,
            model_text="",
            explanation=_without_values(each.explanation),
            failure=_WITHHELD if each.failure in private else each.failure,
        )
        for each in evaluation.learners
    ]
    notices = [_redacted(each, evaluation.classes) for each in evaluation.notices]
    return replace(
        evaluation,
        data=evaluation.data.filter(but) if but and evaluation.data is not None else None,
        plan=None,
        learners=tuple(learners),
        notices=tuple(notices),
        recipe=evaluation.recipe.without_cells(),
    )


def _with_notices(scored: ScoredRows, change: Callable[[Notice], Notice]) -> ScoredRows:
    return replace(scored, new=replace(scored.new, notices=tuple(map(change, scored.new.notices))))


def without_values(scored: ScoredRows) -> ScoredRows:
    """Neither the notices nor the changes since training then quote a value."""
    shifts = tuple(replace(each, before="", now="", shares={}) for each in scored.drift.shifts)
    return replace(_with_notices(scored, _redacted), drift=replace(scored.drift, shifts=shifts))


def _with_each(study: Study, change: Callable[[Evaluation], Evaluation]) -> Study:
    result = study.result
    assert not isinstance(result, MarkSheet)
    if isinstance(result, Evaluation):
        return replace(study, result=change(result), shuffles=tuple(map(change, study.shuffles)))
    return replace(
        study, result=replace(result, evaluations=tuple(map(change, result.evaluations)))
    )


def _sheet_with(study: Study, sheet: MarkSheet, kept: Sequence[str]) -> Study:
    """Only these columns of the items, and no quotation of another."""
    columns = [] if sheet.data is None else list(sheet.data.columns)
    lost = [name for name in columns if name not in kept]
    notices = (n if n.columns and {*kept} >= {*n.columns} else _redacted(n) for n in sheet.notices)
    narrow = replace(
        sheet,
        data=sheet.data.drop(columns=lost) if sheet.data is not None and lost != columns else None,
        notices=tuple(notices),
        unsaved_columns=(*sheet.unsaved_columns, *lost),
    )
    return replace(study, result=narrow)


def without_data(study: Study, *, but: Sequence[str] = ()) -> Study:
    """No column but those named, no quotation of one, and ranks for markers. No verdict changes."""
    if isinstance(study.result, MarkSheet):
        return _sheet_with(study, study.result, but)

    def bare(run: Evaluation) -> Evaluation:
        ruled = run is study.result and any(each.holds_values for each in run.learners)
        return _without_cells(
            with_ranks(run, study.question, study.thresholds if ruled else ()), but
        )

    hidden = replace(_with_each(study, bare), hides_key=study.result.recipe.has_key)
    if study.scored:
        # The new rows' scores are no ranks, so they keep the cut-off that they were given.
        scored_by = study.scored_by or study.single
        hidden = replace(hidden, scored=without_values(study.scored), scored_by=scored_by)
    if isinstance(result := hidden.result, Collection) and result.table:
        table = replace(result.table, notices=tuple(map(_redacted, result.table.notices)))
        hidden = replace(hidden, result=replace(result, table=table))
    return hidden


def _unread(evaluation: Evaluation, wanted: set[str]) -> dict[str, Bools]:
    """Of two samples, one may have left out a column that the other uses: its rows, by column."""
    data, samples, found = evaluation.data, evaluation.sample_of, dict[str, Bools]()
    if data is None or samples is None:
        return found
    for each in (each for each in evaluation.learners if each.only_split is not None):
        own, used = samples == each.only_split, {*wanted, *read_by(evaluation, each)}
        for name in set(kept_columns(evaluation, wanted)) - used - {evaluation.target}:
            found[name] = found.get(name, False) | own
    return found


def _quoting_only(kept: set[str], evaluation: Evaluation, notice: Notice) -> Notice:
    """One that names no column may quote any, unless it is a failure, which saw only inputs."""
    of_kept = kept.issuperset(notice.columns) if notice.columns else notice.kind == "failure"
    return notice if of_kept else _redacted(notice, evaluation.classes)


def without_unused(study: Study, keep: Keep = ()) -> Study:
    """Only the columns that the result uses or `keep` names, and no quotation of another."""
    if keep is True:
        return study
    wanted, tables = wanted_columns(study, keep), dict[int, pd.DataFrame]()
    if isinstance(study.result, MarkSheet):
        return _sheet_with(study, study.result, list(wanted))

    def narrowed(run: Evaluation) -> Evaluation:
        if run.data is None:
            return run
        kept, unread = kept_columns(run, wanted), _unread(run, wanted)
        if not (lost := tuple(run.data.columns.drop(kept))) and not unread:
            return run
        if id(run.data) not in tables:  # shuffles share their data
            table = tables[id(run.data)] = run.data[kept]
            for name, rows in unread.items():
                table[name] = table[name].mask(rows)
        whole = {run.target, *kept} - unread.keys()
        return replace(
            run,
            data=tables[id(run.data)] if kept else None,
            notices=tuple(_quoting_only(whole, run, each) for each in run.notices),
            unsaved_columns=(*run.unsaved_columns, *lost),
        )

    narrow = _with_each(study, narrowed)
    if study.scored and (run := narrow.evaluations[0]).data is not None:
        quoting = partial(_quoting_only, set(run.data.columns), run)
        return replace(narrow, scored=_with_notices(study.scored, quoting))
    return narrow if tables else study  # which keeps the findings that it has worked out


def outgoing(study: Study, *, with_data: bool, keep: Keep = ()) -> Study:
    """The study as a file, a link or a report holds it."""
    if with_data:
        return without_unused(study, keep)
    if keep:
        raise AssessError(
            "Columns cannot be kept without the data. Include the data, or keep no column.",
            setting="keep_columns",
        )
    return without_data(study)
