"""Recognises the jumps of Bethesda's compiler, by their places in the code alone."""

from collections import Counter

from pexgraph.middle.bytecode import opcodes as ops


def assert_compilers_shape(function):
    """Ifs and loops nest, and a temporary's value is read at most once."""
    _assert_block(function.code, 0, len(function.code))
    reads = Counter()
    for op, args, _ in function.code:
        for at, value in enumerate(args):
            if str(value.data).startswith("::temp") and at != op.dest:
                reads[value] += 1
                assert reads[value] == 1, (function.name, value)
        if op.dest is not None:
            reads[args[op.dest]] = 0


def _assert_block(code, start, end):
    at = start
    while at < end:
        op, args, _ = code[at]
        assert op is not ops.JMP, f"a stray jump at {at}"
        target = at + args[-1].data if op.is_jump else at + 1
        assert at < target <= end, f"the jump at {at} leaves its block"
        if op.is_jump and code[target - 1].op is ops.CAST and code[target - 1].args[0] == args[0]:  # && or ||
            _assert_block(code, at + 1, target)
        elif op.is_jump:
            assert op is ops.JMPF and code[target - 1].op is ops.JMP, f"the branch at {at} is no If and no While"
            _assert_block(code, at + 1, target - 1)
            onward = target - 1 + code[target - 1].args[0].data
            assert start <= onward <= at or target <= onward <= end, f"the jump at {target - 1} leaves its block"
            if onward > at:
                _assert_block(code, target, onward)
                target = onward
        at = target
