"""How a web page shows its text, and which parts of it are not the text."""

import re
from contextlib import suppress
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from core.tables.limits import refuse_over

_MAX_RULES = 20_000
_BELOW_HEADINGS = 11
_CSS_RULE = re.compile(r"([^{}]*+)\{((?:[^{}]++|\{[^{}]*+\})*+)\}|[^{}]++")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|font-weight|font-family|text-decoration|vertical-align"
    r"|list-style-type)(?:-line)?\s*:[\s'\"]*([^;!'\"]*[^;!'\"\s])"
)
_FONT_SHORTHAND = re.compile(r"(?<![\w-])font\s*:[^;]{0,60}?\d[\w%/.]* +(?=\D)")
_DEFAULT_CSS = """b, strong {font-weight: bold} s, del, strike {text-decoration: line-through}
sup {vertical-align: super} sub {vertical-align: sub}
[hidden], dialog, .hidden, .d-none:not([class*=-block]) {display: none}"""
_AROUND_THE_TEXT = (
    "nav, footer, body > aside, [role=navigation], [role=contentinfo], .footer, #footer, "
    ".site-footer, .sidebar, #sidebar, div[class*=cookie], div[id*=cookie]"
)
_JUMPS = ':is(p, li, div) > a[href^="#"]:only-child:not([href="#"], [aria-expanded])'
_PICTURES = "img, svg, iframe, video, object, i[class]:empty, .material-icons"
_ICONS = ":is(h1, h2, h3, h4, h5, h6, summary, button) :is([aria-hidden=true], [class*=icon])"


@dataclass(frozen=True, slots=True)
class Style:
    """What text inherits from the elements round it."""

    level: int = 0
    indent: int = -1
    is_bold: bool = False
    font: str = ""
    alignment: str = ""
    is_preformatted: bool = False


def inherited(style: Style, tag: str, given: dict[str, str], css: dict[str, str]) -> Style:
    level = style.level or (_BELOW_HEADINGS + style.indent) * (tag in ("summary", "dt", "button"))
    weight, alignment = css.get("font-weight"), css.get("vertical-align")
    return Style(
        int(tag[1]) if re.fullmatch(r"h\d", tag) else level,
        style.indent + (tag in ("ol", "ul", "dl", "details")),
        weight.startswith(("bold", "6", "7", "8", "9")) if weight else style.is_bold,
        css.get("font-family") or given.get("face") or style.font,
        f"{alignment}script" if alignment else style.alignment,
        style.is_preformatted or tag == "pre",
    )


def declarations(page: LexborHTMLParser, name: str) -> dict[int, dict[str, str]]:
    """Each element's CSS. The last rule wins, and style sheets in other files are not seen."""
    found: dict[int, dict[str, str]] = {}
    sheets = _DEFAULT_CSS + "".join(sheet.text() for sheet in page.css("style"))
    rules = _CSS_RULE.findall(re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--", "", sheets))
    refuse_over(name, len(rules), _MAX_RULES, "style rules")
    for selector, rule in rules:
        if declared := _declared(rule):
            with suppress(SelectolaxError):  # such as "@media print"
                for node in page.css(selector):
                    found.setdefault(node.mem_id, {}).update(declared)
    for node in page.css("[style]"):
        declared = _declared(node.attributes["style"] or "")
        found.setdefault(node.mem_id, {}).update(declared)
    return found


def _declared(rule: str) -> list[tuple[str, str]]:
    return _DECLARATION.findall(_FONT_SHORTHAND.sub("font-family:", rule.lower()))


def unread_parts(page: LexborHTMLParser) -> dict[int, str]:
    buttons = page.css("button:not([aria-expanded])")
    toggles = {button.attrs.get("class") for button in buttons if "?" in button.text()}
    main = page.css_first("main")
    outside = page.css("body > :not(main, :has(main))") if main and "?" in main.text() else []
    parts = {
        "menus and footers": page.css(_AROUND_THE_TEXT) + outside,
        "pictures": [p for p in page.css(_PICTURES) if not _is_emoji(p)],
        "icons": [icon for icon in page.css(_ICONS) if " " not in icon.text().strip()],
        "form fields": page.css("select, textarea, input[id], input[name]"),
        "buttons": [button for button in buttons if button.attrs.get("class") not in toggles],
        "links within the page": list(filter(_only_navigates, page.css(_JUMPS))),
    }
    return {node.mem_id: kind for kind, nodes in parts.items() for node in nodes}


def _is_emoji(picture: LexborNode) -> bool:
    """Sites often draw an emoji as a picture, with the emoji as its description."""
    return re.fullmatch(r"[^\w\s]+", picture.attrs.get("alt") or "") is not None


def _only_navigates(link: LexborNode) -> bool:
    """Such as "Back to top" on a line of its own. One that asks may open its answer."""
    text = link.text(strip=True)
    return "?" not in text and link.parent is not None and link.parent.text(strip=True) == text
