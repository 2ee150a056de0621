import os
import random
import socket

import pytest

from devices.rig_kit import free_port, line, site_fixture  # noqa: F401
from xpy.devices.device import MAX_SENSORS


def networked(site, kind, port):
    device = f'[[device]]\nname = "it"\ntype = "{kind}"\naddress = "127.0.0.1:{port}"'
    return site.open(f'{device}\n[roles]\nhead = "it:0"')


def test_a_step_uses_the_newest_whole_record(site):
    cable = site.plug()
    site.serial()
    cable.send(line("Pose(0, (1, 0, 0))", "Pose(0, (2, 0, 0))") + b">Pose(0, (3,")
    assert site.step().at() == (2, 0, 0)
    cable.send(b" 0, 0))\n")
    assert site.station.head().position == (3, 0, 0)
    assert site.said == []


def test_a_device_may_start_late_be_unplugged_and_return(site):
    site.serial().wait(3)
    assert len(site.said) == 1 and f"no serial port {site.folder}/port" in site.said[0]
    assert site.visitor.lost == {"head"} and site.channels["it alive"] == (0,)
    for x in (1, 2, 3):
        site.plug()
        site.wait(0.5).say(f"Pose(0, ({x}, 0, 0))")
        assert (site.at(), site.visitor.lost, site.channels["it alive"]) == ((x, 0, 0), set(), (1,))
        site.cable.close()
        assert (site.step().at(), site.visitor.lost) == ((x, 0, 0), {"head"})
        site.wait(2)
    assert [text.split()[-1] for text in site.said[1:]] == ["now", "unplugged", "now"]


def test_a_trouble_is_news_again_after_a_minute_of_health(site):
    site.plug()
    site.serial().say("Alive()").cable.close()
    site.step().plug()
    site.wait(0.5)
    for _ in range(250):
        site.say("Alive()", seconds=0.25)
    site.cable.close()
    assert sum("unplugged" in text for text in site.step().said) == 2


def test_silence_loses_the_pose_and_lets_go_of_the_controls(site):
    site.plug()
    site.serial(roles='wand = "it:0"')
    site.say("Pose(0, (1, 2, 3))", "Buttons(0, {2})", "Sticks(0, (0, 1))").wait(0.4)
    assert (site.visitor.lost, site.visitor.buttons, site.visitor.axes.forward) == (set(), {2}, 1)
    assert site.wait(0.2).visitor.lost == {"wand"}
    site.wait(10)
    assert (site.at("wand"), site.visitor.buttons, any(site.visitor.axes)) == ((1, 2, 3), set(), 0)
    assert len(site.said) == 1 and "nothing comes from" in site.said[0]


def test_our_own_stall_is_not_the_devices_silence(site):
    site.plug()
    site.serial().say("Pose(0, (1, 2, 3))").step(30)
    assert (site.visitor.lost, site.said) == (set(), [])


def test_noise_blames_the_baud_rate_once(site):
    cable, chance = site.plug(), random.Random(1)
    site.serial("baud = 19200")
    for _ in range(20):
        cable.send(chance.randbytes(50).replace(b">", b""))
        site.step()
    (said,) = site.wait(0.2).said
    assert "no lines records at 19200 baud" in said


def test_bad_numbers_and_endless_sensors_are_held_off(site):
    site.plug()
    site.serial().say("Pose(0, (1, 2, 3))", "Pose(0, (1, 2, 3))", "Channels({1: 5, 10**9: 1})")
    site.say("Pose(0, (nan, 0, 0))", "Pose(0, (0, 0, 0), (0, 0, 0, 0))", "Channels({1: nan})")
    for hundreds in range(1, 6):
        site.say(*(f"Hidden({hundreds * 100 + n})" for n in range(100)), seconds=0)
    device = site.station.devices["it"]
    assert (site.at(), site.visitor.lost, site.channels["it"][1:]) == ((1, 2, 3), set(), (5,))
    assert (len(device.tracks), device.faults, len(site.said)) == (MAX_SENSORS, {"bad pose": 2}, 1)


