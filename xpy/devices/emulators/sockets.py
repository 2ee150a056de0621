"""Emulators on the network: a TCP server, or a sender of UDP datagrams."""

import contextlib
import copy
import math
import re
import select
import socket
import time
from dataclasses import dataclass, field

from xpy.devices.emulators.base import Emulator, EmulatorError

_MOST_CLIENTS = 32
_MOST_UNSENT = 1 << 20


@dataclass
class _Client:
    device: Emulator
    unsent: bytearray = field(default_factory=bytearray)


class Server:
    """Each client talks to its own copy of the emulator; all are moved by the one source."""

    def __init__(self, emulator: Emulator, address: str) -> None:
        self._emulator = emulator
        self._clients: dict[socket.socket, _Client] = {}
        host, port = _split(address, emulator.port)
        try:
            self._listener = socket.create_server((host, port))
        except OSError as error:
            raise EmulatorError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self._listener.setblocking(False)
        self.where = f"{host}:{self._listener.getsockname()[1]}"
        self._bell = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._bell.setblocking(False)
        if emulator.calls_back:
            # Should the UDP port be taken, clients can still connect by TCP.
            with contextlib.suppress(OSError):
                self._bell.bind(self._listener.getsockname())

    def wait(self, seconds: float) -> None:
        select.select([self._listener, self._bell, *self._clients], [], [], seconds)

    def step(self, now: float) -> float:
        with contextlib.suppress(OSError):
            self._admit(self._listener.accept()[0])
        with contextlib.suppress(OSError):
            request, (host, _) = self._bell.recvfrom(256)
            # The request names a host too, but only the one that asked is ever called.
            if (asked := re.match(rb"\S+ (\d{1,5})\0", request)) and int(asked[1]) < 65536:
                self._admit(socket.create_connection((host, int(asked[1])), 0.2))
        for peer, client in list(self._clients.items()):
            try:
                _talk(peer, client, now)
            except OSError:
                del self._clients[peer]
                peer.close()
        return min((client.device.due for client in self._clients.values()), default=math.inf)

    def close(self) -> None:
        for each in (self._listener, self._bell, *self._clients):
            each.close()

    def _admit(self, peer: socket.socket) -> None:
        if len(self._clients) >= _MOST_CLIENTS:
            peer.close()
            return
        source = self._emulator.source
        self._clients[peer] = _Client(copy.deepcopy(self._emulator, {id(source): source}))
        peer.setblocking(False)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class Sender:
    def __init__(self, emulator: Emulator, address: str) -> None:
        self._emulator = emulator
        host, port = _split(address, emulator.port)
        if not port:
            raise EmulatorError("a device that sends needs a port other than 0")
        try:
            self._target = (socket.gethostbyname(host), port)
        except (OSError, UnicodeError):
            raise EmulatorError(f'cannot find the host "{host}"') from None
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self.where = f"{host}:{port}"

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def step(self, now: float) -> float:
        if self._emulator.due <= now and (datagram := self._emulator.tick(now)):
            # A tracker does not know whether anybody listens.
            with contextlib.suppress(OSError):
                self._socket.sendto(datagram, self._target)
        return self._emulator.due

    def close(self) -> None:
        self._socket.close()


def _talk(peer: socket.socket, client: _Client, now: float) -> None:
    """Raises OSError when the client is gone, or the emulator hangs up on it."""
    if client.device.due <= now:
        client.unsent += client.device.tick(now)
    with contextlib.suppress(BlockingIOError):
        if not (data := peer.recv(1 << 16)):
            raise ConnectionResetError
        client.unsent += client.device.receive(data, now)
    if client.unsent:
        with contextlib.suppress(BlockingIOError):
            del client.unsent[: peer.send(client.unsent)]
    if len(client.unsent) > _MOST_UNSENT:
        raise ConnectionAbortedError


def _split(address: str, usual: int) -> tuple[str, int]:
    host, _, port = (":" + address if address.isdecimal() else address).partition(":")
    if port and not (port.isdecimal() and len(port) < 6 and int(port) < 65536):
        raise EmulatorError(f'an address is HOST:PORT, not "{address}"')
    return host or "127.0.0.1", int(port) if port else usual
