"""Who gets in, at a real server: the owner by the key, and a class by its code."""

import re
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
import segno
from playwright.sync_api import expect

from tests.browser.test_dashboard import INPUTS, answer, go, press, upload

ROOT = Path(__file__).parents[2]


def test_the_key_opens_the_owners_work_and_the_bare_address_only_a_visitors_own(
    serve, visitor, tmp_path
):
    (tmp_path / "store").mkdir()
    shutil.copy(ROOT / "tests/pages/work-version-1.sqlite3", tmp_path / "store/work.sqlite3")
    server, owner, guest = serve(), visitor(), visitor()
    owner.goto(server.owner_url)
    expect(owner.get_by_text("repeated_measures.csv")).to_be_visible()
    expect(owner).to_have_url(f"{server.url}/")
    assert "assess_" not in owner.evaluate("document.cookie")

    guest.goto(f"{server.url}/data?key=wrong")
    upload(guest, INPUTS / "clean.csv")
    go(guest, "Start", "How good")
    expect(guest.get_by_text("You are a visitor")).to_be_visible()
    expect(guest.get_by_role("button", name="Open", exact=True)).to_have_count(1)
    expect(guest.get_by_text("repeated_measures.csv")).to_have_count(0)
    # Assess has the upload now. Streamlit counts the files that it holds, and has let go of it.
    metrics = guest.request.get(f"{server.url}/_stcore/metrics").text()
    assert "st_session_state" in metrics and "UploadedFileManager" not in metrics

    server.restart()
    owner.goto(server.url)  # a bookmark
    expect(owner.get_by_role("button", name="Open", exact=True)).to_have_count(2)


@pytest.mark.parametrize("command", [("assess_core",), ("streamlit", "run", ROOT / "app.py")])
def test_each_way_to_start_opens_the_owners_browser_without_showing_it_the_key(
    serve, visitor, tmp_path, command
):
    (script := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" > "{tmp_path}/a"\nmv "{tmp_path}/a" "{tmp_path}/opened"\n',
        encoding="utf-8",
    )
    script.chmod(0o700)
    flags = ["--port={}"] if len(command) == 1 else ["--server.port={}", "--server.headless=false"]
    server, page = serve(command=[*command, *flags], BROWSER=str(script)), visitor()
    for _ in range(1200):
        if not (tmp_path / "opened").exists():
            page.wait_for_timeout(100)
    opened = (tmp_path / "opened").read_text(encoding="utf-8").strip()
    assert server.owner_url.partition("key=")[2] not in opened
    page.goto(opened)
    expect(page.get_by_text("in any browser that has your key")).to_be_visible()


def test_a_class_joins_by_the_code_and_a_link_needs_none(serve, visitor):
    server = serve("--classroom")
    teacher, student, reader = visitor(), visitor(), visitor()
    joining = f"{server.url}/?code={server.class_code}"
    assert joining in server.log
    teacher.goto(server.owner_url)
    expect(teacher.get_by_text(server.class_code, exact=True)).to_be_visible()
    picture = b64decode(teacher.get_by_alt_text("QR code").get_attribute("src").partition(",")[2])
    assert (
        re.search(r'stroke="#000" d="[^"]+', segno.make_qr(joining).svg_inline())[0]
        in picture.decode()
    )

    student.goto(f"{server.url}/samples")
    for code in ("AAAAAA", server.class_code.lower()):
        expect(student.get_by_role("heading", name="Join the class")).to_be_visible()
        expect(student.locator("input[type=file], .stButton")).to_have_count(0)
        student.get_by_label("Class code").fill(code)
        student.keyboard.press("Enter")
        if code == "AAAAAA":
            expect(student.get_by_role("alert")).to_contain_text("not the class code")
    press(student, "Compare")
    expect(answer(student)).to_be_visible()
    go(student, "Share")
    press(student, "Make a link")
    link = student.locator("code", has_text="study=").inner_text()
    student.goto(f"{server.url}/classroom")
    expect(student.get_by_text("This page shows a teacher")).to_be_visible()

    for closed in ("learn_adaboost", "lessons"):
        reader.goto(link.replace("summary", closed))
        expect(reader.get_by_label("Class code")).to_be_visible()
    reader.goto(link.replace("summary", "data"))
    expect(answer(reader)).to_contain_text("Rule")
    expect(reader.locator("input[type=file]")).to_have_count(0)
    press(reader, "Leave it")
    expect(reader.get_by_label("Class code")).to_be_visible()
    reader.goto(f"{server.url}/data?study={'0' * 32}")
    expect(reader.get_by_text("This link leads to no study")).to_be_visible()
    refused = reader.request.put(f"{server.url}/_stcore/upload_file/a/b")
    assert (refused.status, refused.text()) == (403, "Open Assess, and give the class code.")

    server.restart()
    student.goto(server.url)
    expect(student.get_by_text("unless you use it")).to_be_visible()
