"""Thresholds say where one method gives way to another. None changes an answer, only how soon or whether it comes.

Tests set these to extremes, so that small programs take the paths of large ones.
"""

from dataclasses import dataclass


@dataclass(slots=True, eq=False, repr=False)
class Thresholds:
    """The sizes here were found by measuring, and the switches are turned only by tests."""

    passes_off: frozenset[str] = frozenset()  # by their names in the pipeline
    libraries_off: frozenset[str] = frozenset()  # which are taken not to be installed
    shortcuts: bool = True  # whether laws combine by anything but listing their outcomes
    probed_bits: int = 1000  # of precision, up to which the runs that bounds leave out are searched for errors
    few_outcomes: int = 32  # a table this small is shifted outcome by outcome, sooner than a sum could be set up
    few_lists: int = 1000  # a list with no more outcomes than this is simply listed
    few_orders: int = 200  # and so is a shuffle with no more than this
    listed_orders: int = 50_000  # or with this many, once it has turned out that the program looks at most of them
    few_rolls: int = 7  # a list of no more rolls than this, as written, is not worth reading item by item
    few_hands: int = 100  # a question about several cards with no more cases than this divides the deck into piles
    large_hand: int = 100  # cards, past which it may pay to choose the places of a few kinds, and not the hand
    kept_per_face: int = 24  # up to so many fair dice kept for each face, running totals beat products of polynomials
    statistic_dice: int = 200_000  # the formula for one die among more than these would take minutes
    few_runs: int = 300  # an AnyDice function is run for each of so many rolls, without asking which it tells apart
    rolls_per_stop: int = 10  # asking is given up once it has stopped a run for every so many of them
    few_sequences: int = 300  # and a pool with no more different rolls than this is not gone through face by face
    far_values: int = 256  # of an endless count, from which they are jumped over and not listed
    exact_tail_bits: int = 1_000_000  # a far tail with more is only bounded, where bounds will do
    rounded_bits: int = 1024  # that AnyDice's weights are rounded to, where bounds will do and they are far longer
    plain_products: int = 3000  # Python does this many multiplications before FLINT would be imported
    plain_entries: int = 400  # past this many entries of a linear system, FLINT's fractions repay its import
    worker_bits: int = 100_000_000  # with this many bits in the result, a product can take FLINT a second

    hot_rounds: int = 500  # of a loop without chance, after which it is compiled
    heavy_work: float = 8000  # steps between states, after which a graph is searched for a smaller problem
    saved_bits: float = 6  # of a state, that working a program out in another order must save
    trial_work: int = 5000  # that following the parts of a state apart may take before it has gained anything

    # Going round in step is quicker than building a chain for few rounds, or for few states over not very many.
    few_rounds: int = 20
    few_states: int = 24
    many_rounds: int = 2000
    wide_states: int = 400  # but not for this many states, if they times the rounds left are this many
    wide_steps: int = 15_000
    wide_round: int = 100  # edges from one state, past which a round is cut at each of its rolls

    # Whole levels go through NumPy once there are this many states, and this many of them are waiting.
    bulk_states: int = 1000
    bulk_width: int = 100
    few_calls: int = 50  # with no more different arguments than this, a function is called in the scalar engine

    small_component: int = 120  # elimination is quickest up to this size of component
    timed_chain: int = 30_000  # states, below which a bounded count of rounds is found by stepping, not kept as state
    wide_chain: int = 40_000  # edges, from which one with no long cycle is solved a layer at a time
    wide_layer: int = 40  # if each has this many on average
    wide_sweep: int = 4000  # and so many, if the layers of a game are to be swept again and again
    small_chain: int = 3000  # bounds only save time past this size of chain
    narrow_chain: int = 10  # products for each state, below which exact elimination beats refinement without SciPy
    iterate_from: int = 4000  # states of a component, from which iteration gives bounds sooner than factors would
    plain_steps: int = 1_000_000  # edges times rounds that Python gets through while SciPy would still be loading
    shared_product: int = 64_000  # entries of a sparse matrix, from which two threads multiply by it
    lone_limbs: int = 8000  # states, from which exact weights are stepped a word at a time
    most_sweeps: int = 150  # of value iteration, after which a game's strategies are evaluated by factorising
    small_game: int = 30  # states, up to which a game with secrets is solved exactly even where bounds will do
    small_matrix: int = 2000  # entries of a matrix game, past which it is solved as a linear program of its own
    small_program: int = 50  # rows and columns of a linear program, up to which pivoting in fractions needs no help

    # Without SciPy or HiGHS, work past these sizes is refused at once, since it would take minutes.
    plain_elimination: int = 200_000_000  # products of floats
    plain_refinement: int = 150_000_000  # states times bits of the answer
    plain_stepping: int = 3_000_000_000  # states of a component times rounds times words
    plain_tableau: int = 10_000_000  # entries of a linear program's dense tableau

    long_model: int = 16  # top-level statements with chance, from which those that nothing reads are proved safe
    nested_calls: int = 16  # recursive calls nest on Python's stack to this depth
    tall_calls: int = 100  # and so do those that start a longer chain than this of different functions
    kept_entries: int = 600  # of each memo, from one input to the next
    kept_steps: int = 2000  # laws of instructions, and outcomes in each
    kept_outcomes: int = 2_000_000


THRESHOLDS = Thresholds()
