"""Reports and comparisons, from a saved results file."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import DATA, command, need_program

HOSTILE = "=cmd|<img src=x onerror=alert(1)>[b]*a*[/b](http://x.example) $\\frac$ \x1b[2J"


def saved(name="results.json", change=lambda document: None, rename="python"):
    text = (DATA / "results-1.json").read_text().replace('"python"', json.dumps(rename))
    document = json.loads(text)
    for entry in document["benchmarks"]:
        entry["stats"]["iqr"] = entry["stats"]["median"] * 0.01349
    change(document)
    Path(name).write_text(json.dumps(document))
    return name


def entry(document, backend, workload="soup 64x64"):
    return next(e for e in document["benchmarks"] if e["name"] == f"{backend} on {workload}")


def timed(**seconds):
    def change(document):
        for backend, median in seconds.items():
            entry(document, backend)["stats"].update(median=median, iqr=median * 0.02698)

    return change


def test_the_terminal_report_opens_with_the_answer():
    said = command("report", saved(change=timed(python=17, numpy=0.1, cython=0.099))).stdout
    answer, _, table = " ".join(said.split()).partition("Time for each workload")
    assert "Use cython or numpy for small grids: they tie, and 170× faster than the next" in answer
    assert "have finished: soup 64x64 and soup 256x256." in answer
    assert answer.index("Use cython for large grids") < answer.index("Leaderboard")
    assert "soup 64x64 99 ms, a tie 100 ms 17 s, 170× slower" in table
    assert max(map(len, said.splitlines())) <= 80
    assert "100 ms, 170× faster" in command("report results.json --baseline python").stdout


def test_the_files_have_the_long_form():
    command("report -o out.md", saved(change=timed(python=1, numpy=0.1)))
    row = "| python | 1 s | ± 2% | 197 k | dead | 10.0 ± 0.3 times slower |"
    assert row in Path("out.md").read_text()


def thirty(document):
    """Copies of one backend, whose names differ only in the middle."""
    section = document["life_backends"]
    own = [entry for entry in document["benchmarks"] if entry["extra_info"]["backend"] == "numpy"]
    for name in CLASS:
        section["backends"].append(section["backends"][0] | {"name": name})
        for entry in own:
            extra_info = entry["extra_info"] | {"backend": name}
            document["benchmarks"].append(entry | {"extra_info": extra_info})


CLASS = [f"submissions/of/week/three/student{n}/game_of_life.py:step" for n in range(27)]


def test_names_are_never_cut_so_that_two_look_alike():
    said = command("report", saved(change=thirty)).stdout
    assert set(CLASS) <= set(said.partition("Time for each workload")[2].split())
    assert max(map(len, said.splitlines())) <= 80


def test_ties_share_a_rank_and_every_subject_is_charted():
    said = command("report", saved(change=thirty)).stdout.partition("Leaderboard")[2]
    assert re.findall(r"(?m)^ ?(\d+)  ", said) == ["1", *["2"] * 28, "30"]
    command("report results.json -o out.svg")
    assert all(f"student{n}/" in Path("out.svg").read_text() for n in range(27))


def test_noise_gets_a_warning():
    assert "noisy" not in command("report", saved()).stdout
    noisy = saved(change=lambda document: entry(document, "numpy")["stats"].update(iqr=1))
    assert "noisy" in command("report", noisy).stdout


def test_a_result_that_was_not_verified_has_no_figure():
    unverified = saved(
        change=lambda document: entry(document, "cython")["extra_info"].pop("verified")
    )
    command("report -o out.csv", unverified)
    with Path("out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3 * 8
    assert all((row["status"] == "ok") == bool(row["cells_per_second"]) for row in rows)
    assert (rows[2]["backend"], rows[2]["workload"], rows[2]["status"]) == (
        "cython",
        "soup 64x64",
        "wrong",
    )


def test_names_stay_text():
    command("report -o out.csv -o out.md -o out.html", saved(rename=HOSTILE))
    shown = HOSTILE.replace("\x1b", "\\x1b")
    with Path("out.csv").open() as file:
        assert f"'{shown}" in {row["backend"] for row in csv.DictReader(file)}
    rendered = MarkdownIt().enable("table").render(Path("out.md").read_text())
    assert f"<td>{shown.replace('<', '&lt;').replace('>', '&gt;')}</td>" in rendered
    assert "<img" not in rendered + Path("out.html").read_text()
    terminal = command("report results.json").stdout
    assert "\x1b" not in terminal
    assert max(map(len, terminal.splitlines())) <= 80


def elsewhere(document):
    document["machine_info"]["cpu"]["brand_raw"] = "Abacus"


def test_several_files_go_side_by_side():
    command("report -o out.md", saved(), saved("other.json", elsewhere))
    assert re.search(
        r"\| workload \| backend \| \\\[1\\\] .* \| \\\[2\\\] Abacus", Path("out.md").read_text()
    )


def test_the_page_in_a_browser_the_size_of_a_phone():
    command("report -o report.html", saved(rename=HOSTILE), saved("other.json", thirty))
    assert not re.search(r"<script|<link|(src|href)=\"[^#]", Path("report.html").read_text())
    # In a frame, since a headless window cannot be made as narrow as a phone.
    Path("phone.html").write_text(
        """<iframe src="report.html" width="360" height="700" onload="
        const page = this.contentDocument, root = page.documentElement;
        document.title = [root.scrollWidth <= root.clientWidth, page.images.length,
            page.querySelector('svg').clientHeight > 200, page.querySelectorAll('.heat').length]
        "></iframe>"""
    )
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--allow-file-access-from-files", "--user-data-dir=profile", "--dump-dom"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    page = Path("phone.html").resolve().as_uri()
    dom = subprocess.check_output([need_program("chromium"), *flags, page], text=True, timeout=120)
    assert "<title>true,0,true,2</title>" in dom


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "[" * 100000, "cut short"),
        (lambda text: '{"benchmarks": []}', "not a results file"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "upgrade"),
        (lambda text: text.replace('"median"', '"middle"'), "damaged"),
        (lambda text: re.sub(r'"median": [^,]*', '"median": NaN', text), "damaged"),
        (lambda text: text.replace('"width": 64', '"width": "64"'), "damaged"),
    ],
)
def test_a_bad_results_file_gets_a_clear_error(damage, cause):
    Path("bad.json").write_text(damage((DATA / "results-1.json").read_text()))
    assert cause in command("report bad.json", status=2).stderr


