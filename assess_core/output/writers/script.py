"""A short Python file that repeats a study through the public interface.

Users' text enters it through `repr` alone, and keywords only from the fields of a dataclass.
"""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from assess_core.data.predictions.wording import reading_parts
from assess_core.data.roles import ModelColumns
from assess_core.errors import AssessError
from assess_core.experiment import recipes
from assess_core.experiment.schemes import SeparateTest
from assess_core.experiment.sources import TableOrigin
from assess_core.model.prediction import Prediction
from assess_core.options import stated
from assess_core.output.files import file_stem
from assess_core.output.study.study import Study

_WIDTH = 96
_HEAD = '''"""Repeats a study made with Assess.

Run it with the Python that Assess is installed in, with this file's name in place of FILE.py:

    python FILE.py                  prints the verdict
    python FILE.py > results.json   also saves every number, as JSON
"""'''
_PRINT = """verdict = [findings.headline]
if findings.recommendation and findings.verdicts:
    text = findings.recommendation.text
    verdict = [text] if findings.headline in text else [text, *verdict]
if sys.stdout.isatty():
    print(*verdict, sep="\\n")
else:
    print(json.dumps(record, indent=2), flush=True)
    print(*verdict, sep="\\n", file=sys.stderr)
"""


class _Code(str):
    """Python as it stands, unlike every other value, which is quoted."""

    def __repr__(self) -> str:
        return str(self)


def _bracketed(opening: str, parts: list[str], closing: str) -> _Code:
    line = f"{opening}{', '.join(parts)}{closing}"
    if len(line) <= _WIDTH - 20 and "\n" not in line:
        return _Code(line)
    # A quoted value holds no line break, so only the layout is indented.
    body = "".join(f"\n{part},".replace("\n", "\n    ") for part in parts)
    return _Code(f"{opening}{body}\n{closing}")


def _call(function: str, *arguments: Any, **keywords: Any) -> _Code:
    named = [f"{name}={value!r}" for name, value in keywords.items() if value is not None]
    return _bracketed(f"{function}(", [*map(repr, arguments), *named], ")")


def _mapping(pairs: Any) -> _Code:
    return _bracketed("{", [f"{key!r}: {value!r}" for key, value in pairs], "}")


def _model(model: ModelColumns) -> _Code:
    return _call("ac.ModelColumns", **{key: value or None for key, value in asdict(model).items()})


