"""Hide what identifies a person in a message, and keep what a counsellor needs to read.

A run of seven digits or more is hidden unless it reads as a date, a time, a dose or a count.
Every pattern also takes spaces for punctuation, as in normalised text.
"""

import re

from core.languages import FOLDER

_SHORTEST = 7  # a Botswana landline
_LONGEST = 80  # characters; a longer run is hidden unread, which keeps the work linear
_CONTEXT = 48

_MANY_DIGITS = re.compile(r"\d(?:\D{0,8}+\d){5}")
_ADDRESS_HINT = re.compile(r"[@＠]|mail|yahoo|outlook|icloud| dot |at[)\]]|\.(?:co|org|ac|gov)")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")  # they come with pasted text
_DOCUMENT_HINT = re.compile("id|omang|passport|nrc|nin")

_PROVIDER = "(?:gmail|googlemail|ymail|hotmail|webmail|protonmail|yahoo|outlook|icloud)"
_DOT = r"(?: ?\. ?| dot | ?[(\[]dot[)\]] ?| )"
_ENDING = rf"(?:(?:co|org|ac|gov)(?:{_DOT}(?:bw|za|zw|zm|ls|sz|na|mw|ke|tz|ug|uk))|com|org|net)\b"
_EMAIL = re.compile(
    rf"(?<![\w.%+'-])[\w.%+'-]++(?:"
    rf"[@＠][\w-]++(?:\.[\w-]++){{0,5}}\.[^\W\d_]{{2,}}+"
    rf"|(?: ?[@＠] ?| ?[(\[]at[)\]] ?)(?:[\w-]++{_DOT}{_ENDING}|{_PROVIDER}\b)"
    rf"| at [\w-]++(?: dot {_ENDING}|\.(?:co|org|ac|gov)\.[a-z]{{2}}\b)"
    rf"| (?:at )?{_PROVIDER}{_DOT}{_ENDING}| at {_PROVIDER}\b)",
    re.IGNORECASE,
)
_AFTER_AT = frozenset(
    word
    for file in FOLDER.glob("*/after-at.txt")
    for word in re.sub("#.*", "", file.read_text(encoding="utf-8")).split()
)
_AT_NAME = re.compile(r"((?<![\w.%+'-])[\w.%+'-]++)?[@＠]([^\W\d]\w*+)(?:\.\w++)*+")
_NAMED_USER = re.compile(
    r"(\b(?:telegram|insta(?:gram)?|tiktok|twitter|handle|username)(?: is|:)? ?)@\w++",
    re.IGNORECASE,
)
# Any site may hold a profile, so only a link to a site's front page stays.
_LINK = re.compile(
    r"(?<![\w.-])(?:(?:https?://|www\.)[\w.-]++"
    r"|(?:[\w-]++\.){1,4}(?:com|org|net|me|ee|ly|be|gg|tv|io|app|link|(?:co|org|ac)\.[a-z]{2}))"
    r"/[^\s/]\S*+",
    re.IGNORECASE,
)

_DIGIT_WORD = "zero|oh|one|two|three|four|five|six|seven|eight|nine|double|triple"
_SPOKEN_DIGIT = re.compile(rf"\b(?:{_DIGIT_WORD})\b", re.IGNORECASE)
_SPOKEN_RUN = re.compile(
    rf"\b(?:{_DIGIT_WORD}|\d++)(?:[ ,.-]{{1,3}}+(?:{_DIGIT_WORD}|\d++)\b)++", re.IGNORECASE
)

_DOCUMENT_WORD = (
    r"\b(?:id|i\.d|identity|omang|passport|nrc|nin)"
    r"(?:\W{0,3}(?:card|number|num|no|nr|is|ke)){0,3}\W{0,3}"
)
_NAMED_DOCUMENT = re.compile(
    rf"({_DOCUMENT_WORD})\b(?=[a-z]{{0,12}}\d)(?!\d+[a-z]+\b)[a-z\d]{{6,20}}+\b(?![ /-]?\d)",
    re.IGNORECASE,
)
_LETTERED_DOCUMENT = re.compile(
    r"""(?<!\d)\d\d[- ]?\d{6,7}[- ]?[a-z][- ]?\d\d(?!\d)    # Zimbabwe
      | (?<!\d)\d{6}/\d\d/\d(?!\d)                          # Zambia
      | (?<!\d)\d{9}[a-z]{2}\d{3}\b | (?<!\d)\d{12}[a-z]\b  # Angola, Mozambique
      | \bc[mf]\d{5}[a-z\d]{7}\b                            # Uganda
      | \bgha[- ]?\d{9}[- ]?\d\b                            # Ghana
      | \b(?!vl|cd|is|on|at|to|or|of|me|my|no|[prk]\d{3,4}000\b)
        [a-z]{1,2}\d{6,8}\b                                 # passports, but not words or prices
    """,
    re.IGNORECASE | re.VERBOSE,
)

