"""Text in any script, as a model or as a picture."""

from xpy.assets.text.fonts import Font, load_font
from xpy.assets.text.label import text_model
from xpy.assets.text.panel import panel_image

__all__ = ["Font", "load_font", "panel_image", "text_model"]
