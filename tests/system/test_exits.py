"""When a program fails, the message quotes its exception from among its other error output."""

import pytest

from life_backends._system.programs import error_for_exit_status


@pytest.mark.parametrize(
    ("stderr", "said"),
    [
        ("/a.js:9\n  x.y\n    ^\n\nTypeError: x is undefined\n    at step (/a.js:9:3)\n    at main\n\nNode.js v20.1.0\n",
         "it raised TypeError: x is undefined at step (/a.js:9:3)"),
        ('Exception in thread "main" java.lang.NullPointerException\n\tat Life.step(Life.java:4)\n\tat Life.main(Life.java:9)\n',
         "it raised java.lang.NullPointerException at Life.step(Life.java:4)"),
        ("thread 'main' panicked at src/main.rs:2:5:\nindex out of bounds\nnote: run with RUST_BACKTRACE=1\n",
         "it raised thread 'main' panicked at src/main.rs:2:5: index out of bounds"),
        ("panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nexit status 2\n",
         "it raised panic: runtime error: index out of range"),
        ("first\nno such file\n", "it last said: no such file"),
    ],
)  # fmt: skip
def test_the_cause_is_quoted(stderr, said):
    assert str(error_for_exit_status(1, stderr.encode())) == f"exited with status 1; {said}"
