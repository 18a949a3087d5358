"""What really differs between two functions, found by walking their trees side by side."""

import ast
import math
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from pytest_gates.code.explain.alignment import Aligner, as_scored
from pytest_gates.code.explain.excerpts import Excerpt, Located
from pytest_gates.code.explain.likeness import Likeness, sync_type
from pytest_gates.code.explain.nesting import Opening
from pytest_gates.code.explain.versions import Side, Version
from pytest_gates.code.parse.syntax import Definition, FunctionNode, deep_recursion, formatted_parts

# "local" is a consistent rename. "variable" is another local used in the same place.
# "nesting" is a level that only one side has, and "layout" is such a level that changes nothing.
Kind = Literal[
    "literal", "name", "local", "variable", "code", "extra", "argument", "nesting", "layout"
]

_IGNORED_FIELDS = frozenset(
    {
        "ctx",
        "kind",
        "type_comment",
        "annotation",
        "returns",
        "is_async",
        "type_params",
        "str",
        "decorator_list",
    }
)
_BINDING_FIELDS = frozenset({"name", "asname", "rest"})
# Python refuses to write a huge integer in decimal.
_MAX_DECIMAL_BITS = 1000


class Difference(NamedTuple):
    """One place where two functions differ. What only one of them has, has one side."""

    kind: Kind
    left: Side | None
    right: Side | None
    # Whether it lies in a nested definition, which the score leaves out.
    is_nested: bool = False


def find_differences(left: Excerpt, right: Excerpt) -> list[Difference]:
    """The differences in default values, and then those in the statements."""
    likeness = Likeness()
    with deep_recursion():
        found = _differences(left, right, likeness, keep_names=False)
        if _misuses(found):
            # A local may have been taken for a rename, where it was another variable.
            by_name = _differences(left, right, likeness, keep_names=True)
            return min(by_name, found, key=_misuses)
    return found


def _differences(
    left: Excerpt, right: Excerpt, likeness: Likeness, *, keep_names: bool
) -> list[Difference]:
    comparison = _Comparison(left, right, likeness)
    if keep_names:
        comparison.pair_namesakes()
    if left.is_whole:
        comparison.compare_defaults(left.node, right.node)
    comparison.compare_suites(left.statements, right.statements)
    return comparison.found


def _misuses(differences: list[Difference]) -> float:
    """How many uses of a local break the renames. `x / x` tells a reader nothing, so is worst."""
    sides = [(found.left, found.right) for found in differences if found.kind == "variable"]
    if any(one and other and one.text == other.text for one, other in sides):
        return math.inf
    return len(sides)


