"""Which language a file is in, and for any but Python an assignment file to begin with."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from .._discovery.project import is_python


class Language(NamedTuple):
    """Its usual commands. MAIN stands for the name of a file, without its suffix."""

    name: str
    build: str
    run: str


LANGUAGES = {
    ".c": Language("C", "cc -O2 -o life *.c -lm", "./life"),
    ".cpp": Language("C++", "c++ -O2 -o life *.cpp", "./life"),
    ".cc": Language("C++", "c++ -O2 -o life *.cc", "./life"),
    ".cxx": Language("C++", "c++ -O2 -o life *.cxx", "./life"),
    ".C": Language("C++", "c++ -O2 -o life *.C", "./life"),
    ".cs": Language("C#", "dotnet build -o out", "dotnet out/MAIN.dll"),
    ".cu": Language("CUDA", "nvcc -O2 -o life *.cu", "./life"),
    ".f90": Language("Fortran", "gfortran -O2 -o life *.f90", "./life"),
    ".go": Language("Go", "go build -o life *.go", "./life"),
    ".hs": Language("Haskell", "ghc -O -o life MAIN.hs", "./life"),
    ".java": Language("Java", "javac *.java", "java MAIN"),
    ".jl": Language("Julia", "", "julia MAIN.jl"),
    ".js": Language("JavaScript", "", "node MAIN.js"),
    ".rb": Language("Ruby", "", "ruby MAIN.rb"),
    ".rs": Language("Rust", "rustc -O -o life MAIN.rs", "./life"),
}
TO_FILL_IN = """\
To check {name}, fill this in, save it as life.toml, and add --assignment life.toml:
  {build}run = "{run} {{input}} {{generations}}"  # without {{input}}, it reads standard input
  files = []      # a driver of your own, if it takes no grid from outside
  edges = "dead"  # or "torus"
  sizes = "any"   # or "square", or "80x24"

  [input]         # add [output], if it prints other marks
  header = "{{height}} {{width}}"
  dead = "."
  live = "*"
  separator = ""\
"""


def language_of(file: PurePath) -> Language | None:
    """None for Python too. Letter case counts only where it tells two apart, as in .c and .C."""
    return LANGUAGES.get(file.suffix) or LANGUAGES.get(file.suffix.lower())


def is_source(file: PurePath) -> bool:
    return is_python(file) or language_of(file) is not None


def assignment_to_fill_in(files: Iterable[PurePath]) -> str:
    """For the language that most of the files are in; nothing, if none is in any of these."""
    languages = {file: language for file in files if (language := language_of(file))}
    if not languages:
        return ""
    [(commonest, _)] = Counter(languages.values()).most_common(1)
    stems = [file.stem for file, language in languages.items() if language == commonest]
    stems = sorted(filter(str.isidentifier, stems), key=lambda stem: stem.lower() != "main")
    name, build, run = (text.replace("MAIN", stems[0] if stems else "life") for text in commonest)
    return TO_FILL_IN.format(name=name, build=build and f'build = "{build}"\n  ', run=run)
