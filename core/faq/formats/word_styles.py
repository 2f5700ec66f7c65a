"""What a Word document's styles and list definitions say about its text."""

import re
import unicodedata
from xml.etree.ElementTree import Element

from core.faq.formats.blocks import INDENT
from core.faq.formats.list_numbers import integer, written
from core.faq.formats.symbol_fonts import in_font

_MAX_INHERITANCE = 20
_LAST_LEVEL = 8
_TELLING_BULLET = re.compile(r"CHECK|BALLOT|CROSS|\bX\b|MULTIPL|WARNING|ENTRY|THUMB|FACE|EXCLAM")


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._kinds = {one.get("abstractNumId"): one for one in numbering.iter("abstractNum")}
        self._lists = {one.get("numId"): one for one in numbering.iter("num")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._started: set[tuple[str | None, int]] = set()

    def chain(self, element: Element) -> list[Element]:
        """A paragraph or run, and then its styles. The first that has a setting wins."""
        found = [element]
        name = setting(found, "pPr/pStyle" if element.tag == "p" else "rPr/rStyle")
        while name and name in self._styles and len(found) <= _MAX_INHERITANCE:
            found.append(self._styles[name])
            name = setting(found[-1:], "basedOn")
        return found

    def label(self, paragraph: list[Element]) -> str:
        """The bullet or number that Word puts before the paragraph. Call it once for each."""
        list_id = setting(paragraph, "pPr/numPr/numId")
        if (list_ := self._lists.get(list_id)) is None:
            return ""
        depth = min(integer(setting(paragraph, "pPr/numPr/ilvl")), _LAST_LEVEL)
        kind_id = setting([list_], "abstractNumId")
        kind = self._kinds.get(kind_id, list_)
        if linked := setting([kind], "numStyleLink"):
            shared = (k for k in self._kinds.values() if setting([k], "styleLink") == linked)
            kind = next(shared, kind)
        defined = [*list_.iter("lvl"), *kind.iter("lvl")]
        levels = [[lvl for lvl in defined if lvl.get("ilvl") == str(at)] for at in range(depth + 1)]
        counts = self._counts.get(kind_id, {})
        restart = setting([list_], f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._started:
            self._started.add((list_id, depth))
            counts[depth] = integer(restart) - 1
        starts = [integer(setting(level, "start"), 1) for level in levels]
        numbers = [counts.get(at, start - (at == depth)) for at, start in enumerate(starts)]
        numbers[depth] += 1
        self._counts[kind_id] = dict(enumerate(numbers))
        label = setting(levels[depth], "lvlText") or ""
        for at, number in enumerate(numbers):
            form = setting(levels[at], "numFmt") or ""
            label = label.replace(f"%{at + 1}", "" if form == "none" else written(number, form))
        if form == "bullet" and len(label) < 3:
            label = in_font(label, setting(levels[depth], "rPr/rFonts", "ascii") or "")
            label = (
                label if label and _TELLING_BULLET.search(unicodedata.name(label[0], "")) else "-"
            )
        return f"{INDENT * depth}{label}{'.' * label.isdecimal()} " if label else ""


def setting(elements: list[Element], path: str, key: str = "val") -> str | None:
    """From the first element that has it. Empty if it is there with no value."""
    for element in elements:
        found: Element | None = element
        for tag in path.split("/"):  # several times quicker than finding the whole path
            found = None if found is None else found.find(tag)
        if found is not None and (key == "val" or key in found.attrib):
            return found.get(key, "")
    return None


def is_on(elements: list[Element], *switches: str) -> bool:
    return any(setting(elements, path) not in (None, "0", "false", "off") for path in switches)


def heading_level(paragraph: list[Element]) -> int:
    """1 for the title, 2 for "Heading 1" and so on; 0 for other text."""
    for style in paragraph:
        if name := re.fullmatch(r"(?i)title|heading ([1-8])", setting([style], "name") or ""):
            return integer(name[1]) + 1
    outline = integer(setting(paragraph, "pPr/outlineLvl"), _LAST_LEVEL)
    return outline + 2 if outline < _LAST_LEVEL else 0
