"""The registry's states, on a clock that the tests turn."""

from pathlib import Path

import pytest

from showtell_common.errors import ShowtellError
from tests.status.made_up import SERVICES, System, station


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def busy(now):
    return {"counts": {"done": int(5 * now)}, "rate": 5}


def looking(frames, views):
    """A capture service that gets so many frames a second, and makes so many views."""
    counts = {"done": views, "dropped": frames - views}
    return lambda now: {"rate": views, "counts": {k: int(n * now) for k, n in counts.items()}}


def test_an_idle_system_is_ok_and_ready():
    system = System().run(60)
    assert (system.troubles(), system.missing()) == ({}, [])


@pytest.mark.parametrize("service", SERVICES[1:])
def test_silence_shows_within_five_seconds_and_a_restart_takes_the_place(service):
    system = System(**{service: lambda now: {} if now <= 10 else None}).run(13.5)
    assert system.troubles() == {service: "gone"}
    assert system.missing() == [f"No {service} service is running."]
    system.processes[f"{service}2"] = lambda now: {"uptime": now - 13.5}
    assert (system.run(0.5).troubles(), system.missing()) == ({}, [])


def test_without_the_hub_nobody_else_is_blamed():
    system = System().run(5)
    system.now += 4
    assert system.missing() == ["The hub does not answer."]
    assert all("hub" in each.advice for each in system.reports().values())


def test_a_hub_that_was_not_upgraded_is_not_ready():
    system = System(hub=lambda now: {"version": 1, "host": "attic"}).run(1)
    (advice,) = system.registry.missing(system.now).values()
    assert advice.startswith("hub: Upgrade showtell on attic")


def test_a_held_up_loop_is_slow_and_then_stuck():
    system = System(memory=lambda now: {"busy_for": now}).run(3)
    assert (system.troubles(), system.missing()) == ({"memory": "slow"}, [])
    assert system.run(8).troubles() == {"memory": "stuck"}
    assert system.missing() == ["memory: It has been at one step for 11 s."]


def test_a_worker_that_beats_but_takes_no_turn_is_stuck():
    system = System(hub=busy, vision2=busy).run(12)
    assert (system.troubles(), system.missing()) == ({"vision": "stuck"}, [])


def test_a_burst_of_work_after_a_long_rest_is_not_held_against_a_worker():
    system = System(hub=lambda now: {"counts": {"done": 50 * (now > 100)}}).run(102)
    assert system.troubles() == {}


def test_a_service_whose_work_all_fails_is_stuck():
    system = System(vision=lambda now: {"counts": {"errors": int(now)}}).run(12)
    assert system.troubles() == {"vision": "stuck"}
    assert system.missing()


@pytest.mark.parametrize(
    ("frames", "views", "states"), [(15, 1, ["slow"]), (15, 5, []), (1, 1, [])]
)
def test_too_few_workers_for_the_frames_are_slow(frames, views, states):
    system = System(capture=looking(frames, views), vision=lambda now: {"rate": 3 * views})
    assert list(system.run(12).troubles().values()) == states


def test_more_workers_are_advised_only_if_stations_share_them():
    system = System(capture=looking(15, 1), vision=busy).run(12)
    assert "faster machine" in system.reports()["vision"].advice
    system.processes["capture2"] = looking(15, 1)
    assert "Add vision workers" in system.run(12).reports()["vision"].advice


def test_a_worker_that_was_scaled_away_is_not_missed_but_a_stopped_memory_is():
    def leaves(now):
        return {"leaving": now == 5} if now <= 5 else None

    assert System(vision2=leaves, memory=leaves).run(5).troubles() == {"memory": "gone"}


def test_a_dead_station_stays_down_through_time_and_restarts_until_it_is_removed():
    system = System(capture=station("main"), capture2=station("porch", until=5))
    for _ in range(2):
        system.run(4)
        system.now += 3600
        assert system.run(1).troubles() == {"capture2": "gone"}
        assert system.missing() == ["Station porch: Its heartbeat has stopped."]
        assert "remove-station porch" in system.reports()["capture2"].advice
        assert system.reports()["capture2"].rate == 0
        system.restart_status().run(1)
    with pytest.raises(ShowtellError, match="is running"):
        system.registry.remove_station("main", system.now)
    system.registry.remove_station("porch", system.now)
    assert (system.troubles(), system.missing()) == ({}, [])
    assert (system.restart_status().run(1).troubles(), system.missing()) == ({}, [])


def test_a_station_that_came_back_while_status_was_away_is_listed_once():
    system = System(capture=station("main", until=5)).run(5)
    system.now += 100
    system.processes["capture2"] = station("main", uptime=50)
    assert (system.restart_status().run(1).troubles(), system.missing()) == ({}, [])


def test_one_station_without_pictures_is_not_hidden_by_another():
    system = System(capture=station("main"), capture2=station("porch", problem="No pictures."))
    assert system.run(1).missing() == ["Station porch: No pictures."]


def test_a_damaged_list_of_stations_does_not_stop_status():
    Path("stations.json").write_text("{")
    assert list(System(capture=station("main")).run(1).restart_status().reports()) == ["capture"]


def test_a_full_disk_is_not_ready():
    system = System(memory=lambda now: {"problem": "The disk is full."}).run(1)
    assert system.missing() == ["memory: The disk is full."]


def test_the_advice_fits_the_cause():
    ended = station("main", problem="The recording has ended.", advice="Use --loop.")
    system = System(capture=ended, vision=lambda now: None).run(1)
    on_capture, on_vision = system.registry.missing(system.now).values()
    assert on_capture == "capture: Use --loop."
    assert "doctor models" in on_vision
