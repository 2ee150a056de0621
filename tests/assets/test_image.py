import random
import struct
import zlib

import numpy as np
import PIL.Image
import pytest

from assets.samples import BLUE, GREEN, RED, close, png, refusal, write
from xpy.assets.files import AssetError
from xpy.assets.image import load_image, save_png

FLAG = np.array([[RED, GREEN], [BLUE, BLUE], [RED, RED]], np.uint8).repeat(16, 0).repeat(16, 1)
SUFFIXES = ["png", "jpg", "bmp", "gif", "webp", "tif", "tga", "rgb", "dds", "ppm"]


def saved(path, pixels=FLAG[..., :3], **settings):
    PIL.Image.fromarray(pixels).save(path, **settings)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_formats_are_known_by_their_contents(tmp_path, suffix):
    pixels = load_image(saved(tmp_path / f"a.{suffix}").rename(tmp_path / "wrong.png")).pixels
    assert (pixels.shape, pixels.dtype) == (FLAG.shape, np.uint8)
    close(pixels[8::16, 8::16].astype(int), FLAG[8::16, 8::16], 6)


def test_a_photograph_is_turned_the_right_way_up(tmp_path):
    note = PIL.Image.Exif()
    note[0x0112] = 6
    assert np.array_equal(
        load_image(saved(tmp_path / "a.png", exif=note)).pixels, np.rot90(FLAG, -1)
    )


def test_deep_greys_are_scaled_and_not_clipped(tmp_path):
    path = saved(tmp_path / "a.png", np.array([[0, 0x8080, 0xFFFF]], np.uint16))
    assert load_image(path).pixels[0, :, 0].tolist() == [0, 128, 255]


def test_a_clear_colour_in_a_palette(tmp_path):
    picture = PIL.Image.frombytes("P", (2, 1), b"\0\1")
    picture.putpalette([255, 0, 0, 0, 0, 255])
    picture.save(tmp_path / "a.png", transparency=0)
    assert load_image(tmp_path / "a.png").pixels.tolist() == [[[255, 0, 0, 0], list(BLUE)]]


def test_printers_colours(tmp_path):
    PIL.Image.new("CMYK", (8, 8), (0, 255, 255, 0)).save(tmp_path / "a.jpg")
    close(load_image(tmp_path / "a.jpg").pixels[0, 0].astype(int), RED, 2)


def test_what_is_no_picture(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.png", load_image).cause
    for contents, cause in {"": "empty", "<html>": "web page", "<svg/>": "PNG or JPEG"}.items():
        assert cause in refusal(write(tmp_path / "a.png", contents), load_image).cause


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_raises_only_asset_errors_and_prints_nothing(tmp_path, capfd, suffix):
    path = saved(tmp_path / f"a.{suffix}")
    whole, chance = path.read_bytes(), random.Random(suffix)
    assert "cut short" in refusal(write(path, whole[: len(whole) * 3 // 4]), load_image).cause
    for _ in range(25):
        data = bytearray(whole)
        data[chance.randrange(min(len(data), 200))] = chance.randrange(256)
        try:
            assert load_image(write(path, data)).pixels.shape[2] == 4
        except AssetError as error:
            assert error.path == path
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("size", [(16385, 1), (16384, 8193), (10**6, 10**6)])
def test_the_limit_is_checked_before_decoding(tmp_path, size):
    data = bytearray(png([[RED]]))
    data[16:24] = struct.pack(">II", *size)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    assert "16,384 pixels a side" in refusal(write(tmp_path / "a.png", data), load_image).cause


@pytest.mark.parametrize("channels", [3, 4])
def test_saving_loses_nothing(tmp_path, channels):
    pixels = np.random.default_rng(1).integers(0, 256, (5, 7, channels), np.uint8)[::-1]
    save_png(pixels, tmp_path / "a.png")
    assert np.array_equal(load_image(tmp_path / "a.png").pixels[..., :channels], pixels)


def test_what_cannot_be_saved(tmp_path):
    def save(path):
        save_png(FLAG, path)

    assert "folder does not exist" in refusal(tmp_path / "no" / "a.png", save).cause
    assert "cannot be written" in refusal(tmp_path, save).cause
    with pytest.raises(ValueError, match="bytes"):
        save_png(FLAG / 255, tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
