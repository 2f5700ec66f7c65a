"""A list item's number, in a format as Word, HTML or CSS names it."""

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 9 else default


def written(number: int, form: str) -> str:
    if form in ("a", "A") or form.endswith(("Letter", "alpha", "latin")):
        text = chr(ord("a") + (number - 1) % 26) * min((number + 25) // 26, 30)
    elif (form in ("i", "I") or form.lower().endswith("roman")) and number < 40:
        text = "x" * (number // 10) + _UNITS[number % 10]
    elif form == "ordinal":
        last = 0 if 10 < number % 100 < 14 else number % 10
        text = f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"
    else:
        text = f"{number:02}" if form == "decimalZero" else str(number)
    return text.upper() if form.startswith(("A", "I", "upper")) else text
