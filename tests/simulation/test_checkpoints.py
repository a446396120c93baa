"""A run that is stopped continues from what it saved."""

from pathlib import Path

from support import as_json, command, need_backend, start, wait_for

import life_backends as life


def test_stopping_and_continuing_is_one_long_run():
    soup = "run --size 90x70 --seed 4 --rule HighLife --boundary torus"
    command(soup, "-g 33 -o half.rle")
    rest, whole = as_json("run half.rle -g 67 -o half.rle -b numpy"), as_json(soup, "-g 100")
    assert (rest["generation"], rest["digest"]) == (100, whole["digest"])
    assert life.read("half.rle").generation == 100


def test_a_killed_run_continues_from_its_checkpoint_on_another_backend():
    run = "run --size 300 --seed 1 -g 3000 --until limit"
    with start(run, "-b python --checkpoint saved.rle") as process:
        wait_for(lambda: Path("saved.rle").exists() and life.read("saved.rle").generation)
        process.kill()
    assert life.read("saved.rle").generation < 3000
    whole = as_json(run)
    for _ in range(2):  # the second time, it has already finished
        rest = as_json("run saved.rle --checkpoint saved.rle -b", need_backend("cython"))
        assert (rest["generation"], rest["digest"]) == (3000, whole["digest"])
