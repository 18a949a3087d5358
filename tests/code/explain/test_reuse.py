"""The statement that imports a function."""

import pytest

from pytest_gates.code.explain.reuse import import_statement
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config

SOURCE = """#!/usr/bin/env python

def total():
    def inner(): ...

class Cart:
    class Line:
        def cost(self): ...
"""


def statement(root, path, name="total", others=()):
    for file, text in {**dict.fromkeys(others, ""), path: SOURCE}.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(text)
    scan = check(Tree(root), Rules(Config(root))).scan
    return import_statement(scan.by_id[f"{path}::{name}"], scan)


@pytest.mark.parametrize(
    ("path", "others", "module"),
    [
        ("cart.py", [], "cart"),
        ("shop/__init__.py", [], "shop"),
        ("src/shop/cart.py", ["src/shop/__init__.py"], "shop.cart"),
        ("src/cart.py", ["src/__init__.py"], "src.cart"),
        ("src/space/shop/cart.py", ["src/space/shop/__init__.py"], "space.shop.cart"),
        ("shop/tools/cart.py", [], "shop.tools.cart"),
        ("shop/lib/cart.py", ["shop/__init__.py"], "shop.lib.cart"),
        ("backend/shop/cart.py", ["backend/shop/__init__.py"], "shop.cart"),
        ("apps/my-shop/shop/cart.py", ["apps/my-shop/pyproject.toml"], "shop.cart"),
    ],
)
def test_the_module_is_named_from_where_imports_start(tmp_path, path, others, module):
    assert statement(tmp_path, path, others=others) == f"from {module} import total"


def test_a_root_inside_a_package_is_part_of_the_name(tmp_path):
    found = statement(tmp_path / "shop", "cart.py", others=["__init__.py"])
    assert found == "from shop.cart import total"


def test_a_method_is_reached_through_its_outermost_class(tmp_path):
    assert statement(tmp_path, "cart.py", "Cart.Line.cost") == "from cart import Cart"


def test_a_nested_function_has_no_import(tmp_path):
    assert statement(tmp_path, "cart.py", "total.inner") is None


@pytest.mark.parametrize("path", ["bin/tool", "my-tool.py", "shop/__main__.py", "class.py"])
def test_a_script_has_no_import(tmp_path, path):
    assert statement(tmp_path, path) is None
