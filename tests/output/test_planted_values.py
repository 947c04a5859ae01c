"""A distinctive value is planted in each kind of column, and sought in everything that goes out."""

import base64
import io
import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from tests.cli.test_commands import call

ROWS = 120
RNG = np.random.default_rng(4)
ILL = RNG.random(ROWS) < 0.4
COUNTING = np.arange(ROWS)


def measured(start):
    """Every row's value is planted, since a table of cut-offs gives only some of them."""
    return (start + 0.3 + (300 * ILL + RNG.normal(0, 250, ROWS)).round()).round(1)


WORDS = {
    "excluded name": "Quillfeather",
    "ID": "IDXQ",
    "group": "Wardlow",
    "row key": "KEYZ",
    "date": "1987-06",
    "free text": "marzipan",
    "leak": "Leakton",
    "footnote": "Footsworth",
    "unused": "Zennor",
    "category": "Yarmouth",
    "stray text": "Askwith",
    "subgroup": "Subhampton",
    "stray answer": "Dunnock",
    "test file's name": "Testerley",
    "test file's category": "Unseenby",
    "new row's name": "Newcombe",
    "new row's category": "Novelton",
}
NUMBERS = {
    "number input": measured(41_000),
    "marker": measured(52_000),
    "low marker": measured(63_000),
    "unused number": measured(74_000),
    "count": np.array([1237.0]),
}
SHARED = {
    "name": [f"Quillfeather {row}" for row in COUNTING],
    "record_id": [f"IDXQ{row:04}" for row in COUNTING],
    "site": np.where(COUNTING % 2, "Subhampton", "Elsewhere"),
    "weight": NUMBERS["unused number"],
}
TRUTH = np.where(ILL, "yes", "no")


def write_tables():
    examples = pd.DataFrame(
        SHARED
        | {
            "ward": [f"Wardlow {row % 15}" for row in COUNTING],
            "seen": [f"1987-06-{1 + row % 28:02}" for row in COUNTING],
            "remark": [
                f"likes marzipan and talks of it at length, visit {row}" for row in COUNTING
            ],
            "billed": np.where(ILL, "Leakton", "nothing"),
            "town": np.where(ILL ^ (RNG.random(ROWS) < 0.3), "Yarmouth", "Hull"),
            "level": [*NUMBERS["number input"][:-1], "Askwith"],
            "ill": TRUTH,
        }
    )
    Path("train.csv").write_text(
        examples.to_csv(index=False) + "Copied from the files of Footsworth" + "," * 10, "utf-8"
    )
    for file, name, town in (("test", "Testerley", "Unseenby"), ("new", "Newcombe", "Novelton")):
        other = examples[:60].assign(name=name, level=measured(41_000)[:60] + 0.5, ward="Other")
        other.loc[0, "town"] = town
        other.to_csv(f"{file}.csv", index=False)
    said = pd.DataFrame(
        SHARED
        | {
            "case": [f"KEYZ{row}" for row in COUNTING],
            "ward": [f"Wardlow {row % 15}" for row in COUNTING],
            "town": np.where(COUNTING % 3, "Zennor", "Hull"),
            "cases": [1237, *[1] * (ROWS - 1)],
            "truth": TRUTH,
            "label": ["Dunnock", *np.where(ILL ^ (COUNTING % 5 == 0), "yes", "no")[1:]],
            "crp": NUMBERS["marker"],
            "iron": NUMBERS["low marker"][::-1],
        }
    )
    said.to_csv("said.csv", index=False)


