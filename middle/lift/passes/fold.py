"""Constant propagation within one block. It turns temporaries and casts into tests of flags, and resolves calls."""

from ...bytecode import opcodes as ops
from ...bytecode.opcodes import OPCODES, Role
from ...bytecode.values import NONE, Value, literal
from ..analysis.facts import Fact, Facts, Known, Opaque, Sum, is_opaque, is_whole
from ..analysis.thresholds import Uses, find_uses
from ..calls.queries import Queries
from ..calls.rewrite import Fork, Question, Rewrite
from ..form.blocks import Block
from ..form.conditions import Test, is_true
from ..form.operations import Call, Compute, GameCompute, Op, SetPresence
from ..form.variables import Operand, Var
from ..unit import Unit

# The operands, `dest` aside, that have to stay variables.
_REFS = {
    op: [at for at, role in enumerate(r for r in op.roles if r is not Role.DEST) if role is Role.REF] for op in OPCODES
}


class BlockFolder:
    """Leaves the block as it is. `ops` are its new operations, and `facts` what holds after them."""

    def __init__(self, unit: Unit, queries: Queries, block: Block, known: Known) -> None:
        self.unit, self.scope, self.queries, self.block = unit, unit.scope, queries, block
        self.facts, self.locals = Facts(known), unit.locals
        self.ops: list[Op] = []
        self.fork: Fork | None = None  # if the last operation was a menu or a roll
        known = self.facts.known
        for old in block.ops:
            op = type(old)(old.code, old.dest, self._operands(old) if known else old.args[:], old.line, old.origin)
            if type(op) is Compute:
                self._compute(op)
            elif isinstance(op, Call):
                self._call(op)
            else:
                self._keep(op.recast(GameCompute) if self.facts.opaque_name(op.args[0]) else op)

    def _operands(self, op: Op) -> list[Operand]:
        args, known = op.args[:], self.facts.known
        for at, arg in enumerate(args):
            if type(arg) is Var and arg in known:
                fact = known[arg]
                if type(fact) is Var or (type(fact) is Value and at not in _REFS[op.code]):
                    args[at] = fact
        return args

    def _call(self, call: Call) -> None:
        outcome = self.unit.script.classifier.classify(call, self)
        if isinstance(outcome, Question):
            self.facts.forget_shared()
            outcome = self.queries.ask(outcome, self.facts)
        self._apply(outcome)

    def uses(self, result: Var) -> Uses:
        return find_uses(result, self.block.targets[0], self.facts, self.unit.liveness, self.unit.cfg.result)

    def _apply(self, rewrite: Rewrite) -> None:
        for op in rewrite.ops:
            if type(op) is Compute:
                self._compute(op)
                continue
            if isinstance(op, Call):
                self.facts.forget_shared()
            self._keep(op, rewrite.opaque)
        if rewrite.runs_other_code:
            self.facts.forget_shared()
        self.fork = rewrite.fork

    def _compute(self, op: Compute) -> None:
        dest, fact = op.dest, self.facts.result(op)
        assert dest is not None
        settled = self.scope.with_constants(op) if fact is None and dest.is_scalar else None
        if settled and (fact := self.facts.result(settled)) is not None:
            self.scope.note_folded(op)
            op = settled
        if type(fact) is Opaque:
            fact = Opaque(fact.opaque_name, self._upcast_from(op.args[0], dest))
        if fact is None and (query := self.queries.ask_about(op, self.facts)):
            self._apply(query)
            return
        if dest.storage == "game" or type(fact) is Sum:
            self._note_wholeness(op, dest, fact)
        if fact is not None:
            _restate(op, dest, fact)
        self._keep(op, fact)

    def _upcast_from(self, operand: Operand, dest: Var) -> Var | None:
        """The property that `dest` is certain to hold, under the type of one of its ancestors."""
        source = self.facts.origin(operand)
        if type(source) is Var and source.is_fixed and self.scope.program.is_a(source.type, dest.type):
            return source
        return None

    def _note_wholeness(self, op: Compute, dest: Var, fact: Fact | None) -> None:
        """A global that is declared short or long is taken for whole, unless the script gives it a fraction."""
        if dest.storage == "game" and dest.type == "Float" and dest.is_whole:
            is_from_int = op.code is ops.CAST and isinstance(op.args[0], Var) and op.args[0].type == "Int"
            if not (is_from_int or (fact is not None and is_whole(fact))):
                self.scope.fractional.add(dest.flag_name)
        read = fact.var if type(fact) is Sum and not fact.truncates else None
        if read and read.storage == "game" and read.type == "Float" and dest.type != "Float":
            self.scope.truncated.add(read.flag_name)

    def _keep(self, op: Op, fact: Fact | None = None) -> None:
        self.ops.append(op)
        if op.dest is None:
            return
        self.facts.forget(op.dest)
        if fact is not None:
            op.is_opaque = is_opaque(fact)
            self.facts.learn(op.dest, fact)
        if not op.dest.is_local and (presence := self.scope.presence(op.dest)):
            # On a stock engine the flag is all there is of the object, and the game is taken to have given one.
            self._keep(SetPresence(ops.ASSIGN, presence, [literal(op.is_opaque)], op.line, op.origin))
            op.hides_presence = not (op.is_opaque or fact == NONE)


def _restate(op: Compute, dest: Var, fact: Fact) -> None:
    """Rewrites a computation in terms of what it is known to yield: as a flag's operation, where it is one."""
    if isinstance(fact, (Value, Var)):
        op.code, op.args = ops.ASSIGN, [fact]
        if type(fact) is Var and dest.type == "Bool":
            op.test = is_true(fact)
    elif isinstance(fact, Test):
        if fact.var is dest and fact.value is False:
            op.code, op.args = ops.NOT, [dest]
        else:
            op.test = fact
    elif isinstance(fact, Sum) and fact.var is dest and not (fact.truncates or fact.rounds):
        is_int = dest.type == "Int"
        op.code = ops.IADD if is_int else ops.FADD
        op.args = [dest, literal(int(fact.offset) if is_int else float(fact.offset))]
