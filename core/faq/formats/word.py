"""A Word document (.docx), as it shows with its changes accepted.

mammoth converts it to HTML. It ignores what styles say, list labels, symbol fonts, placeholders
and simple fields, so those are first written into the XML as plain text and formatting.
"""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from html import unescape
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring
from zipfile import BadZipFile, ZipFile

from core.errors import InputError
from core.faq.formats.blocks import Document, refuse_losses
from core.faq.formats.documents import MAX_DEPTH
from core.faq.formats.list_numbers import integer
from core.faq.formats.symbol_fonts import UNKNOWN, in_font
from core.faq.formats.web_page import MAX_ELEMENTS, read_html
from core.faq.formats.word_styles import Styles, heading_level, is_on, setting
from core.tables.limits import MAX_BYTES, refuse_over

_SCHEMAS = "http://schemas.openxmlformats.org"
_STYLE_MAP = "\n".join(f"p.H{level} => h{level}:fresh" for level in range(1, 10))
_RAISED_BY = 4  # half points; LibreOffice may save a superscript as a position
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-", "softHyphen": "\xad"}
_NO_TEXT = ("fldChar", "instrText", "lastRenderedPageBreak")
_NOT_READ = {
    **dict.fromkeys(("drawing", "pict", "object"), "pictures and text boxes"),
    **dict.fromkeys(("footnoteReference", "endnoteReference"), "footnotes"),
    **dict.fromkeys(("del", "moveFrom"), "text deleted with Track Changes"),
    "commentReference": "comments",
}
_DAMAGE = (ParseError, BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError)


def read_word(archive: ZipFile, name: str) -> Document:
    import mammoth

    document = Document(name)
    try:
        body = _related(archive, "_rels/.rels", name).get("officeDocument", "word/document.xml")
        links = "{}/_rels/{}.rels".format(*posixpath.split(body))
        parts = _related(archive, links, name)
        root = _parse(archive, body, name)
        styles, numbering = (
            _parse(archive, parts.get(kind, f"word/{kind}.xml"), name)
            for kind in ("styles", "numbering")
        )
        _Resolver(Styles(styles, numbering), document).resolve(root, [])
        texts = filter(str.strip, map(_text, root.iter("p")))
        source = [(f"paragraph {number}", text) for number, text in enumerate(texts, 1)]
        package = io.BytesIO()
        with ZipFile(package, "w") as resolved:
            resolved.writestr("word/document.xml", _serialized(root))
            if links in archive.namelist():
                resolved.writestr("word/_rels/document.xml.rels", archive.read(links))
        html = mammoth.convert_to_html(package, style_map=_STYLE_MAP).value
    except (*_DAMAGE, LookupError, OverflowError, TypeError) as error:
        raise InputError(f"{name} is damaged. Open it and save it again as .docx.") from error
    refuse_losses(name, source, unescape(re.sub("<[^>]*>", "", html)), r"\S+")
    return read_html(html, document)


def _related(archive: ZipFile, links: str, name: str) -> dict[str, str]:
    """The path of each kind of part. Word on the web, for one, writes document2.xml."""
    folder = posixpath.dirname(posixpath.dirname(links))
    return {
        posixpath.basename(link.get("Type", "")): posixpath.join(folder, target).lstrip("/")
        for link in _parse(archive, links, name)
        if (target := link.get("Target"))
    }


def _parse(archive: ZipFile, part: str, name: str) -> Element:
    """The part's tree without namespaces, which differ between Word's two kinds of .docx."""
    from defusedxml.ElementTree import iterparse  # type: ignore[import-untyped]

    root, depth = Element("missing"), 0
    if part not in archive.namelist():
        return root
    refuse_over(name, archive.getinfo(part).file_size, MAX_BYTES, "bytes of text once unpacked")
    content = archive.read(part)
    refuse_over(name, content.count(b"<") - content.count(b"</"), MAX_ELEMENTS, "XML elements")
    for event, root in iterparse(io.BytesIO(content), ("start", "end")):
        depth += 1 if event == "start" else -1
        refuse_over(name, depth, MAX_DEPTH, "levels of nesting")
        if event == "end":
            root.tag = root.tag.rpartition("}")[2]
            root.attrib = {key.rpartition("}")[2]: text for key, text in root.items()}
    return root


def _serialized(root: Element) -> bytes:
    for element in root.iter():
        element.tag = f"w:{element.tag}"
        element.attrib = {"r:id" if key == "id" else f"w:{key}": v for key, v in element.items()}
    root.set("xmlns:w", f"{_SCHEMAS}/wordprocessingml/2006/main")
    root.set("xmlns:r", f"{_SCHEMAS}/officeDocument/2006/relationships")
    return tostring(root)


def _text(element: Element) -> str:
    return "".join(one.text or "" for one in element.iter() if one.tag in ("t", "delText"))


