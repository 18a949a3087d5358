"""One walk over a function's body: its fingerprints, tokens, statements and complexities.

Each visit appends the fingerprints of a node's subtree, the node's own last, and returns that one.
A visit first notes `start`, the length of the list, so that the list's growth gives the size.
The list of tokens grows in step with it.

This is the hot loop of a scan, and a Python call is its main cost. So common nodes have a method
each, children are visited with `_VISIT[type(child)](self, child)` written out, and the commonest
cases (a name, a list of one) are handled in place. The other nodes go through `_any_node`.
"""

import ast
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pytest_gates.code.parse.scope import ERASED, Scope
from pytest_gates.code.parse.syntax import Definition, formatted_parts, operator_runs
from pytest_gates.code.parse.tokens import (
    HASH_MASK,
    LOCAL,
    SIZE_SHIFT,
    STRUCTURE,
    TOKENS,
    WORDS,
    Memo,
    leaf,
    literal_token,
    pack,
)

# The statements of one indented block, the fingerprint of each, and where their nodes end.
Suite = tuple[list[ast.stmt], tuple[int, ...], int]

_Visit = Callable[["Walk", Any], int]
_Method = TypeVar("_Method", bound=_Visit)

# What a visit returns where there is no node to count.
_NOTHING = 0
_NAME = leaf("name")
_CLASS = leaf("class")
_DEF = leaf("def")
_LITERALS = {
    int: leaf("number"),
    float: leaf("number"),
    complex: leaf("number"),
    str: leaf("string"),
    bytes: leaf("bytes"),
    bool: leaf("bool"),
    type(None): leaf("None"),
    type(...): leaf("..."),
}
_CALLED = TOKENS["<called>"]
_ATTRIBUTE = TOKENS["<attribute>"]
_CALL = TOKENS["<call>"]
_KEYWORD = TOKENS["<keyword>"]
_ASSIGN = TOKENS["<assign>"]
_IF = TOKENS["<if>"]
_LOOP = TOKENS["<loop>"]
_WITH = TOKENS["<with>"]
_CLAUSE = TOKENS["<clause>"]
_TEXT = TOKENS["<text>"]
_CALL_TOKEN, _ASSIGN_TOKEN, _IF_TOKEN = STRUCTURE[_CALL], STRUCTURE[_ASSIGN], STRUCTURE[_IF]

# Fields that say nothing of what the code does, or that only some Python versions have.
_SKIPPED_FIELDS = frozenset(
    {"ctx", "kind", "type_comment", "is_lazy", "type_params", "str", "annotation"}
)
# A global is quicker to look up than an attribute of `ast`.
_Name, _Load, _Attribute = ast.Name, ast.Load, ast.Attribute
# The method for each type of node. `_visits` fills it.
_VISIT: dict[type, _Visit] = {}


def _visits(*node_types: type) -> Callable[[_Method], _Method]:
    def register(method: _Method) -> _Method:
        _VISIT.update(dict.fromkeys(node_types, method))
        return method

    return register


