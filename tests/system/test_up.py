"""`showtell up`: its processes, and learning through them."""

import signal

import pytest

from tests import scenes
from tests.running import free_port, is_alive, one_sentence, showtell, up
from tests.system.conftest import CUP
from tests.waiting import wait_for


def test_a_lesson_on_real_footage_survives_sigkill(tmp_path, footage):
    data, dinos = tmp_path / "data", footage / "sets" / "dinos"
    with up(data, "--camera", dinos / "teach" / "t-rex", "--loop") as system:
        system.wait_for_percept("unknown")
        wait_for(lambda: system.percept()["sensory"] >= 15, "enough views")
        teach, named = "/api/stations/main/teach", {"showing": system.percept()["showing"]}
        system.http.post(teach, json=named | {"name": "pen"}).raise_for_status()
        assert system.http.post(teach, json=named | {"name": "t-rex"}).status_code == 409
        assert system.names() == ["pen"]
        answer = system.http.post(teach, json=named | {"name": "t-rex", "replace": True})
        system.kill()
    assert answer.status_code == 200

    stations = {"same": "t-rex", "other": "triceratops", "hand": "_nothing/showing-1"}
    config = tmp_path / "stations.toml"
    config.write_text(
        "".join(
            f"[[stations]]\nname = '{name}'\ncamera = '{dinos / 'test' / folder}'\n"
            for name, folder in stations.items()
        )
    )
    with up(data, "--config", config, "--loop") as system:
        system.wait_for_percept("known", "same", name="t-rex")
        system.wait_for_percept("unknown", "other")
        system.wait_for_percept("nothing", "hand")
        assert system.say("this is a hand", "hand") == "I don't see anything."


def test_each_service_that_dies_is_restarted_and_ctrl_c_leaves_none(tmp_path, film):
    data = tmp_path / "data"
    with up(data, "--camera", film / "teach" / CUP, "--loop") as system:
        assert "in use" in one_sentence("up", "--data", data, "--port", free_port())
        killed = system.processes()[1:]
        for process in killed:
            process.kill()
        system.wait_until_ready()
        wait_for(lambda: system.percept()["showing"], "a showing")
        assert system.say("this is a cup") == "Okay, this is “cup”."
        processes = system.processes()
        pids = {process.pid for process in processes[1:]}
        wait_for(lambda: pids == {each["pid"] for each in system.get("/status")["services"]}, pids)
        assert len(pids) == len(killed)

        for process in processes:  # as a terminal does
            process.send_signal(signal.SIGINT)
        assert system.launcher.wait() == 0
        assert not any(map(is_alive, processes))


def test_two_systems_do_not_collide_and_none_outlives_its_launcher(tmp_path):
    with up(tmp_path / "one") as one, up(tmp_path / "two", "--camera", "/dev/video99") as two:
        one.wait_until_ready()
        wait_for(lambda: "video99" in (two.percept()["hint"] or ""), "the missing camera")
        wait_for(lambda: "camera" in str(two.http.get("/readyz").json()["missing"]), "/readyz")
        assert one.token != two.token

        processes = one.processes()
        one.launcher.kill()
        wait_for(lambda: not any(map(is_alive, processes)), "the services to end")
        assert two.names() == []


@pytest.mark.parametrize("camera", ["sim", "sim-mono"])
def test_a_swap_in_the_simulator_is_not_learned_under_the_first_name(tmp_path, camera):
    first, second = scenes.NAMES[:2]
    cue = tmp_path / "cue"
    cue.write_text(first)
    with up(tmp_path / "data", "--camera", f"{camera}:cue={cue}") as system:
        system.wait_for_percept("unknown")
        system.say(f"this is a {first}")
        wait_for(lambda: system.percept()["stored"] >= 8, "views to be stored")
        cue.write_text(second)
        system.wait_for_percept("unknown")
        assert system.names() == [first]


def test_the_demo_gets_every_answer_right():
    said = showtell("demo", "--no-browser", "--port", free_port()).stdout
    assert f"is “{CUP}”" in said
    assert "5 of 5 answers were right" in said
    assert f"I last saw “{CUP}”" in said and "on the left" in said
