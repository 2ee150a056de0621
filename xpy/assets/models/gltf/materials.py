"""glTF materials and textures."""

import math
from dataclasses import replace
from functools import cache
from typing import Literal

from xpy.assets.image import Image
from xpy.assets.material import Material, Texture, Wrap
from xpy.assets.models.gltf.document import Document, Json, extension
from xpy.assets.models.textures import Textures, stacked

_WRAPS: dict[object, Wrap] = {33071: "clamp", 33648: "mirror"}
_ALPHAS: dict[object, Literal["opaque", "mask", "blend"]] = {"MASK": "mask", "BLEND": "blend"}
_NEAREST = 9728


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._textures = Textures(document.draft)
        self._uv_sets: set[int] = set()
        self._roughness = cache(_roughness)
        self.get = cache(self._get)

    def _get(self, index: int | None) -> tuple[Material, int | None]:
        """The material, and the number of the UV set that it takes as its second."""
        if index is None:
            # The standard's default is bare metal, which nobody chose.
            return Material(), None
        self._uv_sets.clear()
        material = self._material(self._document.item("materials", index))
        others = sorted(self._uv_sets - {0})
        if len(others) > 1:
            self._document.draft.warn("one of its materials uses more than two UV maps")
        return material, others[0] if others else None

    def _material(self, source: Json) -> Material:
        numbers = self._document.numbers
        if old := extension(source, "KHR_materials_pbrSpecularGlossiness"):
            material = self._specular(old)
        else:
            pbr = source.get("pbrMetallicRoughness", {})
            red, green, blue, alpha = numbers(pbr, "baseColorFactor", 1, 1, 1, 1)
            material = Material(
                color=(red, green, blue, alpha),
                metallic=numbers(pbr, "metallicFactor", 1)[0],
                roughness=numbers(pbr, "roughnessFactor", 1)[0],
                texture=self._texture(pbr.get("baseColorTexture")),
                metallic_roughness_texture=self._texture(pbr.get("metallicRoughnessTexture")),
            )
        glow = extension(source, "KHR_materials_emissive_strength") or {}
        (strength,) = numbers(glow, "emissiveStrength", 1)
        glow_texture = self._texture(source.get("emissiveTexture"))
        if "emissiveTexture" in source and glow_texture is None:
            # Without its picture, the whole surface would glow.
            strength = 0
        red, green, blue = (strength * c for c in numbers(source, "emissiveFactor", 0, 0, 0))
        material = replace(
            material,
            emissive=(red, green, blue),
            emissive_texture=glow_texture,
            normal_texture=self._texture(source.get("normalTexture")),
            normal_scale=numbers(source.get("normalTexture", {}), "scale", 1)[0],
            occlusion_texture=self._texture(source.get("occlusionTexture")),
            occlusion_strength=numbers(source.get("occlusionTexture", {}), "strength", 1)[0],
            alpha=_ALPHAS.get(source.get("alphaMode"), "opaque"),
            alpha_cutoff=numbers(source, "alphaCutoff", 0.5)[0],
            two_sided=bool(source.get("doubleSided")),
            unlit=extension(source, "KHR_materials_unlit") is not None,
        )
        glass = extension(source, "KHR_materials_transmission") or {}
        (clear,) = numbers(glass, "transmissionFactor", 0)
        if clear > 0 and material.alpha == "opaque" and "transmissionTexture" not in glass:
            # Nothing is refracted, but a window can be seen through.
            color = (*material.color[:3], 1 - 0.75 * min(clear, 1))
            material = replace(material, color=color, alpha="blend")
        return material

    def _specular(self, source: Json) -> Material:
        """The nearest that metal and roughness come to the older specular and glossiness."""
        numbers = self._document.numbers
        *diffuse, alpha = numbers(source, "diffuseFactor", 1, 1, 1, 1)
        specular = numbers(source, "specularFactor", 1, 1, 1)
        (gloss,) = numbers(source, "glossinessFactor", 1)
        texture = self._texture(source.get("diffuseTexture"))
        finish = self._texture(source.get("specularGlossinessTexture"))
        # Only a metal reflects much more than it scatters.
        metal = not texture and not finish and max(specular) > max(0.2, 2 * max(diffuse))
        red, green, blue = specular if metal else diffuse
        return Material(
            color=(red, green, blue, alpha),
            metallic=float(metal),
            roughness=1 if finish else 1 - gloss,
            texture=texture,
            metallic_roughness_texture=(
                finish and replace(finish, image=self._roughness(finish.image, gloss))
            ),
        )

    def _texture(self, use: Json | None) -> Texture | None:
        if use is None:
            return None
        document = self._document
        texture = document.item("textures", use["index"])
        sources = (texture, *(extension(texture, f"EXT_texture_{f}") for f in ("webp", "avif")))
        image = next((self._image(s["source"]) for s in sources if s and "source" in s), None)
        if image is None:
            return None
        sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        across, down = (_WRAPS.get(sampler.get(key), "repeat") for key in ("wrapS", "wrapT"))
        moved = extension(use, "KHR_texture_transform") or {}
        u, v = document.numbers(moved, "offset", 0, 0)
        wide, high = document.numbers(moved, "scale", 1, 1)
        (angle,) = document.numbers(moved, "rotation", 0)
        cos, sin = math.cos(angle), math.sin(angle)
        uv_set = int((use | moved).get("texCoord", 0))
        self._uv_sets.add(uv_set)
        return Texture(
            image,
            wrap=(across, down),
            smooth=sampler.get("magFilter") != _NEAREST,
            second_uvs=uv_set != 0,
            transform=((wide * cos, high * sin, u), (-wide * sin, high * cos, v)),
        )

    def _image(self, index: int) -> Image | None:
        document = self._document
        image = document.item("images", index)
        name, uri = str(image.get("name") or f"image {index + 1}"), image.get("uri")
        if uri is None:
            return self._textures.packed(
                index, name, lambda: bytes(document.view(image["bufferView"]))
            )
        if uri.startswith("data:"):
            return self._textures.packed(index, name, lambda: document.inline(uri))
        return self._textures.named(document.file_name(uri))


def _roughness(image: Image, gloss: float) -> Image:
    rough = 255 - image.pixels[..., 3] * min(max(gloss, 0.0), 1.0)
    return stacked(None, rough.round(), None, None)
