"""The server's part: the middleware that checks keys and uploads, its start and its stop."""

import asyncio
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import QueryParams
from starlette.middleware import Middleware
from starlette.responses import FileResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from assess_core.server.access import Access
from assess_core.server.addresses import Addresses
from assess_core.server.door import Door
from assess_core.server.uploads import Uploads
from assess_core.storage.links import LinkStore
from pages._shared.session import keeping
from pages._shared.session.shared_study import PARAMETER

_CATCH_UP_SECONDS = 3


def _start_page(app: ASGIApp) -> ASGIApp:
    """Streamlit knows its first page by the bare address alone, so the page's name leads there."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].endswith("/start"):
            home = f"./?{scope['query_string'].decode('latin-1')}".removesuffix("?")
            return await RedirectResponse(home)(scope, receive, send)
        await app(scope, receive, send)

    return respond


def _linked_reports(app: ASGIApp) -> ASGIApp:
    """A link that leads to a report needs no dashboard."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        token = QueryParams(scope["query_string"]).get(PARAMETER) if scope["type"] == "http" else ""
        if token and (report := LinkStore.from_settings().report(token)):
            headers = {"Cache-Control": "no-store", "Content-Encoding": "gzip"}
            return await FileResponse(report, 200, headers, "text/html")(scope, receive, send)
        await app(scope, receive, send)

    return respond


def middleware() -> list[Middleware]:
    guards = Middleware(Door, Access.from_settings()), Middleware(Uploads)
    return [*guards, Middleware(_start_page), Middleware(_linked_reports)]


def addresses() -> Addresses:
    host, port = st.get_option("server.address") or "0.0.0.0", st.get_option("server.port")
    return Addresses(host, port, Access.from_settings())


async def _keep_catching_up() -> None:
    while True:
        await asyncio.sleep(_CATCH_UP_SECONDS)
        await asyncio.to_thread(keeping.catch_up)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    LinkStore.from_settings().close_older_links()
    here = addresses()
    print(here.greeting(), "Ctrl+C stops Assess.", sep="\n", flush=True)
    if not st.get_option("server.headless"):  # opening may wait for the browser to close
        threading.Thread(target=webbrowser.open, args=[here.to_open()], daemon=True).start()
    catching_up = asyncio.create_task(_keep_catching_up())
    yield
    catching_up.cancel()
    keeping.catch_up()
