"""The door, in front of a stand-in for Streamlit. Requests are calls, and open no socket."""

import asyncio
import os
import time
from functools import partial
from http.cookies import SimpleCookie

import pytest
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, Response

from assess_core.server import access, door
from assess_core.server.access import Access
from assess_core.server.door import Door

HERE, LECTERN, STUDENT = "127.0.0.1", "192.0.2.7", "192.0.2.99"


class Site:
    """Notes the cookies that reach the pages."""

    def __init__(self, code=""):
        self.access = Access(access.owner_key(), code)
        self.door = Door(self._pages, self.access)

    async def _pages(self, scope, receive, send):
        self.seen = HTTPConnection(scope).cookies
        page = Response(media_type="text/css") if scope["path"].endswith(".css") else HTMLResponse()
        await page(scope | {"type": "http"}, receive, send)

    async def request(self, address, jar, method="GET", sender=HERE, scheme="http", **headers):
        path, _, query = address.partition("?")
        headers |= {
            "host": "assess.test",
            "cookie": "; ".join(f"{k}={v.value}" for k, v in jar.items()),
        }
        scope = {
            "type": "websocket" if method == "WS" else "http",
            "method": method,
            "scheme": scheme,
            "path": path,
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
            "client": (sender, 50000),
            "server": (HERE if sender == HERE else LECTERN, 8501),
        }
        sent = []

        async def send(message):
            sent.append(message)

        await self.door(scope, None, send)
        replied = [(name.decode(), value.decode()) for name, value in sent[0].get("headers", ())]
        for value in (value for name, value in replied if name == "set-cookie"):
            jar.load(value)
        return dict(replied).get("location") or sent[0].get("status", "closed")

    def __call__(self, *arguments, **options):
        return asyncio.run(self.request(*arguments, **options))

    def takes_for_owner(self, jar, **options):
        self("/", jar, **options)
        return self.access.browser(self.seen).is_owner


@pytest.fixture(autouse=True)
def account(tmp_path, monkeypatch):
    monkeypatch.setattr(access, "user_folder", lambda: tmp_path / "account")
    return tmp_path / "account"


@pytest.fixture
def pauses(monkeypatch):
    taken, sleep = [], asyncio.sleep

    async def note(seconds):
        taken.append(seconds)
        await sleep(0)
        taken.append("over")

    monkeypatch.setattr(door.asyncio, "sleep", note)
    return taken


def test_the_key_and_the_class_code_last_and_only_the_account_can_read_the_key(account):
    before = access.owner_key(), access.usual_class_code()
    access._key_in.cache_clear()
    assert (access.owner_key(), access.usual_class_code()) == before
    if os.name == "posix":
        assert [p.stat().st_mode & 0o777 for p in (account, account / "key")] == [0o700, 0o600]
    (account / "key").write_text("", encoding="ascii")
    access._key_in.cache_clear()
    assert len(access.owner_key()) == 43 and access.owner_key() != before[0]


def test_without_a_folder_to_write_in_there_is_a_key_all_the_same(account):
    account.touch()
    assert access.owner_key() == access.owner_key() != ""


def test_the_key_becomes_a_cookie_and_leaves_the_address():
    site, jar = Site(), SimpleCookie()
    for wrong in ("", "x", site.access.key[:-1], "%C3%A9", "a.b.c"):
        assert site(f"/?key={wrong}", jar) == "./" and not site.takes_for_owner(jar)
    assert site(f"//elsewhere/roc?a=1&key={site.access.key}", jar) == "./roc?a=1"
    assert site.takes_for_owner(jar)


def test_the_key_that_opens_the_browser_works_once_and_soon(monkeypatch):
    site, ticket, late = Site(), access.new_ticket(), access.new_ticket()
    assert site.access.key not in ticket
    for given, works, delay in ((ticket, True, 0), (ticket, False, 0), (late, False, 600)):
        monkeypatch.setattr(time, "time", partial(float, time.time() + delay))
        site(f"/?key={given}", jar := SimpleCookie())
        assert site.takes_for_owner(jar) == works


def test_the_key_is_of_no_use_from_another_computer():
    site, jar = Site("ABCDEF"), SimpleCookie()
    site(f"/?key={site.access.key}", jar, sender=STUDENT)
    assert "assess_key" not in jar
    site(f"/?key={site.access.key}", jar, sender=LECTERN)
    assert site.takes_for_owner(jar, sender=LECTERN)
    assert not site.takes_for_owner(jar, sender=STUDENT)
    assert site("/upload", jar, "PUT", sender=STUDENT) == 403


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_sets_cookies_that_scripts_cannot_read_and_a_cached_file_sets_none(scheme):
    site, jar = Site(), SimpleCookie()
    site("/style.css", jar, scheme=scheme)
    assert not jar
    site("/", jar, scheme=scheme)
    cookie = jar["assess_visit"]
    assert cookie["httponly"] and cookie["samesite"] == "lax" and cookie["max-age"] == "31536000"
    assert bool(cookie["secure"]) == (scheme == "https")
    token = cookie.value
    site("/data", jar)
    assert jar["assess_visit"].value == token


def test_an_upload_needs_the_class_code_however_it_is_typed(pauses):
    site, jar = Site("ABCDEF"), SimpleCookie("assess_class=ABCDEF")
    assert site("/?code=ABCDEG", jar) == "./?wrong_code=yes"
    assert site("/upload", jar, "PUT") == 403
    assert site("/data?wrong_code=yes&code=+abc-def", jar) == "./data"
    assert site("/upload", jar, "PUT") == 200
    assert Site("NEWCODE")("/upload", jar, "PUT") == 403


def test_wrong_guesses_wait_in_turn_and_ever_longer(pauses):
    async def guess_at_once():
        codes = [*range(12), "ABCDEF"]
        return await asyncio.gather(*(site.request(f"/?code={c}", SimpleCookie()) for c in codes))

    site = Site("ABCDEF")
    assert asyncio.run(guess_at_once()) == [*["./?wrong_code=yes"] * 12, "./"]
    assert pauses[::2] == [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5, 5]
    assert set(pauses[1::2]) == {"over"}


@pytest.mark.parametrize(
    "origin", ["http://elsewhere.test", "http://assess.test:9", "null", "http://["]
)
def test_another_sites_page_can_neither_connect_nor_upload(origin):
    site, jar = Site(), SimpleCookie()
    assert site("/stream", jar, "WS", origin="https://assess.test") == 200
    assert site("/stream", jar, "WS", origin=origin) == "closed"
    assert site("/upload", jar, "PUT", origin=origin) == 403
