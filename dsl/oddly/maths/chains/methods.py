"""This module chooses the solver for a chain, and with it between lists and arrays. Small chains never load NumPy."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from oddly.base import THRESHOLDS, need_room_for_arrays
from oddly.base.libraries import is_installed, too_large_without
from oddly.maths.chains.chain import Chain, Stalled
from oddly.maths.chains.stepper import Stepper
from oddly.maths.chains.structure import Structure
from oddly.values.bounds import precision
from oddly.values.value import Value

LONGEST_CYCLE = 8  # that is taken out of a chain, so that its weight can flow forwards

ROUNDS_PER_WORD = 50  # roughly, for each word in the mean length of an exact weight


class Solver(Protocol):
    def moments(self, counter: int, order: int) -> list[list[Value]]:
        """The result has what `Absorption.moments` gives, for every power up to `order`. A solver may raise `Stalled`
        instead.
        """


def structure_of(chain: Chain) -> Structure:
    if isinstance(chain.targets, list):
        return Structure(chain)
    if not is_installed("scipy"):
        return Structure(chain.in_lists())
    from oddly.maths.chains.sparse import SparseStructure

    return SparseStructure(chain)


def with_states_lumped(chain: Chain, structure: Structure) -> Chain | None:
    """Lumping is tried only before an exact solve of a large component, which takes far longer than looking does."""
    if precision() is not None or not chain.rational or chain.size <= THRESHOLDS.small_component:
        return None
    if structure.largest_component <= THRESHOLDS.small_component or "lumping" in THRESHOLDS.passes_off:
        return None
    need_room_for_arrays()
    from oddly.maths.chains.lumping import lumped

    return lumped(chain)


def solvers_for(chain: Chain, structure: Structure) -> Iterator[Solver]:
    """This yields the solvers to try before elimination, in order."""
    bounded = precision() is not None and chain.size > THRESHOLDS.small_chain
    if not chain.rational:
        return
    if len(chain.targets) >= THRESHOLDS.wide_chain and structure.largest_component <= LONGEST_CYCLE:
        need_room_for_arrays()
        from oddly.maths.chains.flows import Flow

        yield Flow(chain)
    if bounded or structure.largest_component > THRESHOLDS.small_component:
        need_room_for_arrays()
        from oddly.maths.chains.refinement import Refinement

        with suppress(Stalled):
            yield Refinement(chain)


def _is_long(chain: Chain, rounds: int) -> bool:
    return len(chain.targets) * rounds * (1 + rounds // 2000) > THRESHOLDS.plain_steps


def stepper_for(chain: Chain, rounds: int) -> Stepper:
    worth_arrays = chain.rational and _is_long(chain, rounds)
    return (_with_arrays(chain, rounds) if worth_arrays else None) or Stepper(chain)


def stepper_for_any_start(chain: Chain, rounds: int) -> Stepper | None:
    """The result is a stepper that can start again anywhere. It is `None` if stepping takes so long that it pays to
    make one for each start.
    """
    if _is_long(chain, rounds) or not chain.rational:
        return None
    if (bits := precision()) is None:
        return Stepper(chain)
    need_room_for_arrays()
    from oddly.maths.chains.floats import float_stepper
    from oddly.maths.chains.phases import without_phases

    return float_stepper(chain, rounds, bits, *without_phases(chain)) or Stepper(chain)


def _need_few_steps(chain: Chain, rounds: int, words: int) -> None:
    """Only the states of a cycle are sure to stay in play for all the rounds."""
    most = THRESHOLDS.plain_stepping // (rounds * words or 1)
    if chain.size > most and structure_of(chain).largest_component > max(most, 1):
        what = f"This loop of {chain.size:,} states over {rounds:,} rounds"
        raise too_large_without("scipy", what, exactly=precision() is None)


def _with_arrays(chain: Chain, rounds: int) -> Stepper | None:
    need_room_for_arrays()
    from oddly.maths.chains.floats import float_stepper
    from oddly.maths.chains.limbs import limb_stepper
    from oddly.maths.chains.phases import lags

    depth, lag = lags(chain)
    if not lag.any():  # no state comes round again
        return None
    bits = precision()
    if not is_installed("scipy"):
        _need_few_steps(chain, rounds, 1 if bits else 1 + rounds // ROUNDS_PER_WORD)
    in_floats = float_stepper(chain, rounds, bits, depth, lag) if bits else None
    return in_floats or limb_stepper(chain, rounds, bits, depth, lag)