class Walk:
    """The result of walking one body. `definitions` are those nested in it, which it leaves out.

    `complexity` is cyclomatic. `cognitive` is for this body alone, at the top level: each level
    further in would add one for each of its `structures`.
    """

    __slots__ = (
        "_depth",
        "assigned",
        "calls",
        "cognitive",
        "complexity",
        "definition_depths",
        "definitions",
        "fingerprints",
        "scope",
        "structures",
        "suites",
        "tokens",
    )

    def __init__(self, body: list[ast.stmt], scope: Scope) -> None:
        self.scope = scope
        self.fingerprints: list[int] = []
        self.tokens: list[int] = []
        self.definitions: list[Definition] = []
        self.definition_depths: list[int] = []
        self.suites: list[Suite] = []
        self.assigned: list[str] = []
        # `f()` is ("f", ""), and `self.f()` is ("f", "self").
        self.calls: list[tuple[str, str]] = []
        self.complexity = 1
        self.cognitive = self.structures = self._depth = 0
        self._suite(body)

    # Steps that the visits share.

    def _emit(self, parts: tuple[object, ...], start: int, token: int = 0) -> int:
        """Add a node that is made of `parts`, its kind first. Its subtree began at `start`."""
        fingerprints = self.fingerprints
        # This is `pack`, written out to save a call for every node.
        fingerprint = hash(parts) & HASH_MASK | (len(fingerprints) - start + 1) << SIZE_SHIFT
        fingerprints.append(fingerprint)
        self.tokens.append(token or STRUCTURE[parts[0]])
        return fingerprint

    def _leaf(self, fingerprint: int, token: int) -> int:
        self.fingerprints.append(fingerprint)
        self.tokens.append(token)
        return fingerprint

    def _all(self, nodes: Iterable[Any]) -> tuple[int, ...]:
        found = []
        for node in nodes:  # A comprehension would cost a call on 3.11.
            node_type = type(node)
            if node_type is _Name and type(node.ctx) is _Load:
                self.fingerprints.append(_NAME)
                self.tokens.append(LOCAL if node.id in self.scope.bound else WORDS[node.id])
                found.append(_NAME)
            else:
                found.append(_VISIT[node_type](self, node))
        return tuple(found)

    def _suite(self, statements: list[ast.stmt]) -> tuple[int, ...]:
        if not statements:
            return ()
        found: tuple[int, ...]
        if len(statements) == 1:
            only = statements[0]
            found = (_VISIT[type(only)](self, only),)
        else:
            found = self._all(statements)
        if not all(found):  # A bare annotation leaves no node.
            visited = zip(statements, found, strict=True)
            statements = [statement for statement, fingerprint in visited if fingerprint]
            found = tuple(filter(None, found))
        self.suites.append((statements, found, len(self.tokens)))
        return found

    def _open_structure(self) -> None:
        """Count a break in the flow, which costs more the deeper it is, and go into it."""
        self._depth += 1
        self.cognitive += self._depth
        self.structures += 1

    def _else(self, statements: list[ast.stmt]) -> tuple[int, ...]:
        """An `else` costs the same at any depth."""
        if not statements:
            return ()
        self.cognitive += 1
        return self._suite(statements)

    def _any_node(self, node: ast.AST, nests_from: str = "") -> int:
        """Visit a node by its fields, passing over the empty ones.

        With `nests_from`, it is a break in the flow, which holds that field and the later ones.
        """
        start, depth = len(self.fingerprints), self._depth
        parts: list[object] = [_KINDS[type(node)]]
        for name, token in _FIELDS[type(node)]:
            if name == nests_from:
                self._open_structure()
            value = getattr(node, name, None)
            if value:
                visit = _VISIT.get(type(value))
                parts += (token, visit(self, value) if visit else self._field(value))
        self._depth = depth
        return self._emit(tuple(parts), start)

    def _field(self, value: object) -> object:
        if isinstance(value, list):
            if isinstance(value[0], ast.stmt):
                return self._suite(value)
            # Not a generator, which would recurse on the C stack.
            return tuple([self._field(item) for item in value])
        visit = _VISIT.get(type(value))
        if visit:
            return visit(self, value)
        # A string here is a name that the node binds, so it is erased.
        return value if isinstance(value, int) else _NOTHING

    # Expressions.

    @_visits(type(None))
    def _absent(self, node: None) -> int:
        """A newer Python may leave out a part, as 3.15 does the value in `{**d for d in ds}`."""
        return _NOTHING

    @_visits(ast.Name)
    def _name(self, node: ast.Name) -> int:
        name, bound = node.id, self.scope.bound
        if type(node.ctx) is not _Load:
            bound.add(name)
            self.assigned.append(name)
        self.fingerprints.append(_NAME)
        self.tokens.append(LOCAL if name in bound else WORDS[name])
        return _NAME

    @_visits(ast.Constant, ast.MatchSingleton)
    def _constant(self, node: ast.Constant | ast.MatchSingleton) -> int:
        value = node.value
        fingerprint = _LITERALS[type(value)]
        self.fingerprints.append(fingerprint)
        self.tokens.append(literal_token(value))
        return fingerprint

    @_visits(ast.Attribute)
    def _attribute(self, node: ast.Attribute) -> int:
        fingerprints, owner = self.fingerprints, node.value
        if type(owner) is _Name:
            fingerprint, token = _ATTRIBUTES_OF_A_NAME[node.attr]
            fingerprints.append(_NAME)
            fingerprints.append(fingerprint)
            self.tokens.append(LOCAL if owner.id in self.scope.bound else WORDS[owner.id])
            self.tokens.append(token)
            return fingerprint
        start = len(fingerprints)
        parts = (_ATTRIBUTE, TOKENS[node.attr], _VISIT[type(owner)](self, owner))
        return self._emit(parts, start, WORDS[node.attr])

    @_visits(ast.Call)
    def _call(self, node: ast.Call) -> int:
        start = len(self.fingerprints)
        target, scope = node.func, self.scope
        if type(target) is _Name:
            name = target.id
            self.calls.append((name, ""))
            is_recursive = name == scope.own_name
            callee, token = _CALLEES[scope.called(name)]
            self.fingerprints.append(callee)
            self.tokens.append(token)
        elif type(target) is _Attribute and type(target.value) is _Name:
            name = target.attr
            self.calls.append((name, target.value.id))
            is_recursive = name == scope.own_name and scope.is_self(target)
            callee = self._leaf(_NAME, LOCAL) if is_recursive else self._attribute(target)
        else:
            is_recursive = False
            callee = _VISIT[type(target)](self, target)
        if is_recursive:
            scope.recurses = True
        arguments = self._all(node.args) if node.args else ()
        keywords = self._keywords(node.keywords, is_recursive) if node.keywords else ()
        return self._emit((_CALL, callee, arguments, keywords), start, _CALL_TOKEN)

    def _keywords(self, keywords: list[ast.keyword], is_recursive: bool) -> tuple[int, ...]:
        found = []
        for keyword in keywords:
            start = len(self.fingerprints)
            if keyword.arg is None:
                name = "**"
            elif is_recursive:  # The keyword is one of this function's own parameters.
                name = ERASED
            else:
                name = keyword.arg
            value = _VISIT[type(keyword.value)](self, keyword.value)
            token = WORDS[name] if keyword.arg and name else 0
            found.append(self._emit((_KEYWORD, TOKENS[name], value), start, token))
        return tuple(found)

    @_visits(ast.Expr, ast.Return, ast.Starred)
    def _wrapper(self, node: ast.Expr | ast.Return | ast.Starred) -> int:
        start = len(self.fingerprints)
        value = node.value
        wrapped = _VISIT[type(value)](self, value) if value else _NOTHING
        return self._emit((_KINDS[type(node)], wrapped), start)

    @_visits(ast.Tuple, ast.List, ast.Set)
    def _sequence(self, node: ast.Tuple | ast.List | ast.Set) -> int:
        start = len(self.fingerprints)
        return self._emit((_KINDS[type(node)], self._all(node.elts)), start)

    @_visits(ast.Await)
    def _await(self, node: ast.Await) -> int:
        """An `await` leaves no node, so that an async copy equals its original."""
        return _VISIT[type(node.value)](self, node.value)

    @_visits(ast.BinOp)
    def _binary(self, node: ast.BinOp) -> int:
        start = len(self.fingerprints)
        left = _VISIT[type(node.left)](self, node.left)
        right = _VISIT[type(node.right)](self, node.right)
        return self._emit((_KINDS[type(node.op)], left, right), start)

    @_visits(ast.UnaryOp)
    def _unary(self, node: ast.UnaryOp) -> int:
        start = len(self.fingerprints)
        operand = _VISIT[type(node.operand)](self, node.operand)
        return self._emit((_KINDS[type(node.op)], operand), start)

    @_visits(*ast.operator.__subclasses__())
    def _operator(self, node: ast.operator) -> int:
        """The operator of `+=` and the like is a part of its statement, and no node of its own."""
        return _KINDS[type(node)]

    @_visits(ast.Compare)
    def _compare(self, node: ast.Compare) -> int:
        start = len(self.fingerprints)
        if len(node.ops) > 1:
            operators = tuple([_KINDS[type(operator)] for operator in node.ops])
            return self._emit((operators, self._all((node.left, *node.comparators))), start)
        left, [right] = node.left, node.comparators
        operands = _VISIT[type(left)](self, left), _VISIT[type(right)](self, right)
        return self._emit(((_KINDS[type(node.ops[0])],), operands), start)

    @_visits(ast.Subscript)
    def _subscript(self, node: ast.Subscript) -> int:
        start = len(self.fingerprints)
        return self._emit((_KINDS[ast.Subscript], self._all((node.value, node.slice))), start)

    @_visits(ast.JoinedStr)
    def _f_string(self, node: ast.JoinedStr) -> int:
        start = len(self.fingerprints)
        return self._emit((_TEXT, self._all(formatted_parts(node))), start)

    @_visits(ast.MatchClass)
    def _class_pattern(self, node: ast.MatchClass) -> int:
        start = len(self.fingerprints)
        attributes = tuple(TOKENS[name] for name in node.kwd_attrs)
        parts = self._all((node.cls, *node.patterns, *node.kwd_patterns))
        return self._emit((_KINDS[ast.MatchClass], attributes, parts), start)

    # Nodes that branch. Each adds to `complexity` what radon adds.

    @_visits(ast.If)
    def _if(self, node: ast.If) -> int:
        self.complexity += 1
        start = len(self.fingerprints)
        test = _VISIT[type(node.test)](self, node.test)
        self._open_structure()
        body = self._suite(node.body)
        if not node.orelse:
            otherwise: tuple[int, ...] = ()
            self._depth -= 1
        elif type(node.orelse[0]) is ast.If and node.orelse[0].col_offset == node.col_offset:
            # An `elif`. It is about to be counted as an `if`, but costs nothing for its depth.
            self._depth -= 1
            self.cognitive -= self._depth
            self.structures -= 1
            otherwise = self._suite(node.orelse)
        else:
            otherwise = self._else(node.orelse)
            self._depth -= 1
        return self._emit((_IF, test, body, otherwise), start, _IF_TOKEN)

    @_visits(ast.IfExp)
    def _conditional(self, node: ast.IfExp) -> int:
        self.complexity += 1
        return self._any_node(node, nests_from="body")

    @_visits(ast.BoolOp)
    def _boolean(self, node: ast.BoolOp) -> int:
        self.complexity += len(node.values) - 1
        if ast.BoolOp in map(type, node.values):
            # The inner ones will add their own runs when they are visited.
            inner = [value for value in node.values if isinstance(value, ast.BoolOp)]
            self.cognitive += operator_runs(node) - sum(map(operator_runs, inner))
        else:
            self.cognitive += 1
        start = len(self.fingerprints)
        return self._emit((_KINDS[type(node.op)], self._all(node.values)), start)

    @_visits(ast.For, ast.AsyncFor, ast.While)
    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> int:
        self.complexity += 2 if node.orelse else 1
        start = len(self.fingerprints)
        if isinstance(node, ast.While):
            head = self._all((node.test,))
        else:
            head = self._all((node.target, node.iter))
        self._open_structure()
        parts = (_LOOP, head, self._suite(node.body), self._else(node.orelse))
        self._depth -= 1
        return self._emit(parts, start)

    @_visits(ast.comprehension)
    def _clause(self, node: ast.comprehension) -> int:
        """It leaves its structure open for the rest of the comprehension."""
        self.complexity += 1 + len(node.ifs)
        self.cognitive += len(node.ifs)
        start = len(self.fingerprints)
        source = _VISIT[type(node.iter)](self, node.iter)
        self._open_structure()
        return self._emit((_CLAUSE, (source, *self._all((node.target, *node.ifs)))), start)

    @_visits(ast.Try, ast.TryStar)
    def _try(self, node: ast.Try | ast.TryStar) -> int:
        self.complexity += len(node.handlers)
        start = len(self.fingerprints)
        parts: list[object] = [_KINDS[type(node)], TOKENS["body"], self._suite(node.body)]
        if node.handlers:
            parts += (TOKENS["handlers"], self._all(node.handlers))
        if node.orelse:
            self.complexity += 1
            self._depth += 1
            parts += (TOKENS["orelse"], self._else(node.orelse))
            self._depth -= 1
        if node.finalbody:
            parts += (TOKENS["finalbody"], self._suite(node.finalbody))
        return self._emit(tuple(parts), start)

    @_visits(ast.ExceptHandler)
    def _handler(self, node: ast.ExceptHandler) -> int:
        if node.name:
            self.scope.bound.add(node.name)
        return self._any_node(node, nests_from="body")

    @_visits(ast.Match)
    def _match(self, node: ast.Match) -> int:
        self.complexity += len(node.cases)
        if any(_catches_all(case.pattern) for case in node.cases):
            self.complexity -= 1
        self.cognitive += sum(case.guard is not None for case in node.cases)
        return self._any_node(node, nests_from="cases")

    @_visits(ast.Assert)
    def _assert(self, node: ast.Assert) -> int:
        # radon counts the statement, and nothing inside it.
        complexity = self.complexity + 1
        fingerprint = self._any_node(node)
        self.complexity = complexity
        return fingerprint

    # Nodes that bind names.

    @_visits(ast.Assign)
    def _assign(self, node: ast.Assign) -> int:
        start = len(self.fingerprints)
        targets: tuple[int, ...]
        if len(node.targets) == 1:
            only = node.targets[0]
            targets = (_VISIT[type(only)](self, only),)
        else:
            targets = self._all(node.targets)
        value = _VISIT[type(node.value)](self, node.value)
        return self._emit((_ASSIGN, targets, value), start, _ASSIGN_TOKEN)

    @_visits(ast.AnnAssign)
    def _annotated(self, node: ast.AnnAssign) -> int:
        if node.value is None:
            return _NOTHING
        start = len(self.fingerprints)
        target, value = self._all((node.target, node.value))
        return self._emit((_ASSIGN, (target,), value), start, _ASSIGN_TOKEN)

    @_visits(ast.NamedExpr)
    def _assignment_expression(self, node: ast.NamedExpr) -> int:
        self.scope.bind_in_function(node.target.id)
        return self._any_node(node)

    @_visits(ast.With, ast.AsyncWith)
    def _with(self, node: ast.With | ast.AsyncWith) -> int:
        start = len(self.fingerprints)
        return self._emit((_WITH, self._all(node.items), self._suite(node.body)), start)

    @_visits(ast.MatchAs, ast.MatchStar, ast.MatchMapping)
    def _capture(self, node: ast.MatchAs | ast.MatchStar | ast.MatchMapping) -> int:
        name = node.rest if isinstance(node, ast.MatchMapping) else node.name
        if name:
            self.scope.bound.add(name)
        return self._any_node(node)

    @_visits(ast.Global)
    def _global(self, node: ast.Global) -> int:
        self.scope.declare_global(node.names)
        return self._any_node(node)

    @_visits(ast.Import, ast.ImportFrom)
    def _import(self, node: ast.Import | ast.ImportFrom) -> int:
        start = len(self.fingerprints)
        for alias in node.names:
            self.scope.bind_import(alias)
            self._leaf(_NAME, WORDS[alias.name])
        return self._emit((_KINDS[type(node)], len(node.names)), start)

    @_visits(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    def _definition(self, node: Definition) -> int:
        self.scope.bound.add(node.name)
        self.definitions.append(node)
        self.definition_depths.append(self._depth)
        fingerprint = _CLASS if isinstance(node, ast.ClassDef) else _DEF
        return self._leaf(fingerprint, STRUCTURE[fingerprint])

    @_visits(ast.Lambda)
    def _lambda(self, node: ast.Lambda) -> int:
        outer = self.scope.enter(node.args)
        self._depth += 1
        fingerprint = self._any_node(node)
        self._depth -= 1
        self.scope.bound = outer
        return fingerprint

    @_visits(ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> int:
        start = len(self.fingerprints)
        outer = self.scope.enter()
        # The clauses go first, because they bind the names that the element uses.
        clauses = self._all(node.generators)
        if isinstance(node, ast.DictComp):
            element = self._all((node.key, node.value))
        else:
            element = self._all((node.elt,))
        self._depth -= len(clauses)
        self.scope.bound = outer
        return self._emit((_KINDS[type(node)], element, clauses), start)


def _catches_all(pattern: ast.pattern) -> bool:
    return isinstance(pattern, ast.MatchAs) and pattern.pattern is None


def _callee(kept_name: str) -> tuple[int, int]:
    """The fingerprint and the token of a name that is called."""
    if kept_name == ERASED:
        return _NAME, LOCAL
    return pack(hash((_CALLED, TOKENS[kept_name])), 1), WORDS[kept_name]


def _attribute_of_a_name(attribute: str) -> tuple[int, int]:
    """The fingerprint and the token of `name.attribute`."""
    return pack(hash((_ATTRIBUTE, TOKENS[attribute], _NAME)), 2), WORDS[attribute]


def _counted_fields(node_type: type[ast.AST]) -> list[tuple[str, int]]:
    return [(name, TOKENS[name]) for name in node_type._fields if name not in _SKIPPED_FIELDS]


def _with_subclasses(base: type) -> list[type]:
    found = [base]
    child: type
    for child in base.__subclasses__():
        found += _with_subclasses(child)
    return found


_CALLEES = Memo(_callee)
_ATTRIBUTES_OF_A_NAME = Memo(_attribute_of_a_name)
_FIELDS = Memo(_counted_fields)
_KINDS = {node_type: TOKENS[f"<{node_type.__name__}>"] for node_type in _with_subclasses(ast.AST)}
_VISIT.update({node_type: Walk._any_node for node_type in _KINDS if node_type not in _VISIT})