def test_a_driver_that_raises_is_started_afresh(site):
    site.plug()
    site.serial().say("1 / 0").wait(0.5).say("Pose(0, (1, 2, 3))")
    assert "ZeroDivisionError" in site.said[0] and site.at() == (1, 2, 3)


def test_a_conversation_is_acted_out(site):
    termios = pytest.importorskip("termios")
    cable = site.plug()
    site.serial("greet = true").say("Pose(0, (9, 9, 9))").wait(0.1)
    assert (cable.heard(20), site.at()) == (b"who?", False)
    cable.send(b"m")
    site.step()
    cable.send(b"e!" + line("Pose(0, (1, 2, 3))"))
    assert site.step().at() == (1, 2, 3)
    assert termios.tcgetattr(cable.near)[4] == termios.B9600
    site.wait(0.5).say("Alive()").wait(0.35)
    assert cable.heard() == b""
    site.wait(0.2).say("Alive()")
    assert (cable.heard(20), site.said) == (b"go", [])
    assert site.wait(0.6).said == ["it: no ok"]
    site.station.__exit__()
    assert cable.heard(20) == b"bye"


def test_a_device_that_does_not_answer_is_asked_again(site):
    cable = site.plug()
    site.serial("greet = true").wait(3)
    assert cable.heard(20).count(b"who?") >= 2
    assert site.said == [f"it: it gives no name ({cable.path}, at 115200 baud)"]


def test_a_port_that_cannot_be_had_names_the_cause(site):
    (port := site.folder / "port").touch()
    assert "is not a serial port" in site.serial().said.pop()
    port.unlink()
    site.plug()
    site.serial()
    assert "another program is using" in site.serial().said.pop()


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="root may open anything")
def test_a_forbidden_port_names_the_cause(site):
    (site.folder / "port").touch(0)
    assert "permission" in site.serial().said.pop()


def test_a_server_may_start_late_and_be_restarted(site):
    port = free_port(socket.SOCK_STREAM)
    assert "refused" in networked(site, "tcp", port).wait(1).said[0]
    for x in (1, 2):
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(20)
            site.wait(0.5)
            with server.accept()[0] as client:
                client.sendall(line(f"Pose(0, ({x}, 0, 0))"))
                site.until(lambda x=x: site.at() == (x, 0, 0) and not site.visitor.lost)
        site.until(lambda: site.visitor.lost)
    assert sum("closed the connection" in text for text in site.said) == 1


def test_datagrams_are_listened_for_through_any_silence(site):
    port = free_port()
    assert "nothing arrives" in networked(site, "udp", port).wait(3).said[0]
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for data in (b"", line("Pose(0, (1, 2, 3))")):
            sender.sendto(data, ("127.0.0.1", port))
    site.until(lambda: site.at() == (1, 2, 3))
    assert "in use by another program" in networked(site, "udp", port).said[-1]


def test_an_endless_flood_does_not_hold_the_loop(site, monkeypatch):
    site.plug()
    site.serial()
    monkeypatch.setattr("xpy.devices.wires._Serial.read", lambda _: line("Pose(0, (1, 2, 3))"))
    assert site.step().at() == (1, 2, 3)


def test_resting_answers_a_device_that_is_waiting(site, monkeypatch):
    cable = site.plug()
    site.serial("greet = true")
    monkeypatch.setattr("time.sleep", lambda seconds: setattr(site, "now", site.now + seconds))
    site.station.rest(0.2)
    assert (cable.heard(20), site.now) == (b"who?", pytest.approx(0.2))


@pytest.mark.parametrize(("thorough", "count"), [(False, 1), (True, 2)])
def test_a_driver_may_skip_old_poses_unless_they_are_being_counted(site, thorough, count):
    site.thorough = thorough
    site.plug()
    site.serial("hasty = true").say("Pose(0, (1, 0, 0))", "Pose(0, (2, 0, 0))")
    assert (site.at(), site.station.devices["it"].tracks["0"].count) == ((2, 0, 0), count)
