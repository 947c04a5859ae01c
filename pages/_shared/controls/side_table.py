"""A table to learn from that is one of several, as on Two samples and Many data sets."""

from assess_core.data.roles import Dataset
from assess_core.errors import AssessError
from assess_core.experiment.plan import dataset_for
from assess_core.experiment.schemes import Scheme, TimeOrder
from assess_core.experiment.sources import Source
from pages._shared.controls import decisions, widgets, workspace
from pages._shared.session.visit import Upload


def dataset(upload: Upload, source: Source) -> Dataset | None:
    """Draw its class column, and what the checks decide or ask. None until it is settled."""
    settings, names = upload.settings, list(source.table.kinds)
    roles = workspace.roles(settings, source.table.kinds, settings.get("scheme"))
    data, problem = None, None
    try:
        key = source, repr(roles)
        data = upload.cache.get("dataset", key, lambda: dataset_for(source, roles, None, None))
        decisions.asked_first(data.notices)
    except AssessError as error:
        problem = error
    widgets.select("Class column", names, settings, "target", data.target if data else names[-1])
    if problem:
        decisions.problem(problem, settings)
        return None
    decisions.notices(data.notices if data else (), settings)
    return data


def scheme(data: Dataset | None, usual: Scheme) -> Scheme:
    return TimeOrder() if data and data.order is not None else usual