@dataclass
class _Writer:
    folder: Path | None  # where the script will be, if that is known
    imports: set[str] = field(default_factory=lambda: {"import json", "import sys"})
    supplied: dict[Any, tuple[str, str]] = field(default_factory=dict)  # variable, what it is

    def _supply(self, key: Any, word: str, what: str) -> _Code:
        number = sum(name.startswith(word) for name, _ in self.supplied.values()) + 1
        name = word if number == 1 else f"{word}_{number}"
        return _Code(self.supplied.setdefault(key, (name, what))[0])

    def _path(self, file: str) -> str:
        """From the script's folder, so that the script runs from anywhere."""
        if self.folder is None or not os.path.isfile(file):  # noqa: PTH113
            return PureWindowsPath(file).name
        path = Path(file).resolve()
        with suppress(ValueError):  # on another drive
            path = Path(os.path.relpath(path, self.folder.resolve()))
        return path.as_posix()

    def data(self, origin: TableOrigin, role: str) -> _Code:
        if origin.bundled:
            return _Code(repr(origin.bundled))
        if origin.file is None:
            return self._supply(len(self.supplied), "frame", f"the pandas DataFrame {role}")
        self.imports.add("from pathlib import Path")
        path = _Code(f"HERE / {self._path(origin.file)!r}")
        return _call("ac.read", path, **stated(origin.options))

    def files(self, recipe: recipes.FromPredictions | recipes.FromMarks) -> _Code | None:
        """Each model's own, if they came apart."""
        own = [(name, self.data(origin, f"of {name!r}")) for name, origin in recipe.files]
        return _mapping(own) if own else None

    def settings(self, recipe: recipes.Evaluate, role: str) -> dict[str, Any]:
        learners = [
            (name, spec or self._supply(name, "classifier", f"your own classifier {name!r}"))
            for name, spec in recipe.learners
        ]
        roles, scheme, tuning = stated(recipe.roles), recipe.scheme, stated(recipe.tuning)
        implied = isinstance(scheme, SeparateTest)
        return {
            "target": roles.pop("target", None),
            "learners": _mapping(learners),
            "scheme": None if implied else _call(f"ac.{type(scheme).__name__}", **asdict(scheme)),
            "seed": recipe.seed,
            **roles,
            "test_data": recipe.test_data and self.data(recipe.test_data, f"to test on{role}"),
            "tuning": _call("ac.Tuning", **tuning) if tuning else None,
            "size_curves": recipe.size_curves or None,
            "importance": recipe.importance or None,
        }

    def roles(self, recipe: recipes.FromPredictions, role: str) -> dict[str, Any]:
        """Those in force. The same table gives the same proposal for the rest."""
        given = stated(recipe.roles)
        given["models"] = [
            each if isinstance(each, str) else _model(each) for each in recipe.roles.models
        ] or None
        if recipe.answers_withheld:
            given["answers"] = self._supply(role, "answers", f"a dict of answer to class{role}")
        return given

    def call(self, recipe: recipes.Recipe, role: str = "") -> _Code:
        """`role` tells one of several tables from the others."""
        match recipe:
            case recipes.Evaluate():
                data = self.data(recipe.data, f"to learn from{role}")
                return _call("ac.evaluate", data, **self.settings(recipe, role))
            case recipes.FromPredictions():
                data = self.files(recipe) or self.data(recipe.data, f"of predictions{role}")
                key = self.data(recipe.data, "with the truth") if recipe.keyed else None
                return _call("ac.from_predictions", data, truth=key, **self.roles(recipe, role))
            case recipes.FromMarks():
                data = self.files(recipe) or self.data(recipe.data, "of marks")
                return _call("ac.from_marks", data, **stated(recipe.roles))
            case recipes.FromCounts():
                return _call("ac.from_counts", _mapping((n, tuple(c)) for n, c in recipe.counts))
            case recipes.FromScores():
                data = self.data(recipe.data, "of scores")
                return _call("ac.from_scores", data, **stated(recipe.roles))
            case recipes.CompareSamples():
                sides = zip(recipe.samples, ("first", "second"), strict=True)
                calls = [self.call(each, f", {side} sample") for each, side in sides]
                return _call("ac.compare_samples", *calls)
        raise AssessError("This result does not record how it was made, so it has no script.")

    def many(self, recipe: recipes.EvaluateMany) -> list[str]:
        """Each set is run on its own, since each may have its own class column and scheme."""
        runs = {
            name: (
                self.data(each.data, f"called {name!r}"),
                self.settings(each, f", for {name!r}"),
            )
            for name, each in recipe.datasets
        }
        settings = [each for _, each in runs.values()]
        shared = {k: v for k, v in settings[0].items() if all(s.get(k) == v for s in settings)}
        calls = [
            (name, _call("evaluate", data, **{k: v for k, v in own.items() if k not in shared}))
            for name, (data, own) in runs.items()
        ]
        self.imports |= {"from dataclasses import replace", "from functools import partial"}
        return [
            f"evaluate = {_call('partial', _Code('ac.evaluate'), **shared)}",
            f"runs = {_mapping(calls)}",
            "result = ac.Collection(tuple(replace(run, name=name) for name, run in runs.items()))",
        ]

    def new_rows(self, prediction: Prediction) -> list[str]:
        """The path goes to `predict` unread, so that the file is read as the training table was."""
        origin = prediction.scored.new.origin
        self.imports.add("from pathlib import Path")
        new = (
            _Code(f"HERE / {self._path(origin.file)!r}")
            if origin.file
            else self.data(origin, "to score")
        )
        options = {**stated(prediction.scored.wanted), **stated(origin.options)}
        call = _call("ac.predict", _Code("findings"), new, prediction.learner, **options)
        out = f"{file_stem(PureWindowsPath(prediction.scored.new.name).stem)}-scored-again.csv"
        return [
            f"prediction = {call}",
            f"ac.write_predictions(prediction, HERE / {out!r})",
            'record["prediction"] = prediction.to_dict()',
        ]

    def preamble(self) -> list[str]:
        imports = sorted(self.imports, key=lambda line: (line.startswith("from"), line))
        blocks = ["\n".join(imports), "import assess_core as ac"]
        if "from pathlib import Path" in self.imports:
            blocks.append(
                "HERE = Path(__file__).resolve().parent  # data files are found from here"
            )
        if self.supplied:
            lines = [f"{name} = None  # SUPPLY {what}" for name, what in self.supplied.values()]
            missing = " or ".join(f"{name} is None" for name, _ in self.supplied.values())
            stop = 'raise SystemExit("First fill in the lines of this script marked SUPPLY.")'
            blocks.append("\n".join([*lines, f"if {missing}:", f"    {stop}"]))
        return blocks


