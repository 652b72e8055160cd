"""The detector's second input, and the labels that go with it."""

import numpy as np

from training.classes import HAND, LOOSE, ROOM, SHOWN, THING
from training.detector import foreground

HELD, LYING, ARM = np.s_[10:22, 8:20], np.s_[30:42, 44:56], np.s_[22:, 10:18]


def drawn(seed, held=SHOWN):
    allowed, instances = np.full((48, 64), ROOM, np.uint8), np.zeros((48, 64), np.uint8)
    allowed[HELD], allowed[LYING], allowed[ARM] = held, LOOSE, HAND
    instances[HELD], instances[LYING] = 1, 2
    return foreground.draw_foreground(np.random.default_rng(seed), allowed, instances), allowed


def test_a_share_of_the_windows_has_no_foreground_and_keeps_its_labels():
    without = [allowed for cue, allowed in map(drawn, range(400)) if not cue.any()]
    assert abs(len(without) / 400 - foreground.WITHOUT) < 0.08
    assert all((each[HELD] == SHOWN).all() and (each[LYING] == LOOSE).all() for each in without)


def test_a_drawn_box_makes_its_thing_the_shown_one(monkeypatch):
    monkeypatch.setattr(foreground, "WITHOUT", 0)
    monkeypatch.setattr(foreground, "BOXED", 1)
    results = [drawn(seed) for seed in range(20)]
    for cue, allowed in results:
        assert (allowed == SHOWN).sum() == (allowed == LOOSE).sum() == 144
        assert cue[allowed == SHOWN].mean() > 0.6 and (cue[allowed == LOOSE] == -1).all()
    assert {allowed[LYING][0, 0] for _, allowed in results} == {SHOWN, LOOSE}


def test_a_thing_in_a_hand_is_shown_if_it_has_moved_and_else_loose(monkeypatch):
    monkeypatch.setattr(foreground, "WITHOUT", 0)
    monkeypatch.setattr(foreground, "BOXED", 0)
    cues = {SHOWN: [], LOOSE: []}
    for seed in range(200):
        cue, allowed = drawn(seed, held=THING)
        assert np.abs(cue).max() <= 1 + 1e-5 and (allowed[ARM] == HAND).all()
        cues[allowed[HELD][0, 0]].append(cue[HELD].mean())
    assert np.mean(cues[SHOWN]) > 0.3 and np.mean(cues[LOOSE]) < 0
