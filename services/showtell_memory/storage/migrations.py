"""The stored format, as numbered steps. A new database takes them all, an old one the rest.

A step that was released never changes.
"""

import json
import time

from showtell_common.language.names import distinct_names, name_key
from showtell_memory.storage.database import Database

APPLICATION_ID = int.from_bytes(b"shtl")

# AUTOINCREMENT, so that the id in a late command can never mean a newer row.
_FORMAT_1 = f"""
CREATE TABLE objects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE
);
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    object INTEGER REFERENCES objects ON DELETE CASCADE,
    time REAL NOT NULL,
    station TEXT,
    showing TEXT NOT NULL,
    categories TEXT,
    also INTEGER NOT NULL DEFAULT 0,
    recognised INTEGER REFERENCES objects ON DELETE SET NULL,
    CHECK ((object IS NULL) <> (categories IS NULL))
);
CREATE INDEX lessons_of_object ON lessons (object);
CREATE INDEX lessons_in_showing ON lessons (showing);
CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
    time REAL NOT NULL,
    picture BLOB NOT NULL,
    mask BLOB NOT NULL
);
CREATE INDEX views_of_lesson ON views (lesson);
CREATE TABLE vectors (
    view INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
    space TEXT NOT NULL,
    vector BLOB,
    PRIMARY KEY (view, space)
);
CREATE TABLE features (id INTEGER PRIMARY KEY, space TEXT NOT NULL, wanted TEXT NOT NULL);
CREATE TABLE categories (
    id INTEGER PRIMARY KEY,
    facet TEXT NOT NULL,
    category TEXT NOT NULL UNIQUE
);
CREATE TABLE consolidated (
    object INTEGER PRIMARY KEY REFERENCES objects ON DELETE CASCADE,
    recipe TEXT NOT NULL,
    representatives INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    basis TEXT NOT NULL,
    centre BLOB NOT NULL
);
CREATE TABLE prototypes (
    id INTEGER PRIMARY KEY,
    object INTEGER NOT NULL REFERENCES consolidated ON DELETE CASCADE,
    view INTEGER NOT NULL,
    slack REAL NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX prototypes_of_object ON prototypes (object);
CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, change TEXT NOT NULL);
CREATE TABLE commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    command TEXT NOT NULL UNIQUE,
    outcome TEXT NOT NULL
);
PRAGMA application_id = {APPLICATION_ID};
"""

_FORMAT_2 = """
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    station TEXT,
    entry INTEGER NOT NULL,
    subjects TEXT NOT NULL,
    is_final INTEGER NOT NULL,
    holds_pictures_since REAL
);
CREATE TABLE former (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    tab TEXT NOT NULL,
    row INTEGER NOT NULL,
    field TEXT NOT NULL,
    value,
    PRIMARY KEY (step, tab, row, field)
);
CREATE TABLE sightings (
    object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
    station TEXT NOT NULL,
    time REAL NOT NULL,
    sighting TEXT NOT NULL,
    picture BLOB NOT NULL,
    PRIMARY KEY (object, station)
);
ALTER TABLE commands RENAME TO old_commands;
CREATE TABLE commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    command TEXT NOT NULL UNIQUE,
    entries TEXT NOT NULL
);
"""