# Whatever is no letter or digit, and the letters that are typed for 0 and 1.
_GAP = r"(?:[\W_]|[lox](?=\d))"
_RUN = re.compile(rf"(?:[+(]{{1,2}})?(?!(?<=cd)4\D)\d(?:{_GAP}{{0,8}}+\d)*+", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")

_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_TIME = r"(?:[01]?\d|2[0-4])(?::[0-5]\d(?::[0-5]\d)?|[. ][03]0)"
_DATE = (
    rf"(?:(?:{_DAY}\D{_MONTH}|{_MONTH}\D{_DAY})\D{_YEAR}|{_YEAR}\D{_MONTH}\D{_DAY}"
    rf"|{_DAY}/{_DAY}/\d\d|{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
)
_MOMENT = rf"(?:{_DATE}|{_YEAR}|{_TIME})"
_HARMLESS = re.compile(
    rf"\(?(?:(?:[1-9]\d?\D+)?{_DATE}(?:\D+{_MOMENT})*(?:\D+[1-9]\d{{0,2}})?"  # beside an age, say
    rf"|{_MOMENT}(?:\D+{_MOMENT})+"
    r"|(?:[01]\d|2[0-4])[03]0 ?[- ] ?(?:[01]\d|2[0-4])[03]0"  # opening hours
    r"|[1-9]\d{0,2}[05](?:/[1-9]\d{0,2}[05]?)+(?<=[05])"  # a combined pill, 300/300/50
    r"|[1-9]\d{1,2}\.\d(?:\D+[1-9]\d{1,2}\.\d)+"  # temperatures or weights
    r"|[1-9]\d{1,2}/[1-9]\d{1,2}(?:[ ,-]+[1-9]\d{1,2}/[1-9]\d{1,2})+"  # blood pressures
    rf"|{_DAY}/{_DAY}(?:[ ,-]+{_DAY}/{_DAY})+"  # days with no year
    r"|[1-9]\d{0,3}00(?: ?- ?[1-9]\d{0,3}000| - [1-9]\d{0,3}00)"  # a round range
    r"|[1-9]\D?\d\d0\D?000|[1-9]0\D?000\D?000)"  # round millions
)
_LEADING_DATE = re.compile(rf"{_DATE}\D+")

# Up to ten million or so: above that, it is a phone number that follows a clinical word.
_COUNT = r"(?:1\d\D?\d{3}\D?\d{3}|[1-9]\D?\d{3}\D?\d{3}|[1-9]\d{0,2}\D?\d{3}|[1-9]\d{0,2})"
_LEADING_COUNT = re.compile(rf"{_COUNT}(?:\D+|\Z)")
_SERIES = re.compile(
    r"(?:1?[1-9]\d\d\D+)+1?[1-9]\d\d|(?:[1-9]\d?\D+)+[1-9]\d?|(?:\d{2,3}0\D+)+\d+0"
)
_MEASURE_BEFORE = re.compile(
    r"\b(?:vl|v l|v/l|viral ?loads?|load|cd ?4|count|platelets?|copies|ages?|aged)"
    r"(?:[\W_]*(?:is|was|were|are|of|at|now|has|been|went|gone|up|down|from|to|about|around|over"
    r"|as|very|so|too|only|like|test|shows?|showed|reads?|last|this|time|month|year|today"
    r"|still|count|results?|says?|came|back|dropped|rose|high|\d[\d, ]{0,9}(?= to)))*[\W_]*\Z",
    re.IGNORECASE,
)
_AMOUNT_AFTER = re.compile(
    r" ?(?:copies|cps?|c/ml|cells|viral load|iu|units|mc?g|ml|pula|rands?)\b", re.IGNORECASE
)
_CONTACT_BEFORE = re.compile(
    r"\b(?:call|ring|dial|phone|cell|mobile|tel|number|num|contact|whatsapp|sms|text)"
    r"(?:\W*(?:me|us|him|her|back|on|at|is))*\W*\Z",
    re.IGNORECASE,
)
_PLAIN_MOMENT = re.compile(rf".*[:/].*|\d\d?([.-])\d\d?\1{_YEAR}|{_YEAR}-\d\d-\d\d")
_PERIOD_AFTER = re.compile(
    r" ?(?:(?:hour|hr|day|week|wk|month|year|yr|time|pill|tablet)s?|kg|am|pm)\b", re.IGNORECASE
)
_LAST_NUMBER = re.compile(r"\s+[1-9]\d{0,2}\Z")
_DOCUMENT_BEFORE = re.compile(rf"{_DOCUMENT_WORD}\Z", re.IGNORECASE)


def mask(text: str) -> str:
    """The text with [phone], [id], [email], [name], [link] or [number] for each such detail."""
    text = _INVISIBLE.sub("", text)
    if "/" in text:
        text = _LINK.sub("[link]", text)
    lowered = text.lower()
    if _ADDRESS_HINT.search(lowered):
        text = _NAMED_USER.sub(r"\1[name]", _EMAIL.sub("[email]", text))
        text = _AT_NAME.sub(_masked_at_name, text)
    if _SPOKEN_DIGIT.search(lowered):
        text = _SPOKEN_RUN.sub(_masked_spoken_run, text)
    if not _DIGITS.search(text):
        return text
    if _DOCUMENT_HINT.search(lowered):
        text = _NAMED_DOCUMENT.sub(r"\1[id]", text)
    if not _MANY_DIGITS.search(text):
        return text
    return _RUN.sub(_masked_run, _LETTERED_DOCUMENT.sub("[id]", text))


def phone_numbers(text: str) -> list[str]:
    """As they were typed, in digits."""
    return [text[start:stop] for start, stop in _phone_spans(text)]


def without_phone_numbers(text: str, mark: str) -> str:
    for start, stop in reversed(_phone_spans(text)):
        text = text[:start] + mark + text[stop:]
    return text


def without_number(text: str, number: str, mark: str) -> str:
    """However it is spaced, and with or without its country code."""
    gap = "[ ().-]{0,3}"
    ending = gap.join(_digits(number)[-_SHORTEST:])
    return re.sub(rf"(?:[+(]{{0,2}}(?<!\d)(?:\d{gap}){{0,7}}?)?{ending}", mark, text)


def _phone_spans(text: str) -> list[tuple[int, int]]:
    spans = []
    for match in _RUN.finditer(text) if _MANY_DIGITS.search(text) else ():
        before, label, after = (
            _masked_run(match).replace("[number]", "[phone]").partition("[phone]")
        )
        if label:
            spans.append((match.start() + len(before), match.end() - len(after)))
    return spans


def _masked_at_name(match: re.Match[str]) -> str:
    if match[2].lower() in _AFTER_AT:
        return match[0]
    return "[email]" if match[1] else "[name]"


def _masked_spoken_run(match: re.Match[str]) -> str:
    words = len(_SPOKEN_DIGIT.findall(match[0]))
    return "[number]" if words > 1 and words + len(_digits(match[0])) >= _SHORTEST else match[0]


def _masked_run(match: re.Match[str]) -> str:
    written = match[0]
    if len(written) > _LONGEST:
        return "[number]"
    run = "".join(str(int(char)) if char.isdecimal() else char for char in written)
    if len(_digits(run)) < _SHORTEST:
        return written
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()]
    after = match.string[match.end() : match.end() + _CONTEXT]
    if _DOCUMENT_BEFORE.search(before):
        return "[id]"
    start, stop = _private_part(run, before, after)
    if start == stop:
        return written
    return f"{written[:start]}{_label(run[start:stop])}{written[stop:]}"


