"""Running the cells in small pieces that are kept on disk, so that a stopped study resumes."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

import assess_core
from assess_core.stats.results import Floats
from benchmarks.verdicts import tallies, truths
from benchmarks.verdicts.cells import Cell
from benchmarks.verdicts.trials import Trials, run_trials

NULL_DATASETS, POWER_DATASETS, PIECE = 1000, 400, 100
SECOND_LOOK = 3000
HERE = Path(__file__).parent
CACHE = HERE.parent / ".cache"


def default_cache() -> Path:
    """A folder for this state of the code, so that changed methods never meet old results."""
    core = Path(assess_core.__file__).parent
    folders = HERE, core / "stats", core / "findings", core / "experiment"
    sources = b"".join(p.read_bytes() for folder in folders for p in sorted(folder.rglob("*.py")))
    return CACHE / f"verdicts-{hashlib.sha256(sources).hexdigest()[:12]}"


def kept(path: Path, make: Callable[[], dict[str, Floats]]) -> dict[str, Floats]:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.npz")
        np.savez_compressed(unfinished, allow_pickle=False, **make())
        unfinished.replace(path)
    with np.load(path) as stored:
        return dict(stored)


def _trials(path: Path, numbers: range, run: Callable[[range], Trials]) -> Trials:
    def piece(start: int) -> dict[str, Floats]:
        return {"|".join(key): lines for key, lines in run(range(start, start + PIECE)).items()}

    trials: Trials = {}
    for start in numbers[::PIECE]:
        found = kept(path.with_name(f"{path.name}-{start}.npz"), partial(piece, start))
        for name, lines in found.items():
            scheme, design, metric, what = name.split("|")
            key = scheme, design, metric, what
            trials[key] = np.vstack([trials[key], lines]) if key in trials else lines
    return trials


def run_cell(cell: Cell, family: str, seed: int, datasets: int, cache: Path) -> pd.DataFrame:
    """Among a thousand figures some miss by luck, so a near miss is measured again, afresh.

    The second figure stands, whichever way it falls; `first_rate` keeps the first.
    """
    stem = f"{seed}-{crc32(cell.name.encode()):08x}-{family}"
    run, path = partial(run_trials, cell, family, seed), cache / f"{stem}-truth.npz"
    truth: dict[str, Floats] | Floats
    if family != "models":
        truth = kept(path, lambda: truths.of_algorithms(cell, family, seed))
    else:
        truth = kept(path, lambda: {"pairs": truths.of_models(cell, seed)})["pairs"]
    first = tallies.rates(cell, _trials(cache / stem, range(datasets), run), truth)
    table = first
    for scheme, metric in tallies.near_misses(first) if datasets >= POWER_DATASETS else ():
        numbers = range(NULL_DATASETS, NULL_DATASETS + SECOND_LOOK)
        path = cache / f"{stem}-{crc32(scheme.encode()):08x}-{metric}"
        trials = _trials(path, numbers, partial(run, only=(scheme, metric)))
        others = table[(table.scheme != scheme) | (table.metric != metric)]
        table = pd.concat([others, tallies.rates(cell, trials, truth)])
    keys = ["scheme", "design", "metric", "what"]
    return table.merge(first[[*keys, "rate"]].rename(columns={"rate": "first_rate"}), "left", keys)


def run_study(
    cells: Sequence[Cell], families: Sequence[str], seed: int, share: float, cache: Path
) -> pd.DataFrame:
    """`share` is the part of the full number of data sets to run."""
    tables = []
    for family in families:
        for cell in cells:
            if family == "models" and (cell.brief or cell.group_size > 1):
                continue
            datasets = round(share * (NULL_DATASETS if cell.null else POWER_DATASETS))
            print(f"{family}: {cell.name}", file=sys.stderr, flush=True)
            tables.append(run_cell(cell, family, seed, datasets, cache))
    return pd.concat(tables, ignore_index=True)
