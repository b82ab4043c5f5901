"""Choosing between lists and arrays. Small chains never load NumPy."""

from oddly.base import THRESHOLDS, need_room_for_arrays
from oddly.exact.chains.chain import Chain
from oddly.exact.chains.stepper import Stepper
from oddly.exact.chains.structure import Structure
from oddly.values.bounds import precision


def structure_of(chain: Chain) -> Structure:
    if isinstance(chain.targets, list):
        return Structure(chain)
    from oddly.exact.chains.sparse import SparseStructure

    return SparseStructure(chain)


def stepper_for(chain: Chain, rounds: int) -> Stepper:
    worth_arrays = chain.rational and len(chain.targets) * rounds * (1 + rounds // 2000) > THRESHOLDS.plain_steps
    return (_with_arrays(chain, rounds) if worth_arrays else None) or Stepper(chain)


def _with_arrays(chain: Chain, rounds: int) -> Stepper | None:
    need_room_for_arrays()
    from oddly.exact.chains.floats import float_stepper
    from oddly.exact.chains.limbs import limb_stepper
    from oddly.exact.chains.phases import lags

    depth, lag = lags(chain)
    if not lag.any():  # no state comes round again
        return None
    bits = precision()
    in_floats = float_stepper(chain, rounds, bits, depth, lag) if bits else None
    return in_floats or limb_stepper(chain, rounds, bits, depth, lag)
