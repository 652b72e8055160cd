"""Tables as CSV, for spreadsheets and programs."""

import csv
import re
from collections.abc import Iterable
from io import StringIO
from itertools import chain

_SIGN = "[-=+@\uff1d\uff0b\uff0d\uff20]"  # the same four again, in full width
_BEFORE_FORMULA = re.compile(rf'^(?=\s*{_SIGN})|[;\t\r\n][\s"]*(?={_SIGN})')
"""A spreadsheet that splits at semicolons or tabs starts a cell there, whatever the quoting."""


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell. Text that a spreadsheet would run gets an apostrophe in front.

    Write the result as UTF-8 bytes, since a terminal's own encoding may lack a name's letters.
    """
    text = StringIO()
    lines = (map(_as_text, row) for row in chain([header], rows))
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _as_text(cell: object) -> object:
    return _BEFORE_FORMULA.sub(lambda at: f"{at[0]}'", cell) if isinstance(cell, str) else cell
