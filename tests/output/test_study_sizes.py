"""A study that unpacks to far more than it describes is refused before it is unpacked."""

import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import assess_core as ac
from assess_core.findings.question import Question
from assess_core.storage.studies.file import read_study, study_bytes
from tests.output.test_study import members, packed

ROWS, LARGE = 400, 120 * 2**20
SAID = pd.DataFrame({"truth": np.arange(ROWS) % 2, "said": np.arange(ROWS) // 2 % 2})


def saved(result):
    return study_bytes(ac.Study(result, Question()), answered=False)


def zeros(size, dtype="i8"):
    np.save(stream := io.BytesIO(), np.zeros(size, dtype))
    return stream.getvalue()


def parquet(cells, **options):
    options = {"compression": None, "store_schema": False} | options
    pq.write_table(pa.table({"a": cells}), stream := io.BytesIO(), **options)
    return stream.getvalue()


def one_text():
    return pa.DictionaryArray.from_arrays(np.zeros(ROWS, "i4"), ["x" * (LARGE // ROWS)])


def padded_table(parts, run):
    content = parts[run["data"]]
    footer = int.from_bytes(content[-8:-4], "little") + 8
    return {run["data"]: content[:-footer] + bytes(LARGE) + content[-footer:]}


def many_learners(parts, run):
    run["learners"] = [
        run["learners"][0] | {"name": n, "predicted": n} for n in map(str, range(60))
    ]
    return dict.fromkeys(map(str, range(60)), zeros(LARGE // 480))


def arrays_that_agree(parts, run):
    names = [run[key] for key in ("truth", "row_numbers", "rows", "split_of")]
    run["data"] = None
    return dict.fromkeys([*names, run["learners"][0]["predicted"]], zeros(LARGE // 40))


SWOLLEN = {
    "a huge array": lambda parts, run: {run["truth"]: zeros(LARGE // 8)},
    "narrow numbers": lambda parts, run: {run["learners"][0]["predicted"]: zeros(LARGE // 8, "i1")},
    "a padded array": lambda parts, run: {run["truth"]: parts[run["truth"]] + bytes(LARGE)},
    "arrays that agree": arrays_that_agree,
    "many members": many_learners,
    "a member that nothing names": lambda parts, run: {"extra": bytes(LARGE)},
    "a huge table": lambda parts, run: {
        run["data"]: parquet(np.zeros(LARGE // 8), use_dictionary=False)
    },
    "a padded table": padded_table,
    "one long text in every row": lambda parts, run: {run["data"]: parquet(one_text())},
    "a table that is packed twice": lambda parts, run: {
        run["data"]: parquet(one_text().cast("string"), compression="zstd", use_dictionary=False)
    },
}


@pytest.mark.parametrize("swell", SWOLLEN.values(), ids=SWOLLEN)
@pytest.mark.slow
def test_a_swollen_study_is_refused_in_little_memory(swell):
    parts = members(saved(ac.from_predictions(SAID)))
    manifest = json.loads(parts["study.json"])
    parts |= swell(parts, manifest["evaluation"])
    content = packed(parts | {"study.json": json.dumps(manifest)})
    tracemalloc.start()
    try:
        with pytest.raises(ac.AssessError, match=r"does not fit|belong to no study|not a plain"):
            read_study(content)
        assert tracemalloc.get_traced_memory()[1] < LARGE / 2
    finally:
        tracemalloc.stop()


def test_a_method_of_packing_that_ignores_declared_sizes_is_refused():
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        for name, content in members(saved(ac.from_predictions(SAID))).items():
            archive.writestr(name, content)
    with pytest.raises(ac.AssessError, match="another method"):
        read_study(stream.getvalue())


def test_an_honest_study_opens_however_well_it_packs():
    same = {f"model {number}": "no" for number in range(100)}
    table = pd.DataFrame({"truth": ["no", "yes"], **same, "n": [99_000, 1000]})
    content = packed(members(saved(ac.from_predictions(table, "truth", [*same], count="n"))))
    assert sum(map(len, members(content).values())) > 100 * len(content)
    assert read_study(content, answered=False).result.class_sizes.tolist() == [99_000, 1000]


def test_a_table_that_could_not_be_opened_is_not_saved():
    result = ac.from_predictions(SAID)
    with pytest.raises(ac.AssessError, match="very long texts"):
        saved(replace(result, data=pd.DataFrame({"a": ["x" * (LARGE // ROWS)] * ROWS})))


def test_odd_names_long_texts_and_an_archivers_own_files_do_no_harm():
    table = SAID.assign(**{"a.b": "x" * 50_000, "a": None, "b": pd.Timestamp("2020-01-01")})
    result = ac.from_predictions(table, "truth", "said")
    again = read_study(packed(members(saved(result)) | {"__MACOSX/._study.json": bytes(300)}))
    assert again.result.data["a.b"].tolist() == table["a.b"].tolist()
