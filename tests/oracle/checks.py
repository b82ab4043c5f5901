"""Running the IR's checker on every graph, as lowered and after each pass."""

from unittest import mock

from oddly.ir.checker import faults
from oddly.ir.printer import printed
from oddly.passes.pipeline import PASSES


def checked(name, run):
    def checked_pass(graph):
        if name == next(iter(PASSES)):
            assert not (found := faults(graph)), f"as lowered: {found}\n{printed(graph)}"
        if (changed := run(graph)) is not graph:
            assert not (found := faults(changed, graph)), f"after {name}: {found}\n{printed(changed)}"
        return changed

    return checked_pass


def checking_passes():
    return mock.patch.dict(PASSES, {name: checked(name, run) for name, run in PASSES.items()})
