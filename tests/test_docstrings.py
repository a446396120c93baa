"""`help()` on a public name is enough to use it, and its example is true."""

import doctest
import inspect

import pytest

import life_backends as life
from life_backends.testing import conformance_test

PUBLIC = {name: getattr(life, name) for name in life.__all__} | {
    "conformance_test": conformance_test
}
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value)]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_that_passes(name):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    runner = doctest.DocTestRunner(optionflags=flags)
    assert ">>>" in PUBLIC[name].__doc__
    for test in doctest.DocTestFinder().find(PUBLIC[name], name, globs={}):
        assert runner.run(test).failed == 0


@pytest.mark.parametrize("name", CLASSES)
def test_public_methods_and_properties_have_docstrings(name):
    undocumented = [
        member
        for member, value in inspect.getmembers(PUBLIC[name])
        if (inspect.isfunction(value) or inspect.ismethod(value) or isinstance(value, property))
        and not member.startswith("_")
        and not inspect.getdoc(value)
    ]
    assert undocumented == []
