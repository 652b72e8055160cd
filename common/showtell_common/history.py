"""The history as the commands and the API give it: read page by page, and as CSV."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from showtell_common.tables import csv_text
from showtell_proto.commands import MAX_PAGE, Asker, ListHistory
from showtell_proto.outcomes import PastShowing

COLUMNS = "id", "station", "start", "end", "name", "confidence", "guesses", "picture"


def read_history(memory: Asker, filters: ListHistory, limit: int | None) -> Iterator[PastShowing]:
    """Memory answers its stations between the pages. Without a limit, it gives all that match."""
    count, before = 0, filters.before
    while wanted := min(limit - count, MAX_PAGE) if limit else MAX_PAGE:
        page = memory.ask(filters.model_copy(update={"limit": wanted, "before": before})).showings
        yield from page
        if len(page) < wanted:
            break
        count, before = count + wanted, page[-1].id


def history_csv(showings: Iterable[PastShowing]) -> str:
    def cells(each: PastShowing) -> list[object]:
        guesses = "; ".join(f"{guess.name} ({guess.confidence:.0%})" for guess in each.guesses)
        times = map(_iso, (each.start, each.end))
        return [each.id, each.station, *times, each.name, each.confidence, guesses, each.picture]

    return csv_text(COLUMNS, map(cells, showings))


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")