def test_compare_fails_only_beyond_noise_and_the_threshold():
    saved("old.json", timed(numpy=1, cython=1))
    saved("new.json", timed(numpy=1.5, cython=1.02))
    said = command("compare old.json new.json").stdout
    assert "1.5× slower" in said
    assert "cython" not in said
    command("compare old.json new.json --fail-over 60")
    command("compare old.json new.json --fail-over 40", status=1)
    command("compare new.json old.json --fail-over 0")


def test_compare_counts_a_backend_that_broke_and_warns_across_machines():
    def broken(document):
        elsewhere(document)
        entry(document, "numpy")["extra_info"]["verified"] = False

    said = command("compare --fail-over 500", saved(), saved("new.json", broken), status=1).stdout
    assert "now wrong" in said
    assert "machines differ" in said


def test_compare_never_pairs_unlike_work():
    def other_work(count):
        def change(document):
            timed(numpy=100)(document)
            for work in document["life_backends"]["workloads"][:count]:
                work["fingerprint"] += "x"

        return saved("new.json", change)

    assert "Not compared" in command("compare --fail-over 1", saved(), other_work(1)).stdout
    assert "in common" in command("compare results.json", other_work(99), status=2).stderr


def test_no_spread_makes_a_tie_of_a_vast_difference():
    def wild(document):
        timed(python=100, numpy=0.1)(document)
        entry(document, "python")["stats"].update(iqr=2000)

    assert "~100 s, 1,000× slower" in command("report", saved(change=wild)).stdout
