"""What a release has promised. Add to this file; never change or remove what it pins."""

import hashlib
import inspect

import numpy as np
import pytest
from support import DATA, ROOT, as_json, cropped, picture

import life_backends as life
from life_backends import testing
from life_backends._benchmark import results
from life_backends._cli.main import life as commands

PARAMETERS = {
    life.step: "cells generations=1 * rule='B3/S23' boundary='dead' backend='auto'",
    life.Simulation: "start * rule=None boundary=None backend='auto' threads=None",
    life.Simulation.advance: "self generations=1",
    life.Simulation.run: "self generations=1000 until='stable'",
    life.Simulation.save: "self path",
    life.soup: "width height density=0.5 seed=None",
    life.read: "pattern size=None",
    life.verify: "backend * boundary=None lists=False",
    testing.conformance_test: "backend * boundary=None lists=False",
}
ATTRIBUTES = {
    life.Simulation: "advance backend generation population run save to_array",
    life.Outcome: "generation period population reason",
    life.Start: "boundary generation height rule seed to_array width",
    life.Verdict: "backend groups passed reason status to_dict",
    life.Grid: "bands height population rows to_array width",
    life.Backend: "advance bands cells copy describe equals fingerprint is_still load population rows to_array",
}
FLAGS = {
    "run": "-b --backend -g --generations --size --density --seed --rule --boundary --until --threads "
    "--every --watch -o --output --population --checkpoint --lists --json",
    "backends": "--json",
    "patterns": "",
    "verify": "-b --backend --boundary --lists --timeout --json",
    "bench": "-b --backend --preset --size --pattern --boundary --lists --baseline -o --output --html",
    "report": "--baseline -o --output",
    "compare": "--fail-over",
}


def test_the_public_names_are_these_and_each_is_documented():
    names = "Backend Grid LifeError Outcome Rule Simulation Start Unsupported Verdict read soup step verify"
    assert life.__all__ == names.split()
    page = (ROOT / "docs/api.md").read_text()
    assert all(f"`{name}" in page and getattr(life, name).__doc__ for name in life.__all__)


@pytest.mark.parametrize("function", PARAMETERS, ids=lambda function: function.__name__)
def test_parameters(function):
    parameters = [
        p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()
    ]
    assert str(inspect.Signature(parameters)).strip("()").replace(",", "") == PARAMETERS[function]


@pytest.mark.parametrize("kind", ATTRIBUTES, ids=lambda kind: kind.__name__)
def test_attributes(kind):
    names = {*dir(kind), *inspect.get_annotations(kind)}
    assert {name for name in names if name[0] != "_"} == set(ATTRIBUTES[kind].split())


@pytest.mark.parametrize("name", FLAGS)
def test_flags(name):
    parameters = commands.get_command(None, name).params
    assert {flag for p in parameters for flag in p.opts if flag[0] == "-"} == set(
        FLAGS[name].split()
    )


def test_the_keys_of_a_run():
    keys = "backend description width height rule boundary seed generation population reason period digest seconds"
    assert set(as_json("run -g 0")) == set(keys.split())


def test_a_seed_gives_this_soup_for_good():
    assert picture(life.soup(70, 2, 0.3, 1)) == [
        "*..*.........*....*....**....*.........*.*.....*.*****..*.*..*....****",
        ".**.....*.....*.....*.......*..*.*..*......*...***....*..**..*......*.",
    ]
    large = as_json("run --size 1000x700 --density 0.37 -g 0 --seed", 2**64 - 1)
    assert large["digest"] == "c7fd177abe37919ddd6fdb0fb709d06e8be3796aa289288a3d127be4b03b0937"


def test_the_digest_is_as_documented():
    expected = hashlib.sha256(b"10x2\n\x01\x02\x06\x00").hexdigest()
    assert as_json("run - -g 0", input="*........*\n.**.......\n")["digest"] == expected


@pytest.mark.parametrize("extension", ["rle", "rle.gz", "txt", "npy", "cells"])
def test_grids_saved_by_the_first_release_open(extension):
    expected = life.step(life.soup(21, 13, 0.3, 1), 7, rule="B36/S23", boundary="torus")
    start = life.read(DATA / f"saved-1.{extension}")
    if extension == "cells":
        assert np.array_equal(cropped(start.to_array()), cropped(expected))
    else:
        assert np.array_equal(start, expected)
    if "rle" in extension:
        assert (start.rule, start.boundary, start.generation) == ("B36/S23", "torus", 7)


def test_a_checkpoint_from_the_first_release_continues():
    result = as_json("run", DATA / "checkpoint-1.rle")
    assert (result["generation"], result["digest"]) == (
        50,
        "54f6ad4419363f428ebe5f9a6b69d20c19a173b718dac81b86aa4245ea4dd4fa",
    )


def test_results_from_the_first_release_open_whole():
    saved = results.read(DATA / "results-1.json")
    assert [runner.name for runner in saved.backends] == ["python", "numpy", "cython"]
    assert (len(saved.workloads), len(saved.results)) == (8, 24)
    assert f"{saved.find('cython', saved.workloads[2]).rate:.3g}" == "1.05e+11"
    assert saved.find("python", saved.workloads[2]).status == "too-slow"
