"""The abbreviations that a text defines, as in "tumour necrosis factor (TNF)".

The method is Schwartz and Hearst's (2003): the short form's letters must occur in order in the
words before it, and the first must open a word.
"""

import re

_BRACKETED = re.compile(r"(?<=\S) [(\[]([^()\[\]]{2,100})[)\]]")
_CLAUSE_END = re.compile(r".*(?:[.;:!?] |\n| \()", re.DOTALL)


def find_abbreviations(text: str) -> dict[str, str]:
    """RETURNS: short form -> long form. The first definition counts."""
    pairs: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        inside = re.split("[,;] ", match[1])[0].strip()
        before = _CLAUSE_END.sub("", text[max(0, match.start() - 200) : match.start()], 1)
        if _is_short(inside):
            size = min(len(inside) + 5, 2 * len(inside))
            short, long = inside, _long_form(inside, " ".join(before.split()[-size:]))
        else:  # The other way round: "TNF (tumour necrosis factor)".
            short = before.rpartition(" ")[2]
            is_acronym = _is_short(short) and sum(map(str.isupper, short)) > 1
            long = inside if is_acronym and _long_form(short, inside) == inside else None
        if long and len(long) > len(short) + 1 and short not in long.split():
            pairs.setdefault(short, long)
    return pairs


def _is_short(form: str) -> bool:
    is_shaped = 2 <= len(form) <= 10 and len(form.split()) <= 2 and form[0].isalnum()
    is_word = form.isalpha() and form.islower() and len(form) > 5
    return (
        is_shaped and any(map(str.isalpha, form)) and not is_word and not re.search("[=<>]", form)
    )


def _long_form(short: str, words: str) -> str | None:
    letters, position = [c for c in short.lower() if c.isalnum()], len(words)
    lower = "".join(c.lower()[0] for c in words)
    for i, letter in reversed(list(enumerate(letters))):
        position = lower.rfind(letter, 0, position)
        while i == 0 and position > 0 and lower[position - 1].isalnum():
            position = lower.rfind(letter, 0, position)
        if position < 0:
            return None
    return words[words.rfind(" ", 0, position) + 1 :]
