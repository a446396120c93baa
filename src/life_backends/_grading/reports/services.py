"""Verdicts as JUnit's XML, for CI, and as Gradescope's results.json. Each group is a test."""

import json
from xml.etree import ElementTree

from ..._conformance.cases.on_grids import DESCRIPTIONS
from ..._conformance.verdict import Verdict
from ..._system.errors import LifeError
from .overview import Grade, warnings_for

NAME = "life verify"
ONLY_ONE = "Gradescope's results.json holds one submission"
NO_SCORE = "This has no score yet; the 0 is no judgement of it."
OUTCOMES = {
    "pass": "Right.",
    "fail": "Wrong.",
    "not run": "Not run, since the check ended before it.",
    "not covered": "None of its cases apply.",
}


def as_junit(verdicts: list[Verdict]) -> str:
    root = ElementTree.Element("testsuites", name=NAME)
    root.extend(map(_suite, verdicts))
    _count(root, tests="testcase", failures="failure", errors="error")
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True).decode() + "\n"  # type: ignore[no-any-return]


def _suite(verdict: Verdict) -> ElementTree.Element:
    """XML allows no control characters, and neither a Grade nor a printed verdict has any."""
    grade = Grade.of(verdict)
    suite = ElementTree.Element("testsuite", name=grade.submission)
    if verdict.partial:
        properties = ElementTree.SubElement(suite, "properties")
        ElementTree.SubElement(properties, "property", name="partial", value="true")

    def test(name: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname=grade.submission, name=name)

    def went_wrong(case: ElementTree.Element) -> None:
        kind = "failure" if verdict.status == "fail" else "error"
        element = ElementTree.SubElement(case, kind, type=verdict.status, message=grade.reason)
        element.text = str(verdict)

    for group, status in verdict.groups.items():
        case = test(group)
        if status == "fail":
            went_wrong(case)
        elif status != "pass":
            ElementTree.SubElement(case, "skipped", message=OUTCOMES[status])
    if not verdict.passed and "fail" not in verdict.groups.values():
        went_wrong(test("verdict"))
    _count(suite, tests="testcase", failures="failure", errors="error", skipped="skipped")
    return suite


def _count(element: ElementTree.Element, **tags: str) -> None:
    for attribute, tag in tags.items():
        element.set(attribute, str(len(list(element.iter(tag)))))


def as_gradescope(verdicts: list[Verdict]) -> str:
    """It must have a score, so one that could not be checked gets 0, and is told why."""
    if len(verdicts) != 1:
        raise LifeError(f"{ONLY_ONE}, and there are {len(verdicts)}")
    [verdict] = verdicts
    groups = {group: status for group, status in verdict.groups.items() if status != "not covered"}
    worth = round(100 / max(len(groups), 1), 2)
    no_score = [NO_SCORE] if verdict.score is None else []
    results = {
        "extra_data": {"checker": NAME, "status": verdict.status, "partial": verdict.partial},
        "score": verdict.score or 0,
        "output": "\n\n".join([*warnings_for(verdicts), *no_score, str(verdict)]),
        **dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text"),
        "tests": [
            {
                "name": group,
                "score": worth if status == "pass" else 0,
                "max_score": worth,
                "status": "passed" if status == "pass" else "failed",
                "output": f"{DESCRIPTIONS[group].capitalize()}. {OUTCOMES[status]}",
            }
            for group, status in groups.items()
        ],
    }
    return json.dumps(results, indent=1) + "\n"
