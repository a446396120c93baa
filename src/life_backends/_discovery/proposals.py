"""What the search reports about a submission, and the adapters that turn that into backends."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._adapters.contract import Contract
from .._adapters.function import backend_for
from .._adapters.importing import Global
from .._core.backend import Adapter, Backend, subclass_with
from .._core.grid import Size
from .._system.scratch import Workspace
from .loading.files import load_files
from .loading.function import FunctionScript
from .loading.script import Script
from .named_function import NamedFunction
from .project import Project

UserCode = Project | NamedFunction
"""Code in which to look for a step."""


def load_script(code: UserCode) -> Script:
    """Load a user's code. A project may be loaded only in a worker process."""
    return load_files(code) if isinstance(code, Project) else FunctionScript(code)


class Proposal(NamedTuple):
    """A contract for the conformance suite to check, with what the search learned about it.

    Attributes:
        contract: How to call the code.
        file: The file that defines the function or class.
        name: The name of the function or method, such as "step" or "Board.tick".
        knows_edges: Whether the contract's edges are certain, and not just the closest match.
        setting: The argument that selects the contract's edges, such as "wrap=True", if any.
        shares_rows: Whether the code's own grid or result has the same list for every row.
        size_is_suspect: Whether the contract's single size seems to be hard-coded by accident.
        own_square: The size of the submission's own grid, if all of its grids are square and the
            step went wrong on a grid that is not. The author may have meant only square grids.
        hint: A note to add to the verdict if the check fails.
    """

    contract: Contract
    file: Path
    name: str
    knows_edges: bool = False
    setting: str = ""
    shares_rows: bool = False
    size_is_suspect: bool = False
    own_square: Size | None = None
    hint: str = ""


class PossibleStep(NamedTuple):
    """A function or method that could be the submission's step.

    Attributes:
        proposals: One contract for each kind of edges that the code offers. All must be right.
            The list is empty if no usable way to call the code was found.
        callers: Contracts for code that calls this step, such as a loop over generations.
        question: Why wrong results might be the search's mistake, and not the author's. If this is
            not empty, the proposals count only if a known mistake explains their results exactly.
        is_used: Whether the submission calls the function or method anywhere.
    """

    proposals: tuple[Proposal, ...] = ()
    callers: tuple[Proposal, ...] = ()
    question: str = ""
    is_used: bool = True


@dataclass
class Discovery:
    """Everything that the search found in one submission.

    Attributes:
        steps: The functions and methods that could be the step, with any starter code last.
        backend_classes: The subclasses of `Backend`, which need no contract.
        failure: Why there is no step, if that is certainly the author's error.
        load_errors: The errors from statements and files that could not be loaded.
        missing_modules: The imported modules that are not installed.
        asks_for_size: Whether the script asked for its grid's size with `input`.
        is_empty: Whether the submission contains no code.
    """

    steps: list[PossibleStep] = field(default_factory=list)
    backend_classes: list[Global] = field(default_factory=list)
    failure: str = ""
    load_errors: list[str] = field(default_factory=list)
    missing_modules: list[str] = field(default_factory=list)
    asks_for_size: bool = False
    is_empty: bool = False


@dataclass(frozen=True)
class DiscoveredBackend(Adapter):
    """A picklable description of one step or `Backend` subclass in a submission."""

    project: UserCode
    file: Path
    qualified_name: str
    contract: Contract | None = None
    """How to call the step, or None for a subclass of `Backend`."""

    @property
    def name(self) -> str:
        return self.project.name

    @property
    def workspace(self) -> Workspace:
        return self.project.workspace

    @property
    def reference(self) -> str:
        """The FILE:NAME by which a user can choose this step on the command line."""
        return " ".join(self.project.arguments_for(self.file, self.qualified_name, is_whole=False))

    @property
    def arguments(self) -> list[str]:
        is_whole = self.contract is not None
        return self.project.arguments_for(self.file, self.qualified_name, is_whole)

    def backend(self) -> type[Backend]:
        script = load_script(self.project)
        if self.contract:
            return backend_for(self.contract, script)
        submitted: type[Backend] = script.resolve(Global(self.file, self.qualified_name))
        submitted.describe()  # raises if the backend cannot run on this machine
        description = f"the Backend {self.qualified_name}"
        return subclass_with(submitted, describe=classmethod(lambda cls: description))
