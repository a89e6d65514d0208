"""The page's addresses, and its one error boundary."""

import os
from collections.abc import Callable
from typing import NamedTuple

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from curator.cache.lookup import NotFound
from curator.errors import CurateError
from curator.unexpected import as_curate_error
from curator.web.guard import STATIC, Guard, Keys
from curator.web.pages import conflicts, health, inbox, memory, recheck, timeline
from curator.web.rendering import Renderer
from curator.web.visit import Screen, Site, Visit, notice_of_failure

_STATUS = {"refused": 400, "conflict": 409, "unavailable": 503}


class Page(NamedTuple):
    """`act` does what a posted form asks, and says where to go next."""

    show: Callable[[Visit], Screen] | None
    act: Callable[[Visit], str] | None = None


_PAGES = {
    "inbox": Page(inbox.show, inbox.act),
    "rejected": Page(inbox.rejected),
    "memory": Page(memory.show),
    "new": Page(memory.blank_claim, memory.add),
    "claims/{id}": Page(timeline.show, timeline.act),
    "submissions/{id}": Page(timeline.show, timeline.act),
    "records/{id}": Page(timeline.show),
    "undo": Page(None, timeline.undo),
    "recheck": Page(recheck.show, recheck.act),
    "check": Page(None, recheck.check_now),
    "conflicts": Page(conflicts.show, conflicts.act),
    "health": Page(health.show, health.act),
}


def make_app(site: Site, keys: Keys, port: int) -> ASGIApp:
    renderer = Renderer(site)

    def route(path: str, page: Page, methods: list[str]) -> Route:
        async def endpoint(request: Request) -> Response:
            form = QueryParams((await request.body()).decode(errors="replace"))
            query = request.query_params
            visit = Visit(site, query, form, request.path_params.get("id", query.get("id", "")))
            return await run_in_threadpool(_answer, renderer, page, visit, request.method == "POST")

        return Route(f"{site.root}/{path}", endpoint, methods=methods)

    def nowhere(request: Request, error: Exception) -> Response:
        return _failure(renderer, NotFound("There is no such page.", "The tabs above lead to all there is."))

    routes = [
        route(path, page, ["GET"] * bool(page.show) + ["POST"] * bool(page.act))
        for path, page in _PAGES.items()
    ]
    routes.append(route("preview", Page(inbox.preview), ["POST"]))
    files = Mount(STATIC, StaticFiles(directory=os.path.join(os.path.dirname(__file__), "static")))
    static_only = Starlette(routes=[files])
    app = Starlette(routes=routes, exception_handlers={404: nowhere})
    return Guard(app, static_only, keys, port, renderer.locked_out)


def _answer(renderer: Renderer, page: Page, visit: Visit, posted: bool) -> Response:
    """The page's script sends each form, and leaves it only if it is told where to go."""
    try:
        if posted and page.act:
            return Response(status_code=204, headers={"location": page.act(visit)})
        assert page.show
        return renderer.page(page.show(visit))
    except Exception as error:
        return _failure(renderer, as_curate_error(error))


def _failure(renderer: Renderer, failure: CurateError) -> Response:
    status = 404 if isinstance(failure, NotFound) else _STATUS.get(failure.kind, 500)
    return renderer.failure(notice_of_failure(failure), status)
