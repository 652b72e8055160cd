"""Tables as CSV, for spreadsheets and programs."""

import csv
from collections.abc import Iterable
from io import StringIO

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # the same four again, in full width


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """None is an empty cell. Text that a spreadsheet would run gets an apostrophe in front.

    Write the result as UTF-8 bytes, since a terminal's own encoding may lack a name's letters.
    """
    text = StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in (header, *rows))
    return text.getvalue()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