def script_text(study: Study, folder: Path | None = None) -> str:
    """`folder` is where the script will be. Without it, data files must be beside it."""
    recipe, writer = study.result.recipe, _Writer(folder)
    question = stated(study.question)
    if study.breakdown and study.has_data:
        question["by"] = study.breakdown.columns  # `summarize` would refuse the others
    repeated = bool(study.shuffles) and isinstance(recipe, recipes.Evaluate)
    if repeated and isinstance(recipe, recipes.Evaluate):
        writer.imports.add("from functools import partial")
        data = writer.data(recipe.data, "to learn from")
        settings = writer.settings(recipe, "") | {"seed": None}
        seeds = [recipe.seed, *(each.seed for each in study.shuffles)]
        run = [
            f"evaluate = {_call('partial', _Code('ac.evaluate'), data, **settings)}",
            f"runs = [evaluate(seed=seed) for seed in {seeds!r}]",
        ]
        ask = [
            f"shuffles = [{_call('ac.summarize', _Code('run'), **question)} for run in runs]",
            "findings = shuffles[0]",
            "record = findings.to_dict()",
        ]
    else:
        many = isinstance(recipe, recipes.EvaluateMany)
        run = writer.many(recipe) if many else [f"result = {writer.call(recipe)}"]  # type: ignore[arg-type]
        ask = [
            f"findings = {_call('ac.summarize', _Code('result'), **question)}",
            "record = findings.to_dict()",
        ]
    if names := [best.learner for best in study.thresholds]:
        rule = study.question.best_threshold
        writer.imports.add("from dataclasses import asdict")
        ask += [
            'record["thresholds"] = [',
            f"    asdict(ac.best_threshold(findings, name, rule={rule!r}))",
            f"    for name in {names!r}",
            "]",
        ]
    if repeated:
        ask += [
            'record["shuffles"] = [',
            '    {"seed": each.evaluation.seed, "verdicts": each.to_dict()["verdicts"]}',
            "    for each in shuffles",
            "]",
        ]
    if study.prediction:
        ask += writer.new_rows(study.prediction)
    versions = ", ".join(f"{name} {number}" for name, number in study.result.versions.items())
    made = f"# Other versions may give slightly other numbers. It was made with:\n# {versions!r}"
    for reading in recipe.readings:
        lines = (f"\n# {f'{role}: {columns}'!r}" for role, columns in reading_parts(reading))
        made += f"\n# The predictions were read like this:{''.join(lines)}"
    blocks = [_HEAD, made, *writer.preamble(), "\n".join(run), "\n".join(ask)]
    return "\n\n".join([*blocks, _PRINT])
