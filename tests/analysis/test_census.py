"""`life.census` and `life census`: threads, ranks, Ctrl-C and reports."""

import csv
import html
import json
import re
import shlex
import signal
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from support import (
    as_json,
    command,
    need_backend,
    need_module,
    need_program,
    start,
    takes_long,
    wait_for,
)

import life_backends as life
from life_backends._analysis.census import census, workers

SMALL_CENSUS_FLAGS = "--seed k_test --soups 300 --symmetry D8_1"


@pytest.fixture(autouse=True)
def require_engine():
    need_backend("cython")


def without_time(result):
    return {key: value for key, value in result.items() if key != "seconds"}


@pytest.fixture(scope="module")
def small_census():
    return life.census(300, seed="k_test", symmetry="d8_1", threads=1)


def test_the_result_does_not_depend_on_threads_or_batches(small_census, monkeypatch):
    monkeypatch.setattr(workers, "MAX_BATCH", 7)
    again = life.census(300, seed="k_test", symmetry="D8_1", threads=3)
    assert json.dumps(without_time(again.to_dict())) == json.dumps(
        without_time(small_census.to_dict())
    )


@pytest.mark.parametrize("options", ["", "--threads 2"])
def test_the_result_does_not_depend_on_mpi_ranks(small_census, options):
    need_module("mpi4py")
    launcher = [need_program("mpiexec"), "-n", "3"]
    result = as_json("census -b mpi", SMALL_CENSUS_FLAGS, options, launcher=launcher)
    assert without_time(result) == without_time(small_census.to_dict())


def test_samples_and_lifespans_agree_with_identify():
    result = life.census(25, seed="k_test", symmetry="D4_x1")
    each = {f"k_test{n}": life.identify(f"soup:D4_x1/k_test{n}") for n in range(25)}
    for apgcode, names in result.samples.items():
        assert names == [name for name in each if apgcode in (each[name].objects or {})][:5]
    longest = sorted(each, key=lambda name: -each[name].lifespan)[:5]
    assert list(result.longest_lived.items()) == [(name, each[name].lifespan) for name in longest]


def test_all_output_formats_have_the_same_counts(small_census):
    printed = as_json("census", SMALL_CENSUS_FLAGS, "-o c.html -o c.csv -o c.json")
    assert without_time(printed) == without_time(small_census.to_dict())
    assert json.loads(Path("c.json").read_text()) == printed
    rows = csv.DictReader(Path("c.csv").read_text().splitlines())
    assert {row["apgcode"]: int(row["count"]) for row in rows} == small_census.objects
    page = Path("c.html").read_text()
    assert all(apgcode in page for apgcode in small_census.objects)
    assert page.count("<svg") == min(len(small_census.objects), 48)
    for name in ("c.html", "c.csv", "c.json"):
        small_census.save(name)  # a census may replace an earlier census


def test_a_seed_with_special_characters_is_escaped_in_every_output():
    result = life.census(20, seed="=<b>a/$x '", rule="highlife", symmetry="D2_x")
    result.save("c.html"), result.save("c.csv")
    assert "<b>a/" not in Path("c.html").read_text()
    assert ",=" not in Path("c.csv").read_text()
    _, *shown = shlex.split(re.search("life run .*", str(result))[0])
    replayed = as_json(shown)
    assert (replayed["rule"], replayed["generation"]) == (
        "B36/S23",
        max(result.longest_lived.values()),
    )


def test_the_default_seed_is_random_and_is_printed():
    first, second = (life.census(1, rule="B/S") for _ in range(2))
    assert first.seed != second.seed
    assert f"1 soup of the seed {first.seed}" in str(first)
    assert (first.objects, first.unsettled) == ({}, [])


@takes_long
def test_ctrl_c_writes_the_soups_that_were_counted():
    process = start("census --seed k_test --soups 1e9 --symmetry D8_1 --threads 2 -o c.json")
    wait_for(lambda: psutil.Process(process.pid).cpu_times().user > 1.5)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    saved = json.loads(Path("c.json").read_text())
    assert (process.returncode, saved["complete"]) == (130, False)
    assert "interrupted" in output
    whole = life.census(saved["soups"], seed="k_test", symmetry="D8_1").to_dict()
    assert without_time(saved) == without_time(whole) | {"complete": False, "longest_lived": {}}


def csv_rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_every_format_marks_a_partial_census():
    def interrupt(text, done, total):
        if done:
            signal.raise_signal(signal.SIGINT)

    result = life.census(10**9, seed="k_test", threads=1, progress=interrupt)
    for name in ("c.html", "c.csv", "c.json"):
        result.save(name)
    notice = f"Partial result: the census was interrupted. It covers {result.soups:,} of 1,000,000,000 soups"
    assert " ".join(str(result).split()).startswith(notice)
    assert notice in Path("c.html").read_text()
    assert {(row["soups"], row["complete"]) for row in csv_rows("c.csv")} == {
        (str(result.soups), "False")
    }
    saved = json.loads(Path("c.json").read_text())
    assert (saved["soups"], saved["complete"], saved["longest_lived"]) == (result.soups, False, {})


