"""Makes a device's sensor a part of the visitor."""

import math
from collections.abc import Mapping

from xpy.devices.device import Device, Track
from xpy.devices.poses import NOWHERE, OneEuro, chain
from xpy.devices.rig import RoleSpec
from xpy.world.inputs import Sample

_SEARCH_SECONDS = 2


class Role:
    def __init__(self, spec: RoleSpec, devices: Mapping[str, Device]) -> None:
        self.spec = spec
        self.sample: Sample | None = None
        """The last good pose, in the room."""
        self.tracked = False
        self._devices = devices
        self._device = devices[spec.sensor.device] if spec.sensor else None
        self._sensor, self._offset = spec.sensor.sensor if spec.sensor else None, spec.offset
        self._placement = self._device.spec.placement if self._device else NOWHERE
        self._filter = OneEuro(spec.smoothing, spec.responsiveness) if spec.smoothing else None
        self._searching: float | None = None

    def local(self) -> Sample | None:
        """The newest pose, with its offset but in the device's own frame. None while it is lost."""
        if not (device := self._device):
            return None
        track = device.tracks.get(self._sensor)
        if track and device.sees(track) and (sample := track.sample):
            return sample if self._offset is NOWHERE else chain(sample, self._offset)
        if track is None and device.alive and self.sample is None:
            self._search(device)
        return None

    def update(self, now: float) -> None:
        sample = self.local()
        self.tracked = sample is not None
        if sample:
            if self._placement is not NOWHERE:
                sample = chain(self._placement, sample)
            self.sample = self._filter(sample, now) if self._filter else sample
        elif self._filter:
            self._filter.forget()

    def buttons(self) -> set[int]:
        down = {number for track in self._controls() for number in track.buttons}
        if not self.spec.buttons:
            return down
        return {ours for ours, theirs in enumerate(self.spec.buttons, 1) if theirs in down}

    def axes(self) -> dict[str, float]:
        """Those that are pushed."""
        sticks = next((track.sticks for track in self._controls() if track.sticks), ())
        pushed, dead = {}, self.spec.dead_zone
        for axis, number in self.spec.axes.items():
            if abs(number) <= len(sticks) and abs(value := sticks[abs(number) - 1]) > dead:
                pushed[axis] = math.copysign((abs(value) - dead) / (1 - dead), value * number)
        return pushed

    def _controls(self) -> list[Track]:
        if not (source := self.spec.controls):
            return []
        tracks = self._devices[source.device].tracks
        if source.sensor is None:
            return list(tracks.values())
        return [tracks[key] for key in (source.sensor, None) if key in tracks]

    def _search(self, device: Device) -> None:
        self._searching = device.link.time if self._searching is None else self._searching
        if device.link.time - self._searching > _SEARCH_SECONDS:
            heard = [key for key, track in device.tracks.items() if key and track.sample][:16]
            others = f"only {', '.join(heard)}" if heard else "no poses"
            what = f'the {self.spec.name} is to be "{self.spec.sensor}", but it has sent {others}'
            device.tell(f"role {self.spec.name}", what)
            self._searching = math.inf
