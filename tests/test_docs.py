"""The examples in the README and the docs run, and show what they say."""

import doctest
import json
import os
import re
import shutil
import subprocess

import pytest
from support import ROOT, SCRIPTS, need_backend, need_program, takes_long

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(language, slow_outside=None):
    return [
        pytest.param(
            block,
            id=f"{page.name}-{number}",
            marks=[takes_long] if slow_outside not in (None, page.name) else [],
        )
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
        )
    ]


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples(block):
    assert "assert" in block or "conformance_test" in block
    exec(block, {"__name__": "example"})


def test_the_notebook_runs_and_shows_what_it_says(capsys):
    notebook, names = json.loads((ROOT / "examples/gliders_and_soups.ipynb").read_text()), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert re.search(r"(?s)c/4 diagonal.*Lead 0: Settles", capsys.readouterr().out)
    thin, *_, thick = final = names["final_densities"]
    assert (max(thin, thick) < 0.002, final[8:20].mean().round(2)) == (True, 0.03)


@pytest.mark.parametrize("block", blocks("console", slow_outside="README.md"))
def test_console_examples(block):
    need_backend("cython")
    need_program("cc")
    shutil.copytree(ROOT / "examples", "examples")
    environment = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    for line, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
        output = subprocess.check_output(line, shell=True, text=True, env=environment)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown or "...", output, flags), output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_has_a_target(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().replace("`", ""))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
