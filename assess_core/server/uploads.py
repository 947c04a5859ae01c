"""Taking an upload back out of Streamlit, which would keep it for the whole session."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

_MOST_WAITING = 1000
_removals: OrderedDict[str, Callable[[], object]] = OrderedDict()  # by the file's id


async def _no_body() -> Message:
    return {"type": "http.request"}


async def _no_reply(_: Message) -> None:
    pass


class Uploads:
    """Notes each upload's request, to follow it with the DELETE that a browser would send."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "PUT":
            request, loop = {**scope, "method": "DELETE"}, asyncio.get_running_loop()

            async def remove() -> None:
                await self._app(request, _no_body, _no_reply)

            file_id = scope["path"].rpartition("/")[2]
            _removals[file_id] = lambda: asyncio.run_coroutine_threadsafe(remove(), loop)
            if len(_removals) > _MOST_WAITING:
                _removals.popitem(last=False)
        await self._app(scope, receive, send)


def release(file_id: str) -> None:
    if remove := _removals.pop(file_id, None):
        remove()
