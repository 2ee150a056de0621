"""Finds a driver by its type, and imports no other."""

from importlib import import_module
from importlib.metadata import entry_points

from xpy.devices.driver import Driver
from xpy.devices.settings import SettingError, suggest

BUILT_IN = ("fastrak", "flock", "vrpn", "dtrack", "vmc", "monkey")
GAMEPAD = "gamepad"
_GROUP = "xpy.devices"


def type_names() -> list[str]:
    return list(dict.fromkeys((*BUILT_IN, *entry_points(group=_GROUP).names)))


def driver_class(type_name: str) -> type[Driver]:
    """A plugin wins over a built-in. Raises SettingError, for the key `type`."""
    for plugin in entry_points(group=_GROUP, name=type_name):
        try:
            found = plugin.load()
        except Exception as error:
            raise SettingError("type", f"the driver {plugin.value} fails: {error!r}") from error
        if not (isinstance(found, type) and issubclass(found, Driver)):
            raise SettingError("type", f"the plugin {plugin.value} is not a Driver")
        return found
    if type_name not in BUILT_IN:
        advice = suggest(type_name, [*type_names(), GAMEPAD] if type_name != GAMEPAD else BUILT_IN)
        raise SettingError("type", f'there is no type of device "{type_name}"; {advice}')
    members = vars(import_module(f"xpy.devices.drivers.{type_name}")).values()
    drivers = (it for it in members if isinstance(it, type) and issubclass(it, Driver))
    return next(it for it in drivers if getattr(it, "type_name", None) == type_name)
