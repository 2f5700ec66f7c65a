"""The Bot Framework's .qna files: "# ? question", a list of phrasings, and a fenced answer."""

import re
from dataclasses import dataclass, field

from core.errors import InputError
from core.faq.cleaning import lines
from core.faq.formats.draft import FOLLOW_UPS_SKIPPED, Draft
from core.faq.formats.markdown import prepared
from core.faq.rows import Row

QNA_QUESTION = re.compile(r"^#{1,6} *\?(.*)", re.MULTILINE)
_ONE_LINE_ANSWER = re.compile(r"```(?:markdown )?([^`].*)```")
_ANCHOR = re.compile(r"""<a id *= *["']([^"']*)""")
_CONTEXT_ONLY = re.compile(r"\]\(#\??([^()]++)\) *`context-only`")


@dataclass(slots=True)
class _Pair:
    line: int
    anchor: str
    phrasings: list[str]
    answer: list[str] = field(default_factory=list)
    takes_phrasings: bool = True  # lists after "**Filters:**" or the answer are something else


def read_qna(text: str, name: str) -> Draft:
    text = prepared(text, name)
    pairs: list[_Pair] = []
    unread, anchor, fence = [], "", 0
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        if pairs and not fence and (whole := _ONE_LINE_ANSWER.fullmatch(line)):
            pairs[-1].answer.append(whole[1])
            pairs[-1].takes_phrasings = False
        elif fence and line.endswith("```"):
            pairs[-1].answer.append(line.rstrip("`"))
            fence = 0
        elif line.startswith("```") and pairs:
            fence, pairs[-1].takes_phrasings = 0 if fence else number, False
        elif fence:
            pairs[-1].answer.append(line)
        elif question := QNA_QUESTION.match(line):
            pairs.append(_Pair(number, anchor, [question[1].strip()]))
            anchor = ""
        elif found := _ANCHOR.match(line):
            anchor = found[1]
        elif pairs and line.startswith(("**Filters", "**Prompts")):
            pairs[-1].takes_phrasings = False
        elif pairs and line.startswith(("-", "* ", "+ ")):
            if pairs[-1].takes_phrasings:
                pairs[-1].phrasings.append(line[1:])
        elif line and not line.startswith(">"):
            unread.append(f"line {number}")
    if fence:
        raise InputError(f"{name}: the answer that starts in line {fence} has no closing ```.")

    draft = Draft(name, frozenset({"question", "answer"}))
    context_only = set(_CONTEXT_ONLY.findall(text))
    follow_ups = []
    for pair in pairs:
        first, *alternates = pair.phrasings
        if context_only.isdisjoint((pair.anchor, first, first.replace(" ", "-"))):
            entry = Row(first, "\n".join(pair.answer), tuple(alternates))
            draft.add(f"line {pair.line}", entry)
        else:
            follow_ups.append(f"line {pair.line}")
    draft.note("Not read, as they are outside every question and answer", unread)
    draft.note(FOLLOW_UPS_SKIPPED, follow_ups)
    return draft
