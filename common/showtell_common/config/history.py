"""How much of what the stations have seen is kept."""

from pydantic import Field

from showtell_common.config.fields import Section


class HistorySettings(Section):
    days: float = Field(7, ge=0, le=3650)
    """Older showings leave the history. Each object's last sighting stays."""
    megabytes: float = Field(200, ge=1, le=10_000)
    """The history's room on disk. When it is used up, the oldest showings lose their pictures."""
