"""glTF 2.0, as .gltf or .glb."""

from collections import defaultdict

from xpy.assets.models.draft import Draft
from xpy.assets.models.gltf.document import Document
from xpy.assets.models.gltf.materials import Materials
from xpy.assets.models.gltf.primitives import read_primitive
from xpy.assets.models.gltf.rigging import Rigging
from xpy.assets.models.gltf.tree import Tree


def read(data: bytes, draft: Draft) -> None:
    draft.up = "y"
    document = Document(data, draft)
    if not document.all("nodes"):
        document.json["nodes"] = [{"mesh": n} for n in range(len(document.all("meshes")))]
        document.json.pop("scenes", None)
    tree = Tree(document)
    materials, rigging = Materials(document), Rigging(document, tree)
    users = defaultdict(list)
    for number in tree.shown():
        if "mesh" in tree.nodes[number]:
            users[tree.nodes[number]["mesh"]].append(number)

    for index, nodes in users.items():
        mesh = document.item("meshes", index)
        primitives = [p for p in mesh.get("primitives", ()) if "POSITION" in p["attributes"]]
        targets = max((len(primitive.get("targets", ())) for primitive in primitives), default=0)
        copies = [(node, copy) for node in nodes for copy in tree.copies(tree.nodes[node])]
        draft.count("pieces", len(copies) * max(len(primitives) - 1, 0))
        first_morphs = {}
        for node in nodes:
            weights = tree.nodes[node].get("weights") or mesh.get("weights") or []
            padded = {"weights": (weights + [0] * targets)[:targets]}
            first_morphs[node] = rigging.add_morphs(
                node, document.numbers(padded, "weights", *[0] * targets)
            )
        for primitive in primitives:
            surface = read_primitive(primitive, document, materials, len(copies), targets)
            for node, copy in copies:
                surface.first_morph = first_morphs[node]
                draft.surfaces.append(rigging.attach(surface, node, copy))

    draft.skeleton = rigging.skeleton()
    if draft.skeleton:
        draft.clips = rigging.clips()
