"""Parsing Life-like rules."""

import pickle

import pytest

import life_backends as life


@pytest.mark.parametrize(
    ("standard", "spellings"),
    {
        "B3/S23": [
            "b3s23",
            "S23/B3",
            "B3 / S23",
            "23/3",
            "Life",
            "B3_S23",
            "s32b3",
            "Conway's Life",
        ],
        "B2/S": ["/2", "B2", "Seeds"],
        "B234/S": ["B234"],
        "B/S": ["B/S"],
        "B36/S23": ["HighLife", "high life", "23/36"],
        "B3678/S34678": ["Day & Night", "DayAndNight"],
    }.items(),
)
def test_every_spelling_gives_the_standard_rule(standard, spellings):
    assert {life.Rule(text) for text in spellings} == {standard}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("23/3/8", "Generations"),
        ("B2/S/C3", "Generations"),
        ("g3b2s", "Generations"),
        ("B2/S013V", "von Neumann"),
        ("B2/S34H", "hexagonal"),
        ("MAPARYXfhZofugWaH7o", "MAP"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("WireWorld", "rule table"),
        ("B9/S23", "from 0 to 8"),
        ("23", "like B3/S23"),
        ("", "like B3/S23"),
        ("B3/B3", "like B3/S23"),
        (23, "like B3/S23"),
    ],
)
def test_an_unsupported_rule_is_refused_with_its_family(text, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.Rule(text)


@pytest.mark.parametrize(
    ("name", "rule"),
    {
        "2x2": "B36/S125",
        "34 Life": "B34/S34",
        "Anneal": "B4678/S35678",
        "Coral": "B3/S45678",
        "Diamoeba": "B35678/S5678",
        "DryLife": "B37/S23",
        "Life without Death": "B3/S012345678",
        "Maze": "B3/S12345",
        "Mazectric": "B3/S1234",
        "Morley": "B368/S245",
        "Move": "B368/S245",
        "Replicator": "B1357/S1357",
    }.items(),
)
def test_each_documented_name_gives_its_rule(name, rule):
    assert life.Rule(name) == rule


def test_a_rule_survives_pickling():
    assert pickle.loads(pickle.dumps(life.Rule("23/36"))).birth == {3, 6}
