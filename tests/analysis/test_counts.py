"""What a census counts: against apgsearch's figures, and against `identify`."""

from collections import Counter

import numpy as np
import pytest
from support import EVERYTHING, grid, need_backend, quick_runs_one_in

import life_backends as life
from life_backends._analysis.census import counting
from life_backends._analysis.census.counting import Soups
from life_backends._analysis.identify.splitting import apgcodes_of
from life_backends._formats.named_soups import SYMMETRIES, as_pattern
from life_backends._simulation.objects import as_object

LIFE = life.Rule("B3/S23")


@pytest.fixture(autouse=True)
def engine():
    need_backend("cython")


def pluralize(number, symmetry="C1", rule=LIFE):
    return counting.count(Soups("k_test", symmetry, life.Rule(rule)), range(number, number + 1))


def identified(number, symmetry="C1", rule=LIFE):
    return life.identify(as_pattern(f"k_test{number}", symmetry), rule=rule)


def test_the_first_thousand_soups():
    """apgsearch has these counts, but for two boats that it takes for gliders."""
    objects = counting.count(Soups("k_test", "C1", LIFE), range(1000)).objects
    assert (objects.total(), len(objects)) == (21_662, 26)
    assert objects.most_common(7) == [
        ("xs4_33", 6838), ("xp2_7", 5979), ("xs6_696", 3624), ("xq4_153", 2007 - 2),
        ("xs7_2596", 1008), ("xs5_253", 903 + 2), ("xs6_356", 689),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("symmetry", "rule"),
    [(symmetry, "life") for symmetry in SYMMETRIES]
    + [("C1", rule) for rule in ("highlife", "daynight", "2x2", "tlife", "B2-a/S12", "B38/S23")],
)
@quick_runs_one_in(3)
def test_c_agrees_with_identify(symmetry, rule):
    for number in range(8 if EVERYTHING else 2):
        tally, found = pluralize(number, symmetry, rule), identified(number, symmetry, rule)
        assert tally.objects == Counter(found.objects)
        assert tally.slow[0][0] >= found.lifespan


@pytest.mark.parametrize(
    ("number", "symmetry"),
    [
        pytest.param(193, "C1", id="a boat beside a blinker"),
        pytest.param(613, "C1", id="a pulsar, which never sleeps"),
        pytest.param(402, "C1", id="a lightweight spaceship"),
        pytest.param(29316, "C1", id="a glider that hits something much later"),
        pytest.param(62179, "C1", id="a glider that starts a new fire"),
        pytest.param(1405, "C2_2", id="gliders that meet far away"),
        pytest.param(22, "D4_+1", id="gliders that make blocks far away"),
    ],
)
def test_hard_soups_are_settled_in_c(number, symmetry, monkeypatch):
    expected = identified(number, symmetry).objects
    monkeypatch.delattr(Soups, "identify")
    assert pluralize(number, symmetry).objects == expected


def left_by(cells, rule=LIFE):
    class OneSoup(Soups):
        def cells(self, numbers):
            return np.array([cells])

    return counting.count(OneSoup("", "C1", life.Rule(rule)), range(1))


@pytest.mark.parametrize("lead", range(0, 240, 240 // (48 if EVERYTHING else 8)))
def test_a_ship_that_was_lifted_still_hits_what_is_in_its_way(lead):
    cells = np.zeros((256, 256), np.uint8)
    cells[:3, :3] = grid(".*.", "..*", "***")
    cells[lead + 10 : lead + 12, lead + 6 + lead % 7 : lead + 8 + lead % 7] = 1
    cells[245:249, 5:10] = grid("*..*.", "....*", "*...*", ".****")
    found = life.identify(cells)
    assert left_by(cells).objects == Counter(found.objects)


def test_what_is_too_large_for_c_goes_to_identify():
    barge = np.eye(70, k=1, dtype=np.uint8) | np.eye(70, k=-1, dtype=np.uint8)
    assert left_by(barge).objects == {life.identify(barge).apgcode: 1}
    barge[0, 60] = 1
    assert left_by(barge).objects == Counter(life.identify(barge).objects)


def test_a_soup_that_grows_is_listed_and_not_counted():
    tally = pluralize(95146)
    assert (tally.soups, tally.unsettled, tally.objects) == (1, {95146: "grows"}, {})


def test_without_c_the_counts_are_the_same(monkeypatch):
    soups = Soups("k_test", "C1", LIFE)
    quick = counting.count(soups, range(3))
    monkeypatch.setattr(counting, "play_soups", None)
    slow = counting.count(soups, range(3))
    assert (slow.objects, slow.samples) == (quick.objects, quick.samples)


@pytest.mark.parametrize(
    ("rows", "apgcodes"),
    [
        (["**.**", "**.**"], ["xs4_33", "xs4_33"]),
        (["**..", "*..*", "..**"], ["xs6_39c"]),
        (["*..*", "****", "....", "****", "*..*"], ["xs12_raar"]),
        (["*..*", "****", "....", "**..", "**..", "....", "**..", "**.."], ["xs10_32qr", "xs4_33"]),
    ],
)
def test_pseudo_objects_are_split_and_others_are_not(rows, apgcodes):
    for turns in range(4):
        cells = {(x, y) for y, x in np.argwhere(np.rot90(grid(*rows), turns)).tolist()}
        assert list(apgcodes_of(as_object(cells, LIFE, 1), LIFE)) == apgcodes


def test_a_choice_between_two_splits_does_not_depend_on_the_turn():
    cells = Soups("k_test", "C1", LIFE).cells([1818])[0]
    tallies = [left_by(np.rot90(cells, turns), "B2-a/S12").objects for turns in range(4)]
    assert tallies == [Counter(identified(1818, rule="B2-a/S12").objects)] * 4
