"""What Panda3D's loader leaves undone for a DAE file: its glass, and saying what is wrong."""

import re
from collections.abc import Sequence
from xml.parsers import expat

from xpy.assets.files import AssetError
from xpy.assets.models.draft import Draft

_LUMINANCE = (0.2126, 0.7152, 0.0722)
_NUMBERS = re.compile(r"<(?:float_array|p|vcount|matrix)(?:\s[^>]*)?(?<!/)>([^<]*)")
_NOT_A_NUMBER = re.compile(r"(?i)(?<!\S)(?![-+]?(?:[\d.,]+(?:e[-+]?\d+)?|nan|inf)(?!\S))\S+")


def with_opacity(text: str) -> str:
    """The loader drops opacity, so this sends it as the specular colour, which xpy does not use."""
    *effects, rest = text.split("</effect>")
    shares = [_opacity(effect) for effect in effects]
    # Programs disagree about which way transparency runs, and nobody means to be invisible.
    if shares.count(0) > shares.count(1):
        shares = [1 - share for share in shares]
    return "</effect>".join([*map(_effect_with_opacity, effects, shares), rest])


def opacity(specular: Sequence[float]) -> float:
    """What `with_opacity` sent. No real colour has a negative blue."""
    return specular[0] if specular[2] < 0 else 1


def _effect_with_opacity(effect: str, share: float) -> str:
    if not 0 < share < 1:
        return effect
    # Panda3D 1.10 takes the ambient colour for the specular one, so both are given.
    color = f"<color>{share:f} 0 -1 1</color>"
    sent = f"<ambient>{color}</ambient><specular>{color}</specular>"
    return re.sub("(?=</(?:constant|lambert|phong|blinn)>)", sent, effect)


def _opacity(effect: str) -> float:
    if re.search(r"<transparent\b[^>]*>\s*<texture", effect):
        return 1
    *color, alpha = _numbers(effect, r"<transparent\b[^>]*>\s*<color\b[^>]*>", 1, 1, 1, 1)
    (amount,) = _numbers(effect, r"<transparency>\s*<float\b[^>]*>", 1)
    mode = re.search(r"<transparent\s+opaque=.(A|RGB)_(ONE|ZERO)", effect)
    if mode and mode[1] == "RGB":
        alpha = sum(c * share for c, share in zip(color, _LUMINANCE, strict=True))
    return 1 - alpha * amount if mode and mode[2] == "ZERO" else alpha * amount


def _numbers(text: str, after: str, *default: float) -> tuple[float, ...]:
    found = re.search(f"{after}([^<]*)", text)
    try:
        numbers = tuple(map(float, found[1].replace(",", ".").split())) if found else ()
    except ValueError:
        return default
    return (*numbers, *default[len(numbers) :])[: len(default)]


def fault(text: str, draft: Draft) -> AssetError | None:
    """Asked only after the loader has failed, because it forgives some XML that is not valid."""
    if "<COLLADA" not in text:
        return draft.error("it is not a DAE file; export it again")
    if "</COLLADA" not in text:
        return draft.cut_short(text.rstrip().count("\n") + 1)
    try:
        expat.ParserCreate().Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        skipped = text.count("\n", 0, text.index("<"))
        return draft.damaged("its text is not valid XML", error.lineno + skipped)
    for numbers in _NUMBERS.finditer(text):
        if word := _NOT_A_NUMBER.search(numbers[1]):
            line = text.count("\n", 0, numbers.start(1) + word.start()) + 1
            return draft.damaged(f'"{word[0][:24]}" is not a number', line)
    return None