def test_ctrl_c_does_not_wait_for_the_lifespans(monkeypatch):
    ranked = []

    def interrupt(history, bound):
        ranked.append(bound)
        signal.raise_signal(signal.SIGINT)
        return bound

    monkeypatch.setattr(census, "estimate_lifespan", interrupt)
    result = life.census(20, seed="k_test")
    assert (len(ranked), result.soups, result.complete, result.longest_lived) == (1, 20, False, {})


def test_only_the_five_longest_lifespans_are_proved(monkeypatch):
    prove = Mock(wraps=census.identify_on_plane)
    monkeypatch.setattr(census, "identify_on_plane", prove)
    result = life.census(150, seed="k_test", rule="B2-a/S12")
    expected = {89: 297, 19: 278, 88: 223, 100: 214, 111: 197}  # from identifying all 50 slowest
    assert result.longest_lived == {f"k_test{number}": n for number, n in expected.items()}
    assert prove.call_count == 5


def test_the_csv_has_the_settings_and_replaces_a_table_of_an_older_version(small_census):
    Path("c.csv").write_text(
        "apgcode,name,kind,count,per_soup,first_soup\nxs4_33,block,,7,7.0,k0\n"
    )
    small_census.save("c.csv")
    about = {tuple(row.items())[-5:] for row in csv_rows("c.csv")}
    assert [dict(each) for each in about] == [
        {"rule": "B3/S23", "symmetry": "D8_1", "seed": "k_test", "soups": "300", "complete": "True"}
    ]
    life.census(2, rule="B/S").save("c.csv")
    (row,) = csv_rows("c.csv")
    assert (row["apgcode"], row["count"], row["rule"], row["soups"]) == ("", "0", "B/S", "2")


@pytest.mark.parametrize(("rule", "in_url"), [("life", "b3s23"), ("tlife", "b3s2-i34q")])
def test_the_page_links_each_object_and_has_its_rle(rule, in_url):
    result = life.census(3, seed="k_test", rule=rule)
    result.save("c.html")
    page = Path("c.html").read_text()
    found = set(re.findall(r'(?s)<a href="(.*?)".*?<pre>(.*?)</pre>', page))
    pairs = {(url, life.identify(life.parse(html.unescape(rle))).apgcode) for url, rle in found}
    assert pairs == {
        (f"https://catagolue.hatsya.com/object/{code}/{in_url}", code) for code in result.objects
    }
    assert "Partial" not in page


def test_objects_have_their_common_names_only_under_conways_rule():
    for rule, name in (("B3/S23", "block"), ("B36/S23", "")):
        life.census(3, seed="k_test", rule=rule).save("c.csv")
        (block,) = (row for row in csv_rows("c.csv") if row["apgcode"] == "xs4_33")
        assert (block["name"], block["kind"]) == (name, "4-cell still life")
        assert float(block["per_soup"]) == pytest.approx(int(block["count"]) / 3)


def test_the_report_lists_the_commonest_and_the_rarest_objects_first(small_census):
    def counts_in(table):
        return [int(count.replace(",", "")) for count in re.findall(r"(?m)^ *([\d,]+)  ", table)]

    _, common, rare, _ = re.split("The (?:most common|rarest|longest-lived) ", str(small_census))
    counts = sorted(small_census.objects.values())
    assert (counts_in(common), counts_in(rare)) == (counts[::-1][:10], counts[:10])


def test_a_soup_that_grows_is_reported_as_unsettled():
    result = life.census(7, seed="k_test9514")
    assert result.unsettled == ["k_test95146"]
    assert re.search("k_test95146 +keeps growing", str(result))
    assert result.objects == life.census(6, seed="k_test9514").objects


def test_the_number_of_remembered_soups_is_bounded(small_census):
    assert len(small_census.tally.slowest) == 50
    assert max(map(len, small_census.samples.values())) == 5


@pytest.mark.parametrize("rule", ["seeds", "maze", "B1/S1", "B2a/S"])
def test_a_rule_whose_soups_explode_is_refused(rule):
    with pytest.raises(life.LifeError, match=r"soups explode.*life run soup:k_test0 --rule"):
        life.census(10**5, seed="k_test", rule=rule)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rule": "B03/S23"}, "has B0"),
        ({"rule": "B3/S23:T9,9"}, "names a grid"),
        ({"rule": ""}, "cannot read the rule"),
        ({"symmetry": "D3"}, "unknown symmetry"),
        ({"seed": 7}, "printable text"),
        ({"seed": "a\nb"}, "printable text"),
        ({"soups": 0}, "number of soups"),
        ({"threads": 0}, "number of threads"),
        ({"backend": "numpy"}, "auto or mpi"),
    ],
)
def test_invalid_arguments_are_refused(options, cause):
    with pytest.raises(life.LifeError, match=cause):
        life.census(**options)


def test_an_output_is_checked_before_the_work():
    Path("notes.csv").write_text("mine")
    assert "not a census" in command("census --soups 1e9 -o notes.csv", status=2).stderr
