"""The lattice reduction that browsers use is checked against FLINT."""

from flint import fmpz_mat
from hypothesis import given
from hypothesis import strategies as st

from oddly.maths.chains.branching.lattices import reduced_in_integers


def squared_length(row):
    return sum(x * x for x in row)


@given(st.lists(st.integers(-(2**200), 2**200), min_size=2, max_size=6))
def test_a_reduced_basis_spans_the_same_lattice_and_starts_with_a_short_row(last):
    rows = [[*(int(i == j) for j in range(len(last))), x] for i, x in enumerate(last)]
    reduced = reduced_in_integers(rows)
    assert fmpz_mat(reduced).hnf() == fmpz_mat(rows).hnf()
    shortest = min(map(squared_length, fmpz_mat(rows).lll().tolist()))
    assert squared_length(reduced[0]) <= 2 ** (len(last) - 1) * shortest