class _Comparison:
    """Collects the differences in `found`.

    A method that returns a boolean says whether all is accounted for. False means a difference in
    a part with no place of its own, such as an operator, which the node around it must report.
    """

    def __init__(self, left: Excerpt, right: Excerpt, likeness: Likeness) -> None:
        self.found: list[Difference] = []
        self._left = Version(left)
        self._right = Version(right)
        self._likeness = likeness
        self._aligner = Aligner(self._left.fingerprints | self._right.fingerprints, likeness)
        # Positions inside an f-string differ between Python versions, so all of it is marked.
        self._open_f_strings: tuple[ast.AST, ast.AST] | None = None

    def pair_namesakes(self) -> None:
        """Take each local that both functions have to be the same variable."""
        for name in self._left.locals & self._right.locals:
            self._left.renames[name] = self._right.renames[name] = name

    def compare_defaults(self, left: FunctionNode, right: FunctionNode) -> None:
        """The score leaves them out, but they keep one function from replacing the other."""
        left_defaults, right_defaults = _defaults(left), _defaults(right)
        if len(left_defaults) == len(right_defaults):
            for one, other in zip(left_defaults, right_defaults, strict=True):
                self._compare(one, other)

    def compare_suites(self, left: list[ast.stmt], right: list[ast.stmt]) -> None:
        pairs, (left_opened, right_opened) = self._aligner.align(left, right)
        for opening in left_opened:
            self.found.append(Difference(_kind_of(opening), self._left.level(opening), None))
        for opening in right_opened:
            self.found.append(Difference(_kind_of(opening), None, self._right.level(opening)))
        self._compare_pairs(pairs, "extra")

    def _compare_pairs(self, pairs: Iterable[tuple[Any, Any]], unpaired: Kind) -> None:
        for one, other in pairs:
            if one and other:
                self._compare(one, other)
            elif one:
                self.found.append(Difference(unpaired, self._left.side(one), None))
            else:
                self.found.append(Difference(unpaired, None, self._right.side(other)))

    def _compare_calls(self, one: ast.Call, other: ast.Call) -> None:
        """Calls whose arguments do not line up."""
        self._compare(one.func, other.func)
        if len(one.args) == len(other.args):
            self._compare_lists(one.args, other.args)
        else:
            self._compare_pairs(self._likeness.pair(one.args, other.args)[1], "argument")
        unclaimed = list(other.keywords)
        for keyword in one.keywords:
            namesake = next((found for found in unclaimed if found.arg == keyword.arg), None)
            if namesake:
                unclaimed.remove(namesake)
            self._compare_pairs([(keyword, namesake)], "argument")
        self._compare_pairs([(None, keyword) for keyword in unclaimed], "argument")

    def _compare(self, one: Any, other: Any) -> bool:
        one, other = as_scored(one), as_scored(other)
        shared_type = type(one) if type(one) is type(other) else None
        if shared_type is ast.Name:
            self._compare_names(one, other)
        elif shared_type is ast.Constant:
            self._compare_literals(one, other)
        elif _differ_as_signed_literals(one, other):
            self._note("literal", one, other)
        elif shared_type is ast.Attribute and self._are_other_constants(one, other):
            self._note("name", one, other, ast.unparse(one), ast.unparse(other))
        elif shared_type is ast.JoinedStr and not self._open_f_strings:
            self._open_f_strings = (one, other)
            self._compare_structure(one, other)
            self._open_f_strings = None
        else:
            return self._compare_structure(one, other)
        return True

    def _compare_structure(self, one: ast.AST, other: ast.AST) -> bool:
        first_new = len(self.found)
        if sync_type(one) is sync_type(other) and self._compare_fields(one, other):
            if isinstance(one, Definition):
                inside = self.found[first_new:]
                self.found[first_new:] = [found._replace(is_nested=True) for found in inside]
            return True
        if not (isinstance(one, Located) and isinstance(other, Located)):
            return False
        # The whole node differs, so what differs inside it is no news.
        del self.found[first_new:]
        self._note("code", one, other)
        return True

    def _compare_fields(self, one: Any, other: Any) -> bool:
        if isinstance(one, ast.JoinedStr):
            return self._compare_values(formatted_parts(one), formatted_parts(other))
        if isinstance(one, ast.Attribute) and self._are_both_recursive(one, other):
            return self._compare(one.value, other.value)
        if self._have_extra_arguments(one, other):
            self._compare_calls(one, other)
            return True
        if isinstance(one, Definition):
            self._left.add_locals_of(one)
            self._right.add_locals_of(other)
        fields = [name for name in one._fields if name not in _IGNORED_FIELDS]
        # A list, so that every field is compared. A generator would also recurse on the C stack.
        accounted_for = [self._compare_field(name, one, other) for name in fields]
        return all(accounted_for)

    def _compare_field(self, name: str, one: ast.AST, other: ast.AST) -> bool:
        left, right = getattr(one, name, None), getattr(other, name, None)
        if _binds_a_local(one, name):
            return (left is None) == (right is None)
        return self._compare_values(left, right)

    def _compare_values(self, left: Any, right: Any) -> bool:
        if isinstance(left, ast.AST) and isinstance(right, ast.AST):
            return self._compare(left, right)
        if isinstance(left, list) and isinstance(right, list):
            return self._compare_lists(left, right)
        return bool(left == right)

    def _compare_lists(self, left: list[Any], right: list[Any]) -> bool:
        items = left or right
        if items and isinstance(items[0], ast.stmt):
            self.compare_suites(left, right)
            return True
        if len(left) != len(right):
            return False
        pairs = zip(left, right, strict=True)
        accounted_for = [self._compare_values(one, other) for one, other in pairs]
        return all(accounted_for)

    def _compare_names(self, one: ast.Name, other: ast.Name) -> None:
        left, right = one.id, other.id
        if left not in self._left.locals or right not in self._right.locals:
            if left != right:
                self._note("name", one, other, left, right)
        elif self._is_consistent_rename(left, right):
            self._left.renames[left] = right
            self._right.renames[right] = left
            if left != right:
                self._note("local", one, other, left, right)
        else:
            self._note("variable", one, other, left, right)

    def _compare_literals(self, one: ast.Constant, other: ast.Constant) -> None:
        # The types count, because 1 == 1.0 == True.
        if type(one.value) is not type(other.value) or one.value != other.value:
            self._note("literal", one, other, _spell(one.value), _spell(other.value))

    def _is_consistent_rename(self, left: str, right: str) -> bool:
        """Whether neither local has stood for a third one so far."""
        return (
            self._left.renames.get(left, right) == right
            and self._right.renames.get(right, left) == left
        )

    def _are_other_constants(self, one: ast.Attribute, other: ast.Attribute) -> bool:
        """Such as `sql.OR` and `sql.XOR`: values that could be passed in."""
        are_foreign = self._left.is_foreign(one) and self._right.is_foreign(other)
        return are_foreign and one.attr != other.attr

    def _have_extra_arguments(self, one: Any, other: Any) -> bool:
        """Whether they are calls, and one has arguments that the other lacks."""
        if not isinstance(one, ast.Call) or self._open_f_strings:
            return False
        if not self._likeness.can_pair(one.args, other.args):
            return False
        return len(one.args) != len(other.args) or len(one.keywords) != len(other.keywords)

    def _are_both_recursive(self, one: ast.Attribute, other: ast.Attribute) -> bool:
        return self._left.is_itself(one) and self._right.is_itself(other)

    def _note(
        self,
        kind: Kind,
        one: ast.AST,
        other: ast.AST,
        left_text: str | None = None,
        right_text: str | None = None,
    ) -> None:
        """Record a difference. A side with no text is quoted from the source."""
        if self._open_f_strings:
            one, other = self._open_f_strings
        left = self._left.side(one, left_text)
        right = self._right.side(other, right_text)
        self.found.append(Difference(kind, left, right))


def _kind_of(opening: Opening) -> Kind:
    return "layout" if opening.kind == "dedent" else "nesting"


def _differ_as_signed_literals(one: ast.AST, other: ast.AST) -> bool:
    return type(one) is not type(other) and _is_literal(one) and _is_literal(other)


def _is_literal(node: ast.AST) -> bool:
    """Python parses `-1` as an operation."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node = node.operand
    return isinstance(node, ast.Constant)


def _defaults(function: FunctionNode) -> list[ast.expr]:
    return [*function.args.defaults, *filter(None, function.args.kw_defaults)]


def _binds_a_local(node: ast.AST, field: str) -> bool:
    """Whether the field holds a name that the function is free to choose."""
    if isinstance(node, ast.arg):
        return True
    if isinstance(node, ast.alias):
        return field == "asname"
    return field in _BINDING_FIELDS


def _spell(value: object) -> str:
    if isinstance(value, int) and value.bit_length() > _MAX_DECIMAL_BITS:
        return hex(value)
    return repr(value)
