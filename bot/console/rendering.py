"""Templates, and how numbers and times are written in them."""

import time
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from bot.console import assets, diffs, labels

ROOT = "/console"


def link(path: str, query: Mapping[str, object] | None = None, /, **more: object) -> str:
    given = {name: value for name, value in {**(query or {}), **more}.items() if value}
    return f"{ROOT}{path}?{urlencode(given)}" if given else ROOT + path


def counted(count: int, thing: str, things: str = "") -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {things or thing + 's'}"


def _span(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return "under a minute"


def _ago(at: float) -> str:
    seconds = time.time() - at
    return "just now" if seconds < 60 else f"{_span(seconds)} ago"


@pass_context
def _clock(context: Context, at: float) -> str:
    zone: ZoneInfo = context["ctx"].settings.timezone
    then, now = datetime.fromtimestamp(at, zone), datetime.now(zone)
    year = "" if then.year == now.year else f" {then.year}"
    return (
        f"{then:%H:%M}"
        if then.date() == now.date()
        else f"{then.day} {then:%b}{year}, {then:%H:%M}"
    )


def _percent(share: float) -> str:
    """Never rounds to a certainty."""
    return f"{min(share, 0.99):.0%}" if share < 1 else "100%"


_templates = Environment(
    loader=PackageLoader("bot.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {
    "link": link,
    "static": lambda name: link(f"/static/{name}", v=assets.VERSION),
    "labels": labels,
    "diffs": diffs,
}
_templates.filters |= {
    "age": lambda at: time.time() - at,
    "ago": _ago,
    "character_name": lambda one: unicodedata.name(one, "invisible").lower(),
    "clock": _clock,
    "counted": counted,
    "number": "{:,}".format,
    "percent": _percent,
    "since": lambda at: _span(time.time() - at),
    "span": _span,
}


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
