"""Which called names are erased: those that a rename inside the function would change."""

import ast

from pytest_gates.code.parse.syntax import FunctionNode, as_function, parameters

ERASED = ""
_ANONYMOUS = as_function([])
_ANONYMOUS.name = ""


class Scope:
    """The names of one function, learnt while its body is walked."""

    __slots__ = (
        "_kept_names",
        "bound",
        "declared_global",
        "imported",
        "locals",
        "own_name",
        "recurses",
        "self_names",
    )

    def __init__(
        self,
        function: FunctionNode,
        outer: "Scope | None",
        *,
        is_method: bool,
        as_copy: bool = False,
    ) -> None:
        """`outer` is the enclosing function's. `as_copy` sees the body as if under another name."""
        parameter_names = parameters(function.args)
        self.own_name = "" if as_copy else function.name
        self.recurses = False
        self.locals: set[str] = {self.own_name, *parameter_names}
        self.declared_global: set[str] = set()
        # From the name that an import has here to the one that it has where it comes from.
        self.imported: dict[str, str] = {}
        if outer:
            self._inherit(outer)
        # The same set as `locals`, except inside a lambda or a comprehension, which has more names.
        self.bound = self.locals

        self._kept_names: set[str] = set()
        self.self_names = ["self", "cls"]
        if is_method:
            self.self_names += parameter_names[:1]

    @classmethod
    def anonymous(cls) -> "Scope":
        """The scope of statements that are in no function."""
        return cls(_ANONYMOUS, None, is_method=False)

    def called(self, name: str) -> str:
        """The name to keep for a call, or `ERASED`."""
        if name in self.imported:
            return self.imported[name]
        if name in self.bound and name not in self.declared_global:
            return ERASED
        self._kept_names.add(name)
        return name

    def is_self(self, target: ast.Attribute) -> bool:
        """Whether `target` is an attribute of the function's own instance or class."""
        return isinstance(target.value, ast.Name) and target.value.id in self.self_names

    def enter(self, arguments: ast.arguments | None = None) -> set[str]:
        """Open a lambda or a comprehension. Put the result back in `bound` to close it."""
        outer = self.bound
        self.bound = outer.copy()
        if arguments:
            self.bound.update(parameters(arguments))
        return outer

    def bind_in_function(self, name: str) -> None:
        """Bind a name for the whole function, as `:=` does even inside a comprehension."""
        self.locals.add(name)

    def bind_import(self, alias: ast.alias) -> None:
        """An import names a function from elsewhere, so a call keeps the name that it has there."""
        self.imported[alias.asname or alias.name] = alias.name

    def declare_global(self, names: list[str]) -> None:
        self.declared_global.update(name for name in names if name != self.own_name)

    def kept_a_local(self) -> bool:
        """Whether the last walk met a call before the binding of its name, and so kept the name."""
        kept = self._kept_names - self.declared_global
        self._kept_names = set()
        return not kept.isdisjoint(self.locals) or not kept.isdisjoint(self.imported)

    def close(self) -> None:
        """Leave only what nested functions inherit."""
        self.locals -= self.declared_global

    def _inherit(self, outer: "Scope") -> None:
        for name, original in outer.imported.items():
            if name not in self.locals:  # A parameter hides an import.
                self.imported[name] = original
        self.locals |= outer.locals