def _private_part(run: str, before: str, after: str) -> tuple[int, int]:
    """Which slice of the run to hide. It is never cut so short that a piece would escape."""
    is_measured = _MEASURE_BEFORE.search(before) is not None
    is_contact = _CONTACT_BEFORE.search(before) is not None
    is_amount = _AMOUNT_AFTER.match(after) is not None

    def is_harmless(part: str) -> bool:
        if is_contact and not _PLAIN_MOMENT.fullmatch(part):
            return False  # "call 3900000" is no round sum
        if _HARMLESS.fullmatch(part):
            return True
        return (is_measured or is_amount) and bool(
            _LEADING_COUNT.fullmatch(part) or _SERIES.fullmatch(part)
        )

    lead = _LEADING_DATE.match(run) or (_LEADING_COUNT.match(run) if is_measured else None)
    tail = _LAST_NUMBER.search(run) if is_amount or _PERIOD_AFTER.match(after) else None
    starts = (lead.end(), 0) if lead else (0,)
    stops = (tail.start(), len(run)) if tail else (len(run),)
    parts = [(start, stop) for start in starts for stop in stops]
    if any(is_harmless(run[start:stop]) for start, stop in parts):
        return 0, 0
    return next(
        (start, stop) for start, stop in parts if len(_digits(run[start:stop])) >= _SHORTEST
    )


def _digits(run: str) -> str:
    return "".join(_DIGITS.findall(run))


def _label(run: str) -> str:
    digits = _digits(run)
    if "+" in run or digits.startswith("0"):
        return "[phone]" if len(digits) <= 15 else "[number]"
    is_omang = len(digits) == 9 and digits[4] in "12"
    is_south_african = len(digits) == 13 and int(digits[2:4]) <= 12 and int(digits[4:6]) <= 31
    if is_omang or is_south_african:
        return "[id]"
    has_country_code = digits.startswith("2") and len(digits) in (11, 12, 13)
    return "[phone]" if len(digits) <= 10 or has_country_code else "[number]"
