"""What can happen in a chain is decided here, from its graph alone."""

from oddly.base import cached
from oddly.base.components import components
from oddly.maths.chains.chain import Chain


class Structure:
    """This answers for a chain in lists. `sparse.SparseStructure` answers the same questions for a chain in arrays."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    @cached
    def parts(self) -> list[list[int]]:
        targets, offsets = self.chain.targets, self.chain.offsets
        return list(components([0], lambda s: (t for t in targets[offsets[s] : offsets[s + 1]] if t >= 0)))

    @property
    def largest_component(self) -> int:
        return max(map(len, self.parts))

    def without_traps(self) -> Chain | None:
        """The result is the chain with one more exit in place of the states that can never end, or `None` if there are
        no such states.
        """
        chain, ending = self.chain, set[int]()
        for part in self.parts:
            if any(chain.targets[e] < 0 or chain.targets[e] in ending for s in part for e in chain.edges(s)):
                ending.update(part)
        if len(ending) == chain.size:
            return None
        targets = [t if t < 0 or t in ending else ~chain.exits for t in chain.targets]
        return chain._replace(exits=chain.exits + 1, targets=targets)

    def unbounded_exits(self, counter: int) -> set[int]:
        """The result has the exits that can be reached after a cycle that changes the counter."""
        chain, rewards, after = self.chain, self.chain.rewards[counter], set[int]()
        for part in reversed(self.parts):
            inside, edges = set(part), [e for s in part for e in chain.edges(s)]
            if not after.isdisjoint(part) or any(rewards[e] and chain.targets[e] in inside for e in edges):
                after.update(chain.targets[e] for e in edges)
        return {~target for target in after if target < 0}

    def extent(self, counter: int) -> tuple[int, int]:
        return min(self.chain.rewards[counter]), max(self.chain.rewards[counter])

    def as_clock(self, counter: int, sign: int) -> tuple[Chain, list[tuple[int, int]]] | None:
        """If every round that goes on adds `sign`, the result is the chain with an exit for each pair of an old exit
        and a last reward, and the list of those pairs.
        """
        chain = self.chain
        edges = list(zip(chain.targets, chain.rewards[counter]))
        if any(target >= 0 and reward != sign for target, reward in edges[chain.offsets[1] :]):
            return None
        ends: dict[tuple[int, int], int] = {}
        targets = [t if t >= 0 else ~ends.setdefault((~t, reward * sign), len(ends)) for t, reward in edges]
        return chain._replace(exits=len(ends), targets=targets), list(ends)
