"""Uploads, and the settings for reading them."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from assess_core.cache import Cache
from assess_core.data.options import ReadOptions
from assess_core.data.phrases import listing
from assess_core.data.reading.files import KNOWN_FORMATS, sheet_names
from assess_core.data.several import names_key
from assess_core.errors import AssessError, Notice
from assess_core.experiment.sources import Source, uploaded
from assess_core.options import Option, options_of
from assess_core.server.uploads import release
from pages._shared import ui
from pages._shared.controls import decisions, widgets
from pages._shared.session import choices
from pages._shared.session.visit import Choices, Upload, Visit

_MOST_EARLIER = 20
_READING = options_of(ReadOptions)


def _remove(visit: Visit, slot: str, held: list[Upload], upload: Upload) -> None:
    held[:] = [each for each in held if each is not upload]
    visit.cache, upload.cache = Cache(), Cache()  # they hold tables that were made from it
    widgets.file_gone(len(upload.content))
    if upload.columns:
        # The test file's bytes go; only the choices stay, for a corrected file to take over.
        settings = {k: v for k, v in upload.settings.items() if k != choices.TEST_FILE}
        gone = Choices(upload.name, upload.columns, settings)
        others = [
            e
            for e in visit.earlier.get(slot, ())
            if (e.name, e.columns) != (gone.name, gone.columns)
        ]
        visit.earlier[slot] = (gone, *others)[:_MOST_EARLIER]


def remove_all(visit: Visit, slot: str) -> None:
    held = visit.uploads[slot]
    for upload in list(held):
        _remove(visit, slot, held, upload)


def uploader(
    visit: Visit,
    slot: str,
    label: str,
    *,
    many: bool = False,
    together: bool = False,
    held: list[Upload] | None = None,
    inherit: bool = True,
    then: Callable[[Upload], None] | None = None,
) -> list[Upload]:
    """Streamlit forgets an upload on leaving the page, so it moves into the visit at once.

    The files are kept in `held`, by default the visit's slot. With `inherit`, a file takes over
    the choices of an earlier one like it. `then` is told of each new file. If files may come
    `together`, a lone one is replaced by the next, and among several a file replaces its namesake.
    """
    uploads = visit.uploads.setdefault(slot, []) if held is None else held
    turn = f"upload turn {slot}"
    key = f"upload {slot} {st.session_state.get(turn, 0)}"

    def keep() -> None:
        sent = st.session_state[key] if many or together else [st.session_state[key]]
        # A quick second click sends the box again, with a marker for each file already taken.
        sent = [each for each in sent if isinstance(each, UploadedFile)]
        awaited = len(sent) > 1 and all(names_key(Path(each.name).stem) for each in uploads)
        lone = len(uploads) == 1 and not awaited  # an answer key may come before the files
        replaced = [each for each in uploads if lone or each.name in {f.name for f in sent}]
        for upload in replaced if sent and not many else ():
            _remove(visit, slot, uploads, upload)
        for file in sent:
            earlier = visit.earlier.get(slot, ()) if inherit else ()
            namesakes_first = sorted(earlier, key=lambda each: each.name != file.name)
            uploads.append(Upload(file.name, file.getvalue(), earlier=tuple(namesakes_first)))
            release(file.file_id)
            if then:
                then(uploads[-1])
        st.session_state[turn] = st.session_state.get(turn, 0) + 1

    on_change = widgets.callback(key, keep)
    st.file_uploader(
        label,
        accept_multiple_files=many or together,
        key=key,
        on_change=on_change,
        help=KNOWN_FORMATS,
    )
    return uploads


def name_row(visit: Visit, slot: str, held: list[Upload], upload: Upload) -> None:
    """The file's name, with the button that removes it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(upload.name)
        key = f"remove {upload.id}"
        remove = widgets.callback(key, partial(_remove, visit, slot, held, upload))
        st.button("Remove", key=key, icon=":material/delete:", type="tertiary", on_click=remove)


def reading_of(upload: Upload) -> dict[str, Any]:
    return upload.settings.get("reading", {})


def read(upload: Upload) -> Source:
    reading = reading_of(upload)

    def make() -> Source:
        return uploaded(upload.content, upload.name, ReadOptions(**reading))

    return upload.cache.get("source", repr(reading), make)


def _control(setting: Option, upload: Upload) -> None:
    reading, offered = upload.settings.setdefault("reading", {}), dict(setting.choices)
    if setting.name == "sheet":
        try:
            offered = {
                name: name
                for name in upload.cache.get("sheets", None, lambda: sheet_names(upload.content))
            }
        except AssessError:
            return
        if len(offered) < 2:
            return
    if offered:
        options: dict[Any, str] = {None: "Automatic", **offered}
        widgets.select(setting.label, options, reading, setting.name, help=setting.help)
    elif setting.type is int:
        box: dict[str, Any] = {"min_value": 1, "value": None, "placeholder": "Automatic"}
        label, value = setting.label, reading.get(setting.name)
        widgets.kept(
            widgets.whole_box, label, reading, setting.name, value, help=setting.help, **box
        )
    else:
        widgets.text(setting.label, reading, setting.name, help=setting.help)