# A size is not in its view's row, where reading it would mean reading the picture too.
_FORMAT_3 = """
CREATE TABLE kit_things (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    station TEXT NOT NULL,
    object INTEGER NOT NULL REFERENCES objects ON DELETE CASCADE,
    box TEXT NOT NULL,
    is_missing INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE sizes (
    id INTEGER PRIMARY KEY REFERENCES views ON DELETE CASCADE,
    size TEXT NOT NULL
);
CREATE TABLE showings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    showing TEXT NOT NULL UNIQUE,
    station TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    saved REAL NOT NULL,
    object INTEGER,
    confidence REAL,
    guesses TEXT NOT NULL,
    seen REAL,
    location TEXT NOT NULL,
    bytes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX showings_by_start ON showings (start);
CREATE INDEX showings_by_age ON showings (saved);
CREATE INDEX showings_of_object ON showings (object, seen);
CREATE INDEX showings_with_views ON showings (saved, bytes) WHERE bytes > 0;
CREATE TABLE cutouts (
    id INTEGER PRIMARY KEY,
    showing INTEGER NOT NULL REFERENCES showings ON DELETE CASCADE,
    space TEXT,
    size TEXT,
    vector BLOB,
    mask BLOB,
    picture BLOB NOT NULL
);
CREATE INDEX cutouts_of_showing ON cutouts (showing);
CREATE TABLE dismissed (id INTEGER PRIMARY KEY REFERENCES showings ON DELETE CASCADE);
CREATE TABLE merged (id INTEGER PRIMARY KEY, heir INTEGER NOT NULL);
CREATE TABLE history_limits (id INTEGER PRIMARY KEY, limits TEXT NOT NULL);
"""


def _to_format_1(database: Database) -> None:
    _run_script(database, _FORMAT_1)


def _to_format_2(database: Database) -> None:
    _run_script(database, _FORMAT_2)
    _point_commands_at_the_log(database)
    _rekey_names(database)


def _to_format_3(database: Database) -> None:
    _run_script(database, _FORMAT_3)
    _move_sightings_to_the_history(database)


STEPS = (_to_format_1, _to_format_2, _to_format_3)
FORMAT = len(STEPS)


def migrate(database: Database) -> None:
    """In one transaction, so a kill leaves the old format whole."""
    with database.transaction():
        for step in STEPS[database.value("PRAGMA user_version") :]:
            step(database)
        database.run(f"PRAGMA user_version = {FORMAT}")


def _run_script(database: Database, script: str) -> None:
    """SQLite's own `executescript` would commit the transaction."""
    for statement in script.split(";"):
        database.run(statement)


def _point_commands_at_the_log(database: Database) -> None:
    """Format 1 kept a second copy of each change, with its names, as the command's outcome."""
    entries = dict(database.run("SELECT json(change), id FROM log"))
    for number, command, outcome in database.run("SELECT id, command, outcome FROM old_commands"):
        changes = database.run("SELECT value FROM json_each(?, '$.changes')", outcome)
        own = [entries[change] for (change,) in changes if change in entries]
        database.insert("commands", id=number, command=command, entries=json.dumps(own))
    database.run("DROP TABLE old_commands")


def _rekey_names(database: Database) -> None:
    """Objects whose names have become equal stay apart, as only the user can merge them."""
    stored = dict(database.run("SELECT id, name FROM objects ORDER BY id"))
    database.run("UPDATE objects SET key = char(1) || id")  # no old key may block a new one
    for number, name in distinct_names(stored).items():
        update = "UPDATE objects SET name = ?, key = ? WHERE id = ?"
        database.run(update, name, name_key(name), number)
        if name != stored[number]:
            change = {"action": "rename", "time": time.time(), "source": "upgrade"}
            change |= {"object": number, "name": name, "former": stored[number]}
            database.insert("log", change=json.dumps(change))


def _move_sightings_to_the_history(database: Database) -> None:
    """They have no mask, so their pictures stay as they are, and cannot be taught."""
    for row, object_id, station, seen, sighting in database.run(
        "SELECT rowid, object, station, time, sighting FROM sightings ORDER BY time"
    ):
        stored = json.loads(sighting)
        number = database.insert(
            "showings",
            showing=f"sighting-{row}",
            station=station,
            object=object_id,
            start=seen,
            end=seen,
            seen=seen,
            saved=time.time(),
            guesses="[]",
            location=json.dumps([stored["box"], stored["frame_size"]]),
        )
        copy = """INSERT INTO cutouts (showing, picture)
                  SELECT ?, picture FROM sightings WHERE rowid = ?"""
        database.run(copy, number, row)
    database.run("DROP TABLE sightings")
