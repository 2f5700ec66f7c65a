"""What a change takes out and puts in, as pieces that a template marks up."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

Piece = tuple[str, str]  # "del", "ins" or "", and the text
_MOST_WORDS = 600  # comparing takes up to the square of this
_MOST_EDITS = 4  # with more, the two texts are easier to read whole


def pieces(before: Sequence[str], after: Sequence[str]) -> list[Piece]:
    """Of two texts, or two lists."""
    if isinstance(before, str) and isinstance(after, str):
        return _by_words(before, after)
    return _by_lines(before, after)


def _by_words(before: str, after: str) -> list[Piece]:
    old, new = (re.findall(r"\S+|\s+", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS:
        old, new = [before], [after]
    pieces = []
    for verb, a, b, c, d in SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes():
        gone, come = "".join(old[a:b]), "".join(new[c:d])
        pieces += [("", gone)] if verb == "equal" else [("del", gone), ("ins", come)]
    kept = sum(len(text.split()) for mark, text in pieces if not mark)
    is_other = 4 * kept < min(len(before.split()), len(after.split()))
    if is_other or sum(mark == "del" for mark, _ in pieces) > _MOST_EDITS:
        pieces = [("del", before), ("", "\n"), ("ins", after)]
    return [piece for piece in pieces if piece[1]]


def _by_lines(before: Sequence[str], after: Sequence[str]) -> list[Piece]:
    pieces = []
    for mark, these, others in (("del", before, set(after)), ("ins", after, set(before))):
        if lines := [line for line in these if line.strip() and line not in others]:
            pieces.append((mark, "".join(f"{line}\n" for line in lines)))
    return pieces or [("", "Lines are in another order or place.")]
