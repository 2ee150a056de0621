import ast

import needs
import xpy


def test_a_built_in_uses_nothing_that_a_plugin_cannot():
    paths = [*(needs.ROOT / "xpy/nodes").glob("*.py"), *(needs.ROOT / "behaviors").glob("*.py")]
    assert len(paths) > 10
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module == "xpy":
                assert {alias.name for alias in node.names} <= set(xpy.__all__), path
            elif isinstance(node, ast.ImportFrom):
                assert not node.module.startswith("xpy.") or node.module.startswith("xpy.nodes."), (
                    path
                )
            elif isinstance(node, ast.Attribute):
                assert not node.attr.startswith("_xpy"), path
