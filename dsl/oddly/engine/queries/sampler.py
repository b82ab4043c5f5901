"""`sample` runs the program with real rolls, so it works on games that are too large to solve."""

from itertools import chain

from oddly.engine.simulation.schedule import Simulation
from oddly.engine.states import Env
from oddly.ir.graph import Graph
from oddly.values import coercion
from oddly.values.estimates import refuse_as_outcomes
from oddly.values.sizes import collected, need_length
from oddly.values.value import Value


def sample(graph: Graph, env: Env, size: Value, seed: Value) -> tuple[Value, ...]:
    count = coercion.natural(size, "The size of a sample")
    need_length(count)
    outcomes = collected(chain.from_iterable(Simulation(graph, env, seed).batches(count, in_order=True)))
    refuse_as_outcomes(outcomes)
    return outcomes