def _run(tag: str, text: str = "", **attributes: str) -> Element:
    run = Element("r")
    SubElement(run, tag, attributes).text = text
    return run


class _Resolver:
    def __init__(self, styles: Styles, document: Document) -> None:
        self._styles, self._document = styles, document
        self._number, self._is_joined = 1, False

    def resolve(self, parent: Element, styles: list[Element]) -> None:
        """`styles` are those of the paragraph that `parent` is in."""
        parent[:] = [new for child in parent for new in self._resolved(child, styles)]

    def _resolved(self, element: Element, styles: list[Element]) -> Iterator[Element]:
        tag = element.tag
        chain = self._styles.chain(element) + styles if tag in ("p", "r") else []
        if kind := _why_unread(element, chain):
            self._document.leave_out(kind, f"paragraph {self._number}", _text(element))
        elif tag == "AlternateContent":  # such as an emoji, with a fallback for older programs
            for child in element[-1] if len(element[-1]) else element[0]:
                yield from self._resolved(child, styles)
        elif tag in ("oMath", "oMathPara"):
            yield _run("t", UNKNOWN)
        elif tag == "altChunk":
            raise InputError(
                f"{self._document.name}: paragraph {self._number} is an embedded document. "
                "Open the file in Word and save it again as .docx."
            )
        elif tag == "p":
            yield from self._paragraph(element, chain)
        elif tag == "r":
            yield self._formatted(element, chain)
        elif tag == "fldSimple":
            self.resolve(element, styles)
            yield _run("fldChar", fldCharType="begin")
            yield _run("instrText", element.get("instr", ""))
            yield _run("fldChar", fldCharType="separate")
            yield from (*element, _run("fldChar", fldCharType="end"))
        elif tag not in ("pPr", "rPr", "sdtPr"):
            self.resolve(element, styles)
            yield element

    def _paragraph(self, paragraph: Element, chain: list[Element]) -> Iterator[Element]:
        new = Element("p")
        new.extend(paragraph)
        self.resolve(new, chain[1:])
        has_text = bool(_text(new).strip())
        joins_next = is_on(chain, "pPr/rPr/del", "pPr/rPr/moveFrom")
        is_gone = not has_text and (joins_next or is_on(chain, "pPr/rPr/vanish", "rPr/vanish"))
        if not (is_gone or self._is_joined) and (label := self._styles.label(chain)) and has_text:
            new.insert(0, _run("t", label))
        is_needed = len(new) or self._is_joined
        self._is_joined = joins_next and (has_text or self._is_joined)
        self._number += has_text
        properties = SubElement(new, "pPr")
        if level := heading_level(chain):
            SubElement(properties, "pStyle", val=f"H{level}")
        if self._is_joined:
            SubElement(SubElement(properties, "rPr"), "del")
        if is_needed:
            yield new

    def _formatted(self, run: Element, chain: list[Element]) -> Element:
        new = Element("r")
        new.extend(run)
        self.resolve(new, [])
        fonts = [setting(chain, "rPr/rFonts", kind) or "" for kind in ("ascii", "hAnsi")]
        for child in new:
            if child.tag in ("br", "cr"):
                child.tag, child.attrib = "br", {}
            elif child.tag not in _NO_TEXT:
                child.tag, child.text = "t", _characters(child, *fonts)
        is_raised = len(_text(new)) <= 2 and integer(setting(chain, "rPr/position")) >= _RAISED_BY
        alignment = "superscript" if is_raised else setting(chain, "rPr/vertAlign") or ""
        properties = SubElement(new, "rPr")
        properties.extend([Element("vertAlign", val=alignment)] if alignment else [])
        properties.extend([Element("b")] if is_on(chain, "rPr/b") else [])
        return new


def _characters(element: Element, ascii_font: str, other_font: str) -> str:
    """Anything unknown inside a run may be visible, so it is never just dropped."""
    if element.tag == "t":
        parts = re.findall(r"[ -~]+|[^ -~]+", element.text or "")
        return "".join(
            in_font(p, ascii_font if p.isascii() else other_font or ascii_font) for p in parts
        )
    if element.tag in ("sym", "symEx"):
        return in_font(chr(int(element.get("char", ""), 16)), element.get("font", ""))
    return _CHARACTERS.get(element.tag, UNKNOWN)


def _why_unread(element: Element, chain: list[Element]) -> str | None:
    if element.tag == "r" and is_on(chain, "rPr/strike", "rPr/dstrike", "rPr/vanish"):
        return "text that is struck out or hidden"
    if element.tag == "p" and re.match(r"(?i)(?:toc|contents) \d", setting(chain, "name") or ""):
        return "the table of contents"
    if element.tag == "sdt" and is_on([element], "sdtPr/showingPlcHdr"):
        return "placeholders that nobody filled in"
    is_deleted_row = element.tag == "tr" and is_on([element], "trPr/del")
    return _NOT_READ.get("del" if is_deleted_row else element.tag)
