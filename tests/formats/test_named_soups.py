"""Catagolue's soups, as `soup:NAME`."""

import hashlib

import numpy as np
import pytest

import life_backends as life
from life_backends._formats.named_soups import SYMMETRIES, as_pattern, soups_named

# For each symmetry, the start of the SHA-256 of the cells of the soup k_test0. The cells agree with
# lifelib's, mirrored.
DIGESTS = {
    "C1": "99bff559", "C2_1": "898a70d0", "C2_2": "46a34e93", "C2_4": "d539d5cd",
    "C4_1": "48721b2a", "C4_4": "aa11ee78", "D2_+1": "61fa1282", "D2_+2": "996ac223",
    "D2_x": "8cdee7c5", "D4_+1": "705a2b88", "D4_+2": "b4e67f63", "D4_+4": "86809688",
    "D4_x1": "7df74c29", "D4_x4": "e145d979", "D8_1": "a4ce7c1d", "D8_4": "e5414d91",
    "8x32": "99bff559", "4x64": "99bff559", "2x128": "3eac21b5", "1x256": "87ec986a",
}  # fmt: skip


def test_a_soup_is_the_hash_of_its_name():
    start = life.read("soup:k_test0")
    assert "".join(".*"[cell] for cell in np.array(start)[0]) == ".****.....*.*..."
    assert start.boundary == "plane"
    found = life.identify(start)
    assert (found.lifespan, found.objects) == (335, {"xp2_7": 7, "xs4_33": 1, "xs6_696": 1})


@pytest.mark.parametrize("symmetry", DIGESTS)
def test_each_symmetry_matches_catagolue(symmetry):
    cells = np.array(life.read(f"soup:{symmetry.lower()}/k_test0"))
    assert hashlib.sha256(cells.tobytes()).hexdigest()[:8] == DIGESTS[symmetry]


def test_every_symmetry_has_an_expected_digest():
    assert set(SYMMETRIES) == set(DIGESTS)


def test_c2_2_is_transposed_unless_the_name_begins_with_l():
    for name, turned in [("k_1", np.transpose), ("l_1", np.asarray)]:
        (square,), (soup,) = soups_named([name], "C1"), soups_named([name], "C2_2")
        assert (soup[-16:, -16:] == turned(square)).all()


def test_a_name_may_contain_a_slash():
    start = life.read(as_pattern("a/b0", "C1"))
    assert np.sum(start) == soups_named(["a/b0"], "C1").sum()


@pytest.mark.parametrize(
    ("name", "cause"), [("soup:D9/k_0", "unknown symmetry 'D9'"), ("soup:", "printable text")]
)
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.read(name)
