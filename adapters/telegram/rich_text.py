"""The words of a message that has no `text`: a rich message (Bot API 10.1), or a checklist."""

from collections.abc import Iterator
from typing import Any

_INLINE = ("text", "summary", "title", "credit", "caption", "alternative_text", "expression")


def words_in(message: dict[str, Any]) -> str:
    """A line for each paragraph, cell, caption or task. Unknown kinds of block are read too."""
    pieces = []
    # A stack and not recursion, since the sender chooses how deep it goes.
    stack: list[tuple[object, bool]] = [
        ([message.get("rich_message"), message.get("checklist")], False)
    ]
    while stack:
        node, is_inline = stack.pop()
        if isinstance(node, str):
            pieces += [node] if is_inline else []
        else:
            stack += reversed(list(_children(node, is_inline)))
    return "\n".join(filter(None, map(str.strip, "".join(pieces).splitlines())))


def _children(node: object, is_inline: bool) -> Iterator[tuple[object, bool]]:
    if isinstance(node, list):
        yield from ((child, is_inline) for child in node)
    elif isinstance(node, dict):
        for name, child in node.items():
            # No break inside a line, where bold or a link may cover half a word.
            if not is_inline or name == "credit":
                yield "\n", True
            yield child, name in _INLINE
