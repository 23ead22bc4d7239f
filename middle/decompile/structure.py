"""Nests a flow's blocks as branches and loops, from the leaves of the dominator tree to its root."""

from collections import deque
from copy import copy

from ..bytecode.values import Value
from .conditions import negated, negativity
from .flow import Block, Flow
from .fragments import Branch, Case, Fragment, Loop, Piece
from .regions import MAX_DEPTH, Regions, TooDeep
from .tree import Expression

_MAX_REPEATED = 4  # statements, to spare a loop a state variable


class Structurer:
    """With `keeps_layout`, each branch has its arms in the order of the code. Otherwise they are put as reads best."""

    def __init__(self, flow: Flow, regions: Regions, keeps_layout: bool) -> None:
        self.flow, self.regions, self.keeps_layout = flow, regions, keeps_layout
        self.fragments: dict[Block, Fragment] = {}  # each with all that its block dominates
        self.adds_returns = False

    def run(self) -> Fragment:
        """Raises TooDeep."""
        regions = self.regions
        for block in reversed(regions.order):
            if block in regions.latches:
                self.fragments[block] = self._loop(block)
            elif block is regions.root and regions.cases:
                self.fragments[block] = self._dispatch()
            else:
                self.fragments[block] = self._code(block)
            if self.fragments[block].depth > MAX_DEPTH:
                raise TooDeep
        return self.fragments[regions.root]

    def _code(self, block: Block) -> Fragment:
        if block.condition is not None:
            fragment = self._branch(block, block.condition)
        else:
            fragment = self._edge(block, block.targets[0]) if block.targets else Fragment()
        fragment.prepend(block.statements)
        joins = self.regions.inside.get(block)
        return self._followed(fragment, joins) if joins else fragment

    def _edge(self, block: Block, target: Block, leaves_loop: bool = False) -> Fragment:
        regions = self.regions
        if target is self.flow.end or target in regions.joins or regions.numbers[target] <= regions.numbers[block]:
            return Fragment.goto(target)
        if leaves_loop or (self.fragments[target].has_loop and regions.loops_left(block, target)):
            regions.after[regions.loops[block][-1]].append(target)
            return Fragment.goto(target)
        return self.fragments.pop(target)

    def _followed(self, fragment: Fragment, joins: list[Block]) -> Fragment:
        for join in joins:
            following = self.fragments.pop(join)
            if join not in fragment.exits:  # every way to it has become a return
                continue
            if len(fragment.exits) > 1:
                self._return_early(fragment, join)
            if len(fragment.exits) > 1:
                fragment.set_state()
                fragment.arrive(join)
                fragment.pieces.append(Case(join, following.pieces))
                fragment.absorb(following, 1)
            else:
                fragment.arrive(join)
                fragment.extend(following)
        return fragment

    def _return_early(self, fragment: Fragment, spared: Block | None = None) -> None:
        """A way to a bare return needs no state variable."""
        for target in [*fragment.gotos]:
            is_bare = not target.targets and all(isinstance(each.value, Value) for each in target.statements)
            if target is not spared and is_bare and len(target.statements) <= 1:
                fragment.return_instead(target)
                self.adds_returns = True

    def _branch(self, block: Block, condition: Expression) -> Fragment:
        then, otherwise = self._edge(block, block.targets[0]), self._edge(block, block.targets[1])
        is_guard = False
        if not self.keeps_layout:
            self._end_early(then, otherwise)
            self._end_early(otherwise, then)
            is_guard = not (then.exits and otherwise.exits)
            if _reads_better_swapped(condition, then, otherwise):
                condition, then, otherwise = negated(condition), otherwise, then
        arm, fragment = (condition, then.pieces, block.at), otherwise
        if is_guard:
            fragment.pieces.appendleft(Branch(deque([arm]), deque()))
        elif fragment.chain_depth and isinstance(chain := fragment.pieces[0], Branch):
            chain.arms.appendleft(arm)
        else:
            fragment.pieces = deque([Branch(deque([arm]), fragment.pieces)])
            fragment.depth, fragment.size = fragment.depth + 1, fragment.size + 1
        fragment.absorb(then, 1)
        return fragment

    def _end_early(self, arm: Fragment, other: Fragment) -> None:
        """Lets an arm return, if the other goes on to more code, or is too long to be nested for its sake."""
        end = self.flow.end
        if arm.exits == {end} and end in arm.gotos and other.exits:
            is_long = other.depth > 2 and other.size > arm.size and (arm.is_bare or not other.chain_depth)
            if other.exits != {end} or is_long:
                arm.return_instead(end)

    def _loop(self, header: Block) -> Fragment:
        regions, condition, follow = self.regions, None, None
        leaving = [header not in regions.loops.get(target, ()) for target in header.targets]
        if header.condition is not None and any(leaving) and self._tests_first(header, header.targets[leaving[1]]):
            condition = negated(header.condition) if leaving[0] else header.condition
            inner, follow = header.targets[:: -1 if leaving[0] else 1]
            body = self._followed(self._edge(header, inner), regions.inside.get(header, []))
        else:
            body = self._code(header)
        self._return_early(body)
        loop = Loop(condition, body.pieces, header.at if follow else header.start)
        if body.exits - {header}:
            if not body.has_state:  # then it still names the header
                body.arrive(header)
            body.set_state()
            loop.state = header
        body.arrive(header)
        repeated = header.statements if follow else []
        if repeated:
            again = deque[Piece](map(copy, repeated))
            loop.body += [Case(header, again)] if loop.state else again
        fragment = Fragment(deque([*repeated, loop]), size=len(repeated), has_loop=True)
        fragment.absorb(body, 1)
        if follow:
            onward = self._edge(header, follow, leaves_loop=True)
            if fragment.exits - {follow}:
                fragment.pieces.append(Case(header, onward.pieces))
                fragment.absorb(onward, 1)
            else:
                fragment.extend(onward)
        return self._followed(fragment, sorted(regions.after.get(header, []), key=regions.numbers.__getitem__))

    def _tests_first(self, header: Block, follow: Block) -> bool:
        """Whether the header's test is to be the loop's. Its statements then stand before the loop and at its end."""
        if not header.statements:
            return True
        rest = None if follow in self.regions.joins else self.fragments.get(follow)
        can_return = follow is self.flow.end or (rest and rest.exits <= {self.flow.end} and not rest.has_loop)
        return not (self.keeps_layout or can_return) and len(header.statements) <= _MAX_REPEATED

    def _dispatch(self) -> Fragment:
        start = Fragment.goto(self.flow.entry)
        start.set_state()
        body = self._followed(Fragment(exits=set(self.regions.cases)), self.regions.inside[self.regions.root])
        self._return_early(body)
        body.set_state()
        start.pieces.append(Loop(None, body.pieces, self.flow.entry.start))
        return Fragment(start.pieces, has_state=True)


def _reads_better_swapped(condition: Expression, then: Fragment, otherwise: Fragment) -> bool:
    """An arm that ends the function goes first, and an else-if chain last. Failing that, `!` is avoided."""
    if bool(then.exits) != bool(otherwise.exits):
        return bool(then.exits)
    if not then.exits and then.size != otherwise.size:
        return then.size > otherwise.size
    if then.chain_depth != otherwise.chain_depth and not (then.is_bare or otherwise.is_bare):
        return then.chain_depth > otherwise.chain_depth
    return negativity(condition) > 0
