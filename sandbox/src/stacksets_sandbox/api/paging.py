"""Pages of a list. A token is `<position>~<nonce>`; an empty position is the start."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from ..errors import AwsError
from ..records import Json
from .request import Request

Item = TypeVar("Item")
_ORGANIZATIONS_PAGE = 20


def position(request: Request) -> str:
    place, separator, _ = str(request.params.get("NextToken", "~")).partition("~")
    if not separator:
        raise _bad_token(request)
    return place


def fill_page(request: Request, name: str, rows: Iterable[tuple[object, Item]], render: Callable[[Item], Any]) -> Json:
    """Take one page from `rows`, which pairs each item with its position."""
    default = _ORGANIZATIONS_PAGE if request.service == "organizations" else request.switch("default_page_size")
    size = request.params.get("MaxResults", default)
    page: list[Any] = []
    for place, item in rows:
        if len(page) == size:
            return {name: page, "NextToken": f"{place}~0"}
        page.append(render(item))
    return {name: page}


def paginate(
    request: Request,
    name: str,
    items: Sequence[Item],
    render: Callable[[Item], Any],
    keep: Callable[[Item], bool] = lambda _: True,
) -> Json:
    start = position(request) or "0"
    if not start.isdecimal():
        raise _bad_token(request)
    rows = ((index, items[index]) for index in range(int(start), len(items)) if keep(items[index]))
    return fill_page(request, name, rows, render)


def emptied(request: Request, page: Json) -> Json:
    """The page without its rows, and a token that leads to them. Clients refuse to see one token twice."""
    lists: Json = {name: [] for name, value in page.items() if isinstance(value, list)}
    return {**lists, "NextToken": f"{position(request)}~{request.state.new_id()}"} if lists else page


def _bad_token(request: Request) -> AwsError:
    return AwsError(
        "InvalidInputException" if request.service == "organizations" else "ValidationError", "Invalid NextToken"
    )
