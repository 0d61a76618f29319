"""Keeping a spreadsheet from running a CSV's text."""

import re

_FORMULA = re.compile(r"(?!-[0-9]+(?:\.[0-9]+)?\Z)[=+\-@＝＋－＠\t\r]")


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that would start a formula. A negative number starts none."""
    return f"'{text}" if _FORMULA.match(text) else text
