import re

import pytest

from xpy.language.catalogue import every_mistake
from xpy.show import loop
from xpy.show.options import Options


@pytest.mark.parametrize("mistake", every_mistake(), ids=lambda mistake: mistake.code)
def test_each_example_makes_its_mistake_and_no_other(mistake, studio, capsys):
    files = {name: studio.write(name, text) for name, text in mistake.files.items()}
    scene = studio.write("example.xp", mistake.example)
    status = loop.run(Options(scene, headless=True, seconds=1, visit=files.get("example.visit")))
    said = set(re.findall(r": (error|warning) (X\d+):", capsys.readouterr().err))
    causes = {"X206": {("warning", "X207")}, "X504": {("error", "X201")}}
    assert said == {(mistake.severity, mistake.code), *causes.get(mistake.code, ())}
    assert status == (mistake.severity == "error")


def test_codes_are_distinct():
    codes = [mistake.code for mistake in every_mistake()]
    assert codes == sorted(set(codes))
