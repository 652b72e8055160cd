"""Tables for a terminal."""

from collections.abc import Iterable


def print_table(columns: str, rows: Iterable[Iterable[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*columns.split(), box=None, pad_edge=False)
    for row in rows:  # Text, so that brackets in a cell are not taken for markup
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console(width=None if Console().is_terminal else 1000).print(table)
