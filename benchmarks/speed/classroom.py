"""The dashboard under a class of 30, and its sliders on a large table, through the real server."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from statistics import median

import numpy as np

import assess_core as ac
from assess_core.experiment.schemes import DEFAULT_SCHEME
from assess_core.output.sections.provisional import TITLE
from benchmarks.speed.fits import example_script, table
from benchmarks.speed.own_table import mixed
from benchmarks.speed.timing import Row, Stopwatch, sampled_memory, tree_megabytes
from benchmarks.speed.visitor import Server, Visitor, classroom_server, visiting

CLASS = 30
MOST_MEGABYTES = 1000
BRIEF = ac.KFold(folds=10)
_UPLOAD = "Upload a table, or a file for each model together"


def _design(visitor: Visitor, seed: int, scheme: ac.KFold = DEFAULT_SCHEME) -> None:
    """The example with another seed, ready to run."""
    visitor.open("data")
    origin = {"data": ["A bundled data set"]}
    visitor.set("Where the data comes from", string_array_value=origin)
    visitor.open("experiment")
    visitor.set("Seed", double_value=seed)
    visitor.set("Folds", double_value=scheme.folds)
    visitor.set("Repeats", double_value=scheme.repeats)


def _recommended(run: ac.Evaluation) -> str:
    made = ac.summarize(run).recommendation
    assert made is not None
    return made.text


def _waited(visitor: Visitor, button: str) -> float:
    start = time.perf_counter()
    visitor.press(button)
    visitor.answer()
    return time.perf_counter() - start


def _alone(server: Server, seed: int, scheme: ac.KFold = DEFAULT_SCHEME) -> float:
    with visiting(server.host) as visitor:
        _design(visitor, seed, scheme)
        return _waited(visitor, "Run")


@contextmanager
def _warm_server() -> Iterator[Server]:
    with classroom_server() as server:
        _alone(server, seed=1000, scheme=BRIEF)
        yield server


def _wave(
    server: Server,
    button: str,
    prepare: Callable[[Visitor, int], None] = lambda *_: None,
    within: float = 10,
) -> tuple[list[float], list[Visitor]]:
    """Everyone is seated first, and then presses the button within so many seconds."""
    with ExitStack() as seats, ThreadPoolExecutor(CLASS) as pool:
        visitors = [seats.enter_context(visiting(server.host)) for _ in range(CLASS)]
        for number, visitor in enumerate(visitors):
            prepare(visitor, number)

        def press(number: int) -> float:
            time.sleep(within * number / CLASS)
            return _waited(visitors[number], button)

        return list(pool.map(press, range(CLASS))), visitors


def first_page(watch: Stopwatch) -> Iterator[Row]:
    times = []
    for _ in range(min(watch.rounds, 3)):
        start = time.perf_counter()
        with classroom_server() as server, visiting(server.host) as visitor:
            drawn = time.perf_counter() - start
            visitor.open("data")
            times.append((drawn, time.perf_counter() - start))
    drawn, loaded = np.median(times, axis=0)
    yield Row("From launch: first page drawn / heavy libraries loaded", drawn, loaded)


def same_example(watch: Stopwatch) -> Iterator[Row]:
    with _warm_server() as server:
        # Other seeds are the same work, and leave the example itself still to be computed.
        alone = median(_alone(server, seed) for seed in range(1, min(watch.rounds, 3) + 1))
        with sampled_memory(server.process) as memory:
            waits, visitors = _wave(server, "Run the example")
    expected = _recommended(ac.evaluate("ionosphere", workers=2))
    assert {visitor.answer() for visitor in visitors} == {expected}
    slow = float(np.percentile(waits, 95))
    yield Row("30 on the example: 95th percentile wait / one visitor's", slow, alone, at_most=3)
    yield Row("  peak memory of all processes", max(memory), MOST_MEGABYTES, "MB", at_most=1)


def example(watch: Stopwatch) -> Iterator[Row]:
    """Other seeds are the same work as the example, and are not cached."""
    script = example_script()
    with _warm_server() as server:
        mine = median(_alone(server, seed) for seed in range(1, watch.rounds + 1))
    (theirs,) = watch.medians(script)
    yield Row("The example: cross_validate / from Run to verdict", theirs, mine, at_least=3)


def provisional(watch: Stopwatch) -> Iterator[Row]:
    content, times = mixed(5000).to_csv(index=False).encode(), []
    with _warm_server() as server, visiting(server.host, "data") as visitor:
        visitor.upload(_UPLOAD, "own.csv", content)
        for seed in range(watch.rounds):
            visitor.open("experiment")
            visitor.set("Seed", double_value=seed)
            start = time.perf_counter()
            visitor.press("Run")
            visitor.wait(TITLE)
            first = time.perf_counter() - start
            visitor.answer()
            times.append((first, time.perf_counter() - start))
    first, whole = np.median(times, axis=0)
    yield Row("5,000 rows: the provisional leaderboard / the verdict", first, whole, at_most=0.5)


def seeds(watch: Stopwatch) -> Iterator[Row]:
    with _warm_server() as server, sampled_memory(server.process) as memory:
        waits, visitors = _wave(server, "Run", _design)
    for seed, visitor in enumerate(visitors):
        run = ac.evaluate("ionosphere", seed=seed, workers=2)
        np.testing.assert_equal(visitor.answer(), _recommended(run), f"Seed {seed}")
    (once,) = watch.medians(example_script())
    told = sum(any("in the queue" in text for text in each.progress) for each in visitors)
    yield Row(
        "30 seeds: 30 times cross_validate / the longest wait", CLASS * once, max(waits), at_least=3
    )
    yield Row("  shown a place in the queue / all", told, CLASS, "", at_least=0.5)
    yield Row("  peak memory of all processes", max(memory), MOST_MEGABYTES, "MB", at_most=1)


def waves(watch: Stopwatch) -> Iterator[Row]:
    """New visitors each time. The server keeps 200 visits, so it is full from the seventh wave."""
    with _warm_server() as server:
        after = []
        for _ in range(16):
            _wave(server, "Run the example", within=5)
            after.append(tree_megabytes(server.process))
    yield Row("Memory after wave 8 / wave 1", after[7], after[0], "MB")
    yield Row("Memory after wave 16 / wave 8", after[15], after[7], "MB", at_most=1.05)


def _moves(visitor: Visitor) -> dict[str, Callable[[], None]]:
    """Each slider by its page, always moving to a place where it was not just now."""
    levels, thresholds = cycle(["80%", "90%", "99%"]), cycle(np.arange(0.2, 0.8, 0.01))

    def confidence() -> None:
        visitor.set("Confidence", string_array_value={"data": [level := next(levels)]})
        assert f"{level} interval" in visitor.text

    def threshold() -> None:
        label, place = "Call a row positive from a score of", {"data": [next(thresholds)]}
        visitor.set(label, double_array_value=place)
        assert not visitor.widget("Reset").disabled

    return {"intervals": confidence, "verdicts": confidence, "decisions": threshold}


def sliders(watch: Stopwatch) -> Iterator[Row]:
    # Few columns keep the fits short. A slider's work depends on the rows alone.
    content = table(100_000, columns=3).to_csv(index=False).encode()
    with _warm_server() as server, ExitStack() as seats:
        large, small = (seats.enter_context(visiting(server.host, "data")) for _ in range(2))
        large.upload(_UPLOAD, "large.csv", content)
        large.open("experiment")
        _design(small, seed=0)
        # Both get the example's learners and logistic regression.
        small.set("Add a learner", string_value="Logistic regression")
        for name in ("Blend", "Boosted trees"):
            large.press(f"Remove {name}")
        for name in ("AdaBoost", "Decision stump", "Decision tree"):
            large.set("Add a learner", string_value=name)
        for visitor in (large, small):
            _waited(visitor, "Run")
        moves = _moves(large), _moves(small)
        clock = watch.clock if watch.clock is Stopwatch.clock else server.cpu_seconds
        for page in moves[0]:
            for visitor in (large, small):
                visitor.open(page)
                if page == "decisions":  # the learner with a different score for every row
                    offered = visitor.widget("Learner in use").options
                    name = next(each for each in offered if each.startswith("Logistic"))
                    visitor.set("Learner in use", string_value=name)
            times = Stopwatch(3 * watch.rounds, clock).medians(*(each[page] for each in moves))
            title = f"A slider on {page.title()}: 100,000 rows / Ionosphere"
            yield Row(title, times[0], times[1], at_most=2)