def _read_as_before(upload: Upload) -> None:
    """Find the first earlier file that this one is like, when it is read in the same way."""
    columns_under: dict[str, Collection[str]] = {}
    for earlier in upload.earlier:
        # An encoding comes last, since it would garble UTF-8.
        plain = {key: value for key, value in earlier.reading.items() if key != "encoding"}
        for reading in (plain, earlier.reading):
            upload.settings["reading"] = reading
            if repr(reading) not in columns_under:
                columns_under[repr(reading)] = ()
                with suppress(AssessError):
                    columns_under[repr(reading)] = read(upload).table.kinds
            if choices.alike(earlier, columns_under[repr(reading)]):
                upload.earlier, upload.reading_in_view = (
                    (earlier,),
                    upload.reading_in_view.union(reading),
                )
                return
    upload.settings["reading"] = {}


def _read_with_choices(upload: Upload) -> Source:
    if "reading" not in upload.settings:
        _read_as_before(upload)
    source = read(upload)
    upload.columns = tuple(source.table.kinds)
    if earlier := next((e for e in upload.earlier if choices.alike(e, upload.columns)), None):
        kept, upload.inherited = choices.inherited(
            earlier, upload.columns, upload.settings["reading"]
        )
        upload.settings.update(kept | upload.settings)
        upload.known_columns |= set(earlier.columns)
    upload.earlier = ()
    upload.known_columns |= set(upload.columns)
    return source


def _inheritance(upload: Upload) -> None:
    def forget() -> None:
        upload.settings.clear()
        upload.inherited = ""

    if upload.inherited:
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.say(upload.inherited, "note")
            key = f"afresh {upload.id}"
            st.button("Start afresh", key=key, on_click=widgets.callback(key, forget))
    for notice in choices.lapsed(upload.settings, upload.known_columns - set(upload.columns)):
        with st.container(horizontal=True, vertical_alignment="center"):
            ui.notices([notice])
            if notice.setting:
                key = f"dismiss {notice.setting} {upload.id}"
                dismiss = partial(upload.settings.pop, notice.setting, None)
                st.button("Dismiss", key, on_click=widgets.callback(key, dismiss))


def source_of(upload: Upload) -> Source | None:
    """The table; or the reason why not, with the control that settles it right below."""
    source = None
    # A control that settled something stays in view, so that it can be changed again.
    try:
        with st.spinner("Reading the file…"):
            source = _read_with_choices(upload)
        upload.reading_in_view |= {n.setting or "" for n in source.table.notices if not n.choices}
        _inheritance(upload)
    except AssessError as error:
        asked = error.after(f"{upload.name}: ")
        upload.reading_in_view |= decisions.problem(asked, upload.settings, "reading")
    decisions.chosen(upload.settings)
    reading_controls(upload)
    return source


def reading_controls(upload: Upload) -> None:
    with st.container(horizontal=True):
        for setting in _READING.values():
            if setting.name in upload.reading_in_view:
                _control(setting, upload)
    with st.expander("How the file is read", key=f"reading {upload.id}"):
        rest = [
            setting for setting in _READING.values() if setting.name not in upload.reading_in_view
        ]
        columns = st.columns(2)
        for place, setting in enumerate(rest):
            with columns[place % 2]:
                _control(setting, upload)


def bring_forward(upload: Upload, later: Iterable[Notice | AssessError]) -> None:
    """Put in view a reading control that a check further down the page has turned out to need."""
    needed = _READING.keys() & {each.setting for each in later if not each.choices}
    if not needed <= upload.reading_in_view:
        upload.reading_in_view |= needed
        st.rerun()


def check_distinct(sources: Iterable[Source], remedy: str) -> None:
    """Refuse a table that is entered twice, under whatever name, as if it were new evidence."""
    seen: dict[str, str] = {}
    for table in (source.table for source in sources):
        if table.fingerprint in seen:
            both = listing([seen[table.fingerprint], table.name])
            raise AssessError(f"{both} hold the same rows. {remedy}")
        seen[table.fingerprint] = table.name


def one_file(visit: Visit, slot: str, label: str, **options: Any) -> tuple[Upload, Source] | None:
    """`options` are those of `uploader`."""
    return only_file(visit, slot, uploader(visit, slot, label, **options))


def only_file(visit: Visit, slot: str, held: list[Upload]) -> tuple[Upload, Source] | None:
    for upload in held:
        name_row(visit, slot, held, upload)
        if source := source_of(upload):
            return upload, source
    return None
