"""Plausible bugs in the `openarmature` package, one change of its source each.

A seed gives the same mutants on the same source, and a larger count begins with the same ones. Each
draw picks an area by weight, then an operator, then a site. Line numbers are kept.
"""

import ast
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# An area is the folder itself, and with `**` those below it.
AREAS = {
    "observability/otel/*.py": 22,
    "observability/langfuse/*.py": 20,
    "observability/*.py": 8,
    "graph/**/*.py": 20,
    "llm/**/*.py": 10,
    "retrieval/**/*.py": 8,
    "prompts/**/*.py": 7,
    "checkpoint/**/*.py": 5,
}
# No function with such a name in it is mutated, so that no mutant can leave loopback.
NETWORK = re.compile(
    r"url|host|transport|proxy|exporter|span_processor|tracer_?provider|credential"
    r"|^AsyncClient$|^Langfuse$",
    re.IGNORECASE,
)
REQUEST = re.compile(r"_client\.(get|post)$")
LOGGING = re.compile(r"^(_?log(ger)?|logging|warnings)\.|^(TypeVar|print)$")
SKIPPED_FUNCTIONS = {"__repr__", "__str__", "__getattr__", "__dir__"}
SKIPPED_FIELDS = {"annotation", "returns", "decorator_list", "type_params", "bases"}
type Swaps = dict[type[ast.cmpop], type[ast.cmpop]]
BOUNDARY: Swaps = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OPPOSITE: Swaps = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
KEY = re.compile(r"[A-Za-z_][\w.]*")


@dataclass(frozen=True)
class Mutant:
    file: str
    operator: str
    node: ast.expr | ast.stmt
    statement: ast.stmt
    function: str
    replacement: str

    def apply(self, source: bytes) -> bytes:
        node, lines = self.node, source.splitlines(keepends=True)
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, lines[: node.end_lineno - 1])) + node.end_col_offset
        padding = "\n" * (node.end_lineno - node.lineno)
        text = f"({self.replacement}{padding})"
        if isinstance(node, ast.stmt):
            text = self.replacement + padding
        return source[:start] + text.encode() + source[end:]

    def lines(self) -> range | None:
        """The lines of which one runs if the change does, or None if it runs on import."""
        if not self.function or isinstance(self.statement, ast.FunctionDef | ast.AsyncFunctionDef):
            return None
        return range(self.statement.lineno, (self.node.end_lineno or self.node.lineno) + 1)

    def change(self) -> str:
        return f"{ast.unparse(self.node)[:110]} => {self.replacement[:110]}"


def names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        for field in ("id", "attr", "arg", "name"):
            if isinstance(name := getattr(node, field, None), str):
                yield name


def is_skipped(node: ast.AST) -> bool:
    """Typing, logging, message text and whatever chooses where a request goes."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return node.name in SKIPPED_FUNCTIONS or any(map(NETWORK.search, names(node)))
        case ast.Assign() | ast.AnnAssign():
            return any(NETWORK.search(name) or name == "__all__" for name in names(node))
        case ast.If():
            return "TYPE_CHECKING" in names(node.test)
        case ast.Expr(value=ast.Call() as call) | ast.Expr(value=ast.Await(ast.Call() as call)):
            return is_skipped(call)
        case ast.Call():
            callee = ast.unparse(node.func)
            return bool(LOGGING.search(callee) or REQUEST.search(callee))
        case ast.Subscript(value=ast.Name("Literal")):
            return True
    return isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.TypeAlias)


def is_key(node: ast.AST, parent: ast.AST) -> bool:
    match parent:
        case ast.Dict():
            return node in parent.keys
        case ast.Subscript():
            return node is parent.slice
        case ast.Call(func=ast.Attribute(attr="get" | "pop" | "setdefault" | "set_attribute")):
            return parent.args[:1] == [node]
    return False


def changes(node: ast.AST, parent: ast.AST, function: str) -> Iterator[tuple[str, str]]:
    """Each operator that applies to the node, with the text that takes its place."""
    is_test = node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())
    if is_test:
        yield "negate", f"not ({ast.unparse(node)})"
    match node:
        case ast.Compare(ops=[op]):
            # The opposite of a whole condition is `negate`'s.
            if swapped := (BOUNDARY if is_test else BOUNDARY | OPPOSITE).get(type(op)):
                yield "compare", ast.unparse(ast.Compare(node.left, [swapped()], node.comparators))
        case ast.BoolOp(op=op) if is_test:
            other = ast.Or() if isinstance(op, ast.And) else ast.And()
            yield "compare", ast.unparse(ast.BoolOp(other, node.values))
        case ast.Constant(value=value) if type(value) is int:
            yield "off-by-one", str(value + 1)
        case ast.Constant(value=str(value)) if KEY.fullmatch(value) and is_key(node, parent):
            yield "key", repr(value + "_x")
        case (
            ast.Expr(value=ast.Call() | ast.Await())
            | ast.Assign(targets=[ast.Subscript() | ast.Attribute()])
            | ast.AugAssign()
            | ast.Continue()
            | ast.Break()
        ) if function not in ("", "__init__"):
            yield "drop", "pass"


def sites(
    file: str, parent: ast.AST, statement: ast.stmt | None, function: str
) -> Iterator[Mutant]:
    if isinstance(parent, ast.FunctionDef | ast.AsyncFunctionDef):
        function = parent.name
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if field in SKIPPED_FIELDS or not isinstance(node, ast.AST) or is_skipped(node):
                continue
            within = node if isinstance(node, ast.stmt) else statement
            for operator, replacement in changes(node, parent, function):
                assert within and isinstance(node, ast.expr | ast.stmt)
                yield Mutant(file, operator, node, within, function, replacement)
            yield from sites(file, node, within, function)


def mutants(source: Path, seed: int) -> Iterator[Mutant]:
    """Every mutant, in the seed's order, without repeats."""
    pools: dict[str, dict[str, list[Mutant]]] = {}
    for area in AREAS:
        for path in sorted(source.glob(area)):
            file = path.relative_to(source).as_posix()
            for mutant in sites(file, ast.parse(path.read_bytes()), None, ""):
                pools.setdefault(area, {}).setdefault(mutant.operator, []).append(mutant)
    chance = random.Random(seed)
    while pools:
        (area,) = chance.choices(list(pools), [AREAS[area] for area in pools])
        pool = pools[area]
        # By the root of its sites, so that no operator swamps the others or is used up at once.
        (operator,) = chance.choices(list(pool), [len(left) ** 0.5 for left in pool.values()])
        yield pool[operator].pop(chance.randrange(len(pool[operator])))
        if not pool[operator]:
            del pool[operator]
        if not pool:
            del pools[area]