def texts_in(content, name):
    """All that a file holds, as text: archives unpacked, and arrays and tables decoded."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                yield from texts_in(archive.read(member), member)
    elif name.endswith(".npy"):
        yield str(np.load(io.BytesIO(content)).tolist())
    elif name.endswith(".parquet"):
        yield pd.read_parquet(io.BytesIO(content)).to_csv(sep="\t")
    elif not name.endswith((".png", ".jpeg")):  # a figure's own text is in its description
        text = re.sub(r'w:\w+="[^"]*"|c[xy]="\d+"', "", content.decode())  # Word's measures
        text = text.replace(get_plotlyjs(), "")
        yield re.sub(r'"bdata":"[^"]*"|sha256-[^\']*|"key": "\w*"', "", text)
        for kind, data in re.findall(r'"dtype":"(\w+)","bdata":("[^"]*")', text):
            yield str(np.frombuffer(base64.b64decode(json.loads(data)), kind).tolist())


def planted_in(content, name):
    text = "\n".join(texts_in(content, name))
    found = {kind for kind, word in WORDS.items() if word.lower() in text.lower()}
    numbers = re.findall(r"\d\d,\d{3}\.\d+|\d+\.?\d*", text)
    numbers = np.array([float(each.replace(",", "")) for each in numbers]).round(6)
    found |= {kind for kind, values in NUMBERS.items() if np.isin(values, numbers).any()}
    # Rows are counted and numbered too, so a count is known by the table that lists it.
    listed = name.endswith(".assess") and re.search(r"\t1237(\.0)?\t", text)
    return found if listed else found - {"count"}


LEARNING = "--target ill --exclude name --exclude weight --exclude site --learner logistic"
INPUTS = {"category", "number input"}
UNUSED = {"excluded name", "ID", "group", "unused number"}
UNTRAINED = UNUSED | {"date", "free text", "leak", "footnote"}
READING = "--target truth --model label --model crp --model iron --lower iron --exclude name"
MODELS = {"marker", "low marker", "stray answer"}
# The command, what its result uses, and what only the whole table has.
RUNS = {
    "trained": (
        f"compare train.csv {LEARNING} --learner rule_tree --group ward --folds 2 --importance",
        INPUTS | {"stray text"},
        UNTRAINED,
    ),
    "a test file": (
        f"compare train.csv {LEARNING} --learner stump --exclude ward --test-data test.csv",
        INPUTS | {"stray text", "test file's category"},
        UNTRAINED | {"test file's name"},
    ),
    "new rows": (
        f"predict train.csv new.csv --out scored.csv {LEARNING} --exclude ward --order seen",
        INPUTS | {"stray text"},
        UNTRAINED,
    ),
    "predictions": (
        f"predictions said.csv {READING} --group ward --row-key case --best-threshold youden",
        MODELS,
        UNUSED | {"row key", "unused", "count"},
    ),
    "counted predictions": (
        f"predictions said.csv {READING} --group= --count cases --threshold 52150",
        MODELS,
        UNUSED | {"row key", "unused", "count"},
    ),
}
FILES = {"--save": "a.assess", "--report": "a.html", "--script": "a.py"}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.slow
def test_a_planted_value_goes_out_only_where_it_was_asked_to(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tables()
    command, used, unused = RUNS[run]

    def going_out(*flags, tables="a.xlsx", only=None, report="a.html"):
        files = FILES | {"--tables": tables, "--report": report}
        files = {flag: files[flag] for flag in only or files}
        named = [word for pair in files.items() for word in pair]
        done = call(*command.split(), "--by", "site", *flags, *named)
        assert done.exit_code == 0, done.stderr
        found = {name: planted_in(Path(name).read_bytes(), name) for name in files.values()}
        return found | {"printed": planted_in(done.output.encode(), "")}

    named = {"subgroup"}
    usual = going_out("--json")
    del usual["printed"]  # the user's own screen
    assert usual == {"a.assess": used | named, "a.html": set(), "a.py": set(), "a.xlsx": named}

    for flags, tables in ((["--json"], "a.zip"), ([], "a.tex")):
        bare = going_out("--without-data", *flags, tables=tables)
        assert bare.pop("printed") <= named and not any(bare.values()), bare

    asked = going_out("--with-data", "--json", tables="a.zip")
    assert asked["a.assess"] == asked["a.zip"] == used | named and not asked["a.py"]
    assert (
        used - {"test file's category"} <= asked["a.html"] - {"new row's category"} <= used | named
    )
    assert ("new row's category" in asked["a.html"]) == (run == "new rows")

    for flags in ([], ["--full"]):
        assert going_out(*flags, only=["--report"], report="a.docx")["a.docx"] == set()
    paper = going_out("--with-data", "--full", only=["--report"], report="a.docx")["a.docx"]
    assert named <= paper <= used | named | {"new row's category"}

    kept = going_out("--keep-column", "record_id", "--json", only=["--save"])
    assert kept["a.assess"] == used | named | {"ID"}
    whole = going_out("--with-data", "--keep-all-columns", "--json", only=["--save", "--tables"])
    assert whole["a.assess"] == whole["a.xlsx"] | unused & {"count"} == used | named | unused
    if run == "new rows":
        assert "new row's name" in planted_in(Path("scored.csv").read_bytes(), "")
