"""Undo reverses the last thing that the user did, and never erases something else."""

import os
import random
import subprocess
import sys

import pytest

from showtell_common.language.changes import describe_change
from showtell_proto import commands
from showtell_proto.commands import DescribeUndo, Forget, RemoveView, Rename, Undo, UndoLast
from tests.memory.made_up import footage_of, sides
from tests.running import one_sentence, showtell

THINGS = ["cup", "mug", "red pen", "key"]


def state(desk):
    """What is stored, and what memory answers."""
    rows = desk.tables("objects", "lessons", "views", "vectors", "categories")
    return rows, desk.objects(), [desk.recognize(thing).name for thing in THINGS]


def act_at_random(desk, chance, showings):
    objects, lessons, views = desk.tables("objects", "lessons", "views")
    thing, name, first = chance.choice(THINGS), chance.choice(THINGS), chance.randrange(4)
    if not showings or chance.random() < 0.2:
        desk.lower()
        showings.append(desk.show(thing, range(first, first + 4)).showing)
    shown = {"station": "main", "showing": chance.choice(showings[-2:])}

    def one_of(rows):
        return chance.choice(rows)[0] if rows else 1

    weights = {
        commands.TeachFootage: (3, {"name": name, "footage": footage_of(thing, [first, 9])}),
        commands.Teach: (5, {"name": name, **shown}),
        commands.Confirm: (1, {"object": one_of(objects), **shown}),
        commands.Label: (2, {"categories": [chance.choice(["red", "box"])], **shown}),
        commands.AddCategory: (1, {"facet": "shape", "category": f"kind {first}"}),
        Rename: (6, {"object": one_of(objects), "name": chance.choice([name, *desk.objects()])}),
        RemoveView: (5, {"view": one_of(views)}),
        Undo: (0.3, {"lesson": one_of(lessons)}),
        Forget: (0.3, {"object": one_of(objects)}),
    }
    (kind,) = chance.choices(list(weights), [weight for weight, _ in weights.values()])
    return desk.attempt(kind(**weights[kind][1]))


@pytest.mark.slow
def test_each_undo_gives_back_the_state_before_the_action_that_it_names(new_desk):
    undone = set().union(*(act_and_undo(new_desk(), seed) for seed in range(3)))
    assert undone >= {"teach", "confirm", "label", "add_category", "rename", "merge", "remove_view"}


def act_and_undo(desk, seed):
    chance, showings, undone = random.Random(seed), [], set()
    done = []  # each action since the last final one, with the state before it
    for _ in range(200):
        before = state(desk)
        if chance.random() < 0.03:
            desk.restart()
            showings.clear()
        elif chance.random() < 0.4:
            changes = desk.attempt(UndoLast())
            assert bool(changes) == bool(done)
            if changes:
                action, before = done.pop()
                assert describe_change(changes[0]) == describe_change(action)
                undone.add(action.action)
            assert state(desk) == before
        elif changes := act_at_random(desk, chance, showings):
            last = changes[-1]
            if (last.repeated or last.step is None) and state(desk) == before:
                assert last.step is None or last.step == done[-1][0].step
            elif last.step is None:
                is_undo = last.action == "undo" and desk.do(DescribeUndo()).changes
                done = done[:-1] if is_undo else []
            else:
                done.append((last, before))
        else:
            assert state(desk) == before
    return undone


def test_undoing_a_correction_brings_back_the_first_name_with_all_its_views(desk):
    desk.show("cup")
    desk.name("cap")
    desk.show("cup", range(10, 20))
    before = desk.stored()
    desk.name("cup")
    desk.show("cup", range(20, 30))
    (undo,) = desk.do(UndoLast(station="main")).changes
    assert describe_change(undo) == "the correction of “cap” to “cup”"
    percept = desk.show("cup", range(30, 40))
    assert (percept.name, percept.learning, desk.stored()) == ("cap", False, before)


def test_a_station_passes_over_what_other_stations_did(desk):
    for station, thing in (("kitchen", "cup"), ("hall", "mug")):
        desk.show(thing, station=station)
        desk.name("cup", station=station)
    desk.do(UndoLast(station="kitchen"))
    assert desk.stored() == {"cup": sides("mug", range(10))}
    assert desk.do(UndoLast(station="kitchen")).reason == "conflict"
    desk.do(UndoLast(station="hall"))
    assert desk.objects() == {}


def test_a_merge_is_not_undone_once_its_old_name_was_taught_again(desk):
    desk.teach("cup")
    desk.do(Rename(object=desk.teach("mug").object, name="cup"))
    desk.show("pen", station="hall")
    desk.name("mug", station="hall")
    before = state(desk)
    assert "later changes" in desk.do(UndoLast(station="kitchen")).sentence
    assert state(desk) == before


def test_a_station_asks_before_it_undoes_a_lesson_from_files(desk):
    desk.teach("cup")
    refusal = desk.do(UndoLast(station="main"))
    assert (refusal.reason, refusal.change.name) == ("doubt", "cup")
    desk.do(UndoLast(station="main", step=refusal.change.step))
    assert desk.objects() == {}


def test_an_undo_that_names_its_action_reverses_no_other(desk):
    cup, pen = desk.teach("cup"), desk.teach("pen")
    assert "not the last" in desk.do(UndoLast(step=cup.step)).sentence
    desk.do(UndoLast(step=pen.step))
    assert "undone already" in desk.do(UndoLast(step=pen.step)).sentence
    assert list(desk.objects()) == ["cup"]


@pytest.mark.parametrize("final", ["forget", "removal"])
def test_undo_does_not_reach_past_a_final_action(desk, final):
    desk.teach("cup")
    pen = desk.teach("pen")
    desk.do(RemoveView(view=6))
    desk.do(Forget(object=pen.object)) if final == "forget" else desk.wait_until_final()
    assert b"picture of pen/0" not in desk.on_disk()
    assert desk.do(DescribeUndo()).changes == []
    assert "is final" in desk.do(UndoLast()).sentence
    assert "cup" in desk.objects()


def at_a_terminal(desk, answer, *words):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "showtell", *words, "--data", desk.data]
    try:
        return subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    finally:
        os.close(keyboard)
        os.close(terminal)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_command_erases_a_lesson_only_when_told_to(desk):
    for name in ("cup", "mug", "pen"):
        desk.teach(name)
    desk.memory.close()
    assert "--yes" in one_sentence("undo", 2, "--data", desk.data)
    assert "erases lesson 2, about “mug”" in at_a_terminal(desk, b"n\n", "undo", "2").stderr
    assert list(desk.stored()) == ["cup", "mug", "pen"]
    assert "Erased lesson 2, about “mug”." in at_a_terminal(desk, b"y\n", "undo", "2").stdout
    showtell("undo", 1, "--yes", "--data", desk.data)
    assert list(desk.stored()) == ["pen"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_command_asks_before_a_merge_and_undoes_it(desk):
    for name in ("cup", "mug", "pen"):
        desk.teach(name)
    desk.memory.close()
    before = desk.stored()
    assert "would merge" in at_a_terminal(desk, b"n\n", "rename", "mug", "cup").stderr
    assert desk.stored() == before
    assert "Merged" in at_a_terminal(desk, b"y\n", "rename", "mug", "cup").stdout
    assert showtell("undo", "--data", desk.data).stdout == "Undid the merge of “mug” into “cup”.\n"
    assert desk.stored() == before
