"""The leaderboard is fair: each subject's place and ratio depend only on its own results."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from saved_results import csv_rows, report_of, words_of

SOUPS = ["soup 32x32", "soup 64x64", "soup 128x128"]


def soups(*outcomes):
    return dict(zip(SOUPS, outcomes, strict=True))


def ranks(report):
    return {row["backend"]: row["rank"] for row in csv_rows(report)}


def leaderboard(report):
    """Return each row of the leaderboard without its place, by the subject's label, in order."""
    table = str(report).partition("Leaderboard")[2].partition("\n\n")[0]
    rows = [re.sub(r"^ *\d*", "", line).split() for line in table.splitlines()[3:]]
    return {label: " ".join(rest).removesuffix(" lists") for label, *rest in rows}


def test_speed_is_the_geometric_mean_over_the_soups():
    report = report_of({"a": soups(1, 4, 16), "b": soups(0.5, 1, 2), "c": soups(2, 32, 512)})
    assert leaderboard(report) == {
        "b": "197 k 4.0× faster", "a": "49.2 k baseline", "c": "6.14 k 8.0× slower",
    }  # fmt: skip
    assert ranks(report) == {"b": "1", "a": "2", "c": "3"}


def test_a_slow_subject_does_not_remove_the_large_sizes_from_the_others_ranks():
    others = {"a": soups(1, 4, 16), "b": soups(1, 32, 128)}
    report = report_of(others | {"slow": soups(100, "too-slow", "too-slow")})
    assert leaderboard(report) == {
        "a": "49.2 k baseline", "b": "12.3 k 4.0× slower", "slow": "†492 100× slower",
    }  # fmt: skip
    assert "† Too slow for some of those workloads" in words_of(report)


def test_being_too_slow_counts_against_a_subject_that_was_quick_on_smaller_sizes():
    report = report_of({"steady": soups(1, 4, 16), "cliff": soups(1, 4, ("too-slow", 128))})
    assert leaderboard(report)["cliff"] == "†24.6 k 2.0× slower"


def test_a_subject_that_finished_nothing_comes_last():
    report = report_of({"never": soups(*["too-slow"] * 3), "a": soups(1, 4, 16)})
    assert list(leaderboard(report).items()) == [("a", "49.2 k baseline"), ("never", "too-slow")]
    assert ranks(report) == {"a": "1", "never": "2"}


def test_declining_a_boundary_does_not_count_as_slow():
    report = report_of(
        {
            "all": soups(2, 8, 32) | {"torus 32x32": 0.001},
            "some": soups(1, 4, 16) | {"torus 32x32": "unsupported"},
        }
    )
    assert leaderboard(report)["some"] == "49.2 k 2.0× faster"


def test_a_subject_that_failed_on_one_size_or_has_a_fixed_size_is_not_ranked():
    report = report_of(
        {
            "a": soups(1, 4, 16) | {"fixed 80x24": 1000},
            "wrong": soups(0.1, 0.4, "wrong") | {"fixed 80x24": 1},
            "fixed": soups(*["unsupported"] * 3) | {"fixed 80x24": 1},
        }
    )
    assert leaderboard(report) == {
        "a": "49.2 k baseline", "wrong": "not ranked", "fixed": "not ranked",
    }  # fmt: skip
    assert ranks(report) == {"a": "1", "wrong": "", "fixed": ""}


def test_a_subject_that_was_wrong_on_any_workload_is_neither_ranked_nor_recommended():
    others = {name: soups(n, n, n) | {"acorn 32x32": n} for name, n in {"a": 1, "b": 2}.items()}
    report = report_of(others | {"quick": soups(0.1, 0.1, 0.1) | {"acorn 32x32": "wrong"}})
    assert ranks(report) == {"a": "1", "b": "2", "quick": ""}
    assert "quick" not in words_of(report).partition("Leaderboard")[0]


def test_the_rank_is_at_the_highest_thread_count():
    def times(one, two):
        return {"soup 64x64, 1 thread": one, "soup 64x64, 2 threads": two}

    report = report_of({"ann": times(4, 4), "bob": times(6, 3), "cat": times(9, "too-slow")})
    assert ranks(report) == {"bob": "1", "ann": "2", "cat": "3"}
    assert "Speed is on soup 64x64, with 2 threads." in words_of(report)


times = st.floats(0.001, 1000)
outcomes = times | st.tuples(st.just("too-slow"), times) | st.just("unsupported")
subjects = st.builds(soups, times, outcomes, outcomes)


@given(st.lists(subjects, min_size=3, max_size=6))
def test_adding_a_subject_changes_neither_the_order_nor_the_ratios_of_the_others(found):
    *others, added = found
    before = {"first": soups(1, 1, 1)} | {f"s{n}": each for n, each in enumerate(others)}
    after = leaderboard(report_of(before | {"added": added}))
    del after["added"]
    assert list(after.items()) == list(leaderboard(report_of(before)).items())


def test_rows_that_nobody_finished_are_not_shown():
    report = report_of({"a": soups(1, 4, "too-slow"), "b": soups(2, "too-slow", "too-slow")})
    table = words_of(report).partition("Time for each workload")[2]
    assert "soup 64x64 4 s too-slow" in table
    assert "128x128" not in table
    assert "Not shown: 1 workload that no backend finished." in table


def test_the_report_names_the_sizes_at_which_the_winner_changes():
    said = words_of(report_of({"lists": soups(1, 4, 16), "arrays": soups(3, 5, 6)}))
    assert (
        "The fastest is lists from 32x32 to 64x64, then arrays at 128x128. "
        "The winner changes between 64x64 and 128x128."
    ) in said


def test_a_single_round_of_an_interrupted_run_has_no_spread_and_decides_no_close_race():
    outcomes = {"a": soups(1, 4, 16), "b": soups(2, 5, 9)}
    report = report_of(outcomes, spread=0, rounds=1, complete=False)
    report.save("out.html")
    assert not re.search(r"± (0|inf)", Path("out.html").read_text())
    assert {(row["spread"], row["rank"]) for row in csv_rows(report)} == {("", "1")}
    assert "The winner does not change." in words_of(report)


def test_a_tie_is_not_a_change_of_winner():
    said = words_of(report_of({"a": soups(1, 4.02, 16), "b": soups(1.01, 4, 30)}))
    assert "The fastest is a from 32x32 to 128x128. The winner does not change." in said
