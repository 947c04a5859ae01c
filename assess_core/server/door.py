"""The middleware in front of Streamlit. It turns a key or a class code into a cookie."""

import asyncio
from collections import deque
from ipaddress import ip_address
from time import monotonic
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from assess_core.server.access import (
    CLASS_COOKIE,
    OWNER_COOKIE,
    VISIT_COOKIE,
    Access,
    ticket_number,
    visit_token,
)

KEY, CODE, WRONG_CODE = "key", "code", "wrong_code"  # in the address
_COOKIE_SECONDS = 365 * 24 * 3600
_QUEUES = 64  # shared by all addresses, which bounds the guesses of someone who has many
_PAUSE, _MOST_PAUSES, _MEMORY = 0.5, 10, 600  # seconds; a count; seconds


class _Queue:
    """Takes one guess at a time, and pauses longer after each recent wrong one."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._wrong: deque[float] = deque(maxlen=_MOST_PAUSES)

    async def answer(self, right: bool) -> bool:
        async with self._turn:  # a right guess waits too, or its speed would give it away
            if not right:
                self._wrong.append(now := monotonic())
                await asyncio.sleep(_PAUSE * sum(now - each < _MEMORY for each in self._wrong))
        return right


def _is_from_this_machine(request: HTTPConnection) -> bool:
    """Also true of a proxy or a tunnel that ends here."""
    arrived_at = request.scope["server"][0]
    sender = request.client and request.client.host
    return sender == arrived_at or ip_address(arrived_at).is_loopback


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Another port counts as another site. Streamlit would let in any page on localhost."""
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


class Door:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._queues = [_Queue() for _ in range(_QUEUES)]
        self._used_tickets: set[bytes | None] = {None}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if not _is_from_this_machine(request):  # the key may have been seen on a projector
            others = (f"{name}={v}" for name, v in request.cookies.items() if name != OWNER_COOKIE)
            MutableHeaders(scope=scope)["cookie"] = "; ".join(others)
            request = HTTPConnection(scope)
        respond: ASGIApp = self._app
        if scope["type"] == "websocket":
            # Streamlit would ask an outside service for this machine's address before it refused.
            if _is_from_another_site(request):
                respond = WebSocketClose()
        elif scope["method"] not in ("GET", "HEAD"):
            if _is_from_another_site(request) or not self._access.admits(request.cookies):
                respond = PlainTextResponse("Open Assess, and give the class code.", 403)
        elif KEY in request.query_params or CODE in request.query_params:
            respond = await self._let_in(request)
        else:
            send = self._renewing(request, send)
        await respond(scope, receive, send)

    def _opens(self, given: str) -> bool:
        number = ticket_number(given)
        unused = number not in self._used_tickets
        self._used_tickets.add(number)
        return unused or self._access.is_key(given)

    async def _let_in(self, request: HTTPConnection) -> Response:
        """Leads to the same page without the secret, which must not stay in the address bar."""
        asked, earned = request.query_params, {}
        rest = [pair for pair in asked.multi_items() if pair[0] not in (KEY, CODE, WRONG_CODE)]
        if KEY in asked and _is_from_this_machine(request) and self._opens(asked[KEY]):
            earned[OWNER_COOKIE] = self._access.key
        if CODE in asked and not self._access.admits(request.cookies):
            queue = self._queues[hash(request.client and request.client.host) % _QUEUES]
            if await queue.answer(self._access.is_class_code(asked[CODE])):
                earned[CLASS_COOKIE] = self._access.class_pass
            else:
                rest.append((WRONG_CODE, "yes"))
        page = quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"./{page}?{urlencode(rest)}".removesuffix("?"), 303)
        response.raw_headers += _cookie_headers(request, earned)
        return response

    def _renewing(self, request: HTTPConnection, send: Send) -> Send:
        """Each page starts its cookies' year again. Scripts and images, which are cached, don't."""
        sent = request.cookies
        cookies = {name: sent[name] for name in (OWNER_COOKIE, CLASS_COOKIE) if name in sent}
        cookies[VISIT_COOKIE] = visit_token(sent)

        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # The answer "not modified" has no type, so the browser's wish tells.
                if "text/html" in headers.get("content-type", request.headers.get("accept", "")):
                    headers.raw.extend(_cookie_headers(request, cookies))
            await send(message)

        return send_with_cookies


def _cookie_headers(request: HTTPConnection, cookies: dict[str, str]) -> list[tuple[bytes, bytes]]:
    holder, secure = Response(), request.scope["scheme"] == "https"
    for name, value in cookies.items():
        holder.set_cookie(name, value, _COOKIE_SECONDS, secure=secure, httponly=True)
    return [header for header in holder.raw_headers if header[0] == b"set-cookie"]
