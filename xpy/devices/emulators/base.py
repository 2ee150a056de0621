"""What an emulator is: bytes in and bytes out, on a clock that it is given."""

import importlib
import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, Literal

from xpy.devices.emulators.sources import ROLES, Source

TYPES = ("dtrack", "fastrak", "flock", "monkey", "vmc", "vrpn")

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class EmulatorError(Exception):
    """A setting, port or address that cannot be used. The message is for the user."""


class Emulator:
    """A device with no I/O. Times are seconds since it was switched on, and never go back.

    The module `xpy.devices.emulators.<type>` defines one subclass. Its settings are the keyword
    arguments of `__init__`, each with a default that is a bool, int, float or str.
    """

    transport: ClassVar[Literal["serial", "tcp", "udp"]] = "serial"
    port: ClassVar[int] = 0
    """The customary port of a device on the network."""
    calls_back: ClassVar[bool] = False
    """Whether a TCP device also connects to a host that asks by UDP, as VRPN's clients do."""
    baud = 115200
    """A serial device may change it at any time; bytes already given out keep the old rate."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.due = math.inf
        """When it next has something to send unasked."""

    def receive(self, data: bytes, now: float) -> bytes:
        """Takes the host's bytes, split anywhere, and gives the answer."""
        return b""

    def tick(self, now: float) -> bytes:
        """What it sends unasked: on UDP, one datagram. It must move `due` on.

        Called once `due` has come and all that it gave earlier has left the wire.
        """
        self.due = math.inf
        return b""

    def keys(self) -> dict[str, object]:
        """What a rig's [[device]] needs besides its name, type, and port and baud or address."""
        return {}

    def roles(self) -> dict[str, int | str]:
        """The sensor that plays each role."""
        return {}

    def schedule(self, now: float, period: float) -> None:
        """Moves `due` on without drift, and without a burst after a delay."""
        self.due = max(self.due + period, now)


def create(kind: str, source: Source, settings: Mapping[str, object] | None = None) -> Emulator:
    """The emulator of that type. A setting may be given as text."""
    if kind not in TYPES:
        raise EmulatorError(f'there is no emulator of type "{kind}"; there are {", ".join(TYPES)}')
    module = importlib.import_module(f"{__package__}.{kind}")
    made: Callable[..., Emulator] = next(
        each
        for _, each in inspect.getmembers(module, inspect.isclass)
        if issubclass(each, Emulator) and each.__module__ == module.__name__
    )
    _, *parameters = inspect.signature(made).parameters.values()
    defaults = {each.name: each.default for each in parameters}
    values = {}
    for key, value in (settings or {}).items():
        if key not in defaults:
            known = ", ".join(defaults)
            raise EmulatorError(f'the {kind} emulator has no setting "{key}"; it has {known}')
        values[key] = _read(key, value, defaults[key]) if isinstance(value, str) else value
    return made(source, **values)


def roles_of(sensors: Iterable[int | str]) -> dict[str, int | str]:
    """For a device whose sensors are the source's, in order. The wand is in the right hand."""
    roles = dict(zip(ROLES, sensors, strict=False))
    return roles | ({"right_hand": roles["wand"]} if "wand" in roles else {})


def within(key: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise EmulatorError(f"{key} must be from {least:g} to {most:g}, not {value:g}")


def _read(key: str, text: str, default: object) -> object:
    try:
        if isinstance(default, bool):
            return _TRUTHS[text.lower()]
        return type(default)(text) if isinstance(default, int | float) else text
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(type(default), "a number")
        raise EmulatorError(f'{key} must be {wanted}, not "{text}"') from None
