"""Fonts that draw other characters than those stored: in Symbol, "mg" reads µg."""

import re

UNKNOWN = "\ufffd"  # an entry that holds it is refused
_FONT = re.compile(r"(?i)(?:symbol|wingdings(?: [23])?|webdings)(?=\s*(?:,|mt|$))")
_OTHER_FONTS = re.compile("(?i)dingbat|mt extra|marlett|monotype sorts")
_CODE = re.compile("[!-\x7f\xa1-\xff\uf020-\uf0ff]")
_COMMONER = str.maketrans("μ🗶🗴🗷🗵🗹", "µ✗✗☒☒☑")  # phones have these


def in_font(text: str, font: str) -> str:
    if not (found := _FONT.match(font) or _OTHER_FONTS.search(font)):
        return re.sub("[\uf020-\uf0ff]", UNKNOWN, text)
    from mammoth.docx.dingbats import dingbats

    def drawn(code: re.Match[str]) -> str:
        point = dingbats.get((found[0].title(), ord(code[0]) & 0xFF), ord(UNKNOWN))
        character = chr(point).translate(_COMMONER)
        return character if character < "\ue000" or character in "👍👎🚫" else UNKNOWN

    return _CODE.sub(drawn, text)
