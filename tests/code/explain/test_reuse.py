"""The statement that imports a function."""

import pytest

SOURCE = """#!/usr/bin/env python
from acme.cloud import client

def total():
    def inner(): ...

class Cart:
    class Line:
        def cost(self): ...
"""


def statement(tree, path, name="total", others=()):
    tree.write({**dict.fromkeys(others, ""), path: SOURCE})
    matches = tree.gates("find", name, "--format", "json").json["matches"]
    [found] = [match for match in matches if match["id"].endswith(f"::{name}")]
    return found["import"]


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
        ("acme/cloud/cart.py", ["acme/cloud/__init__.py"], "acme.cloud.cart"),
        ("apps/my-shop/shop/cart.py", ["apps/my-shop/pyproject.toml"], "shop.cart"),
    ],
)
def test_the_module_is_named_from_where_imports_start(tree, path, others, module):
    assert statement(tree, path, others=others) == f"from {module} import total"


def test_a_root_inside_a_package_is_part_of_the_name(tree, monkeypatch):
    tree.write({"shop/gates.toml": ""})
    monkeypatch.chdir(tree.root / "shop")
    found = statement(tree, "shop/cart.py", others=["shop/__init__.py"])
    assert found == "from shop.cart import total"


def test_a_method_is_reached_through_its_outermost_class(tree):
    assert statement(tree, "cart.py", "Cart.Line.cost") == "from cart import Cart"


def test_a_nested_function_has_no_import(tree):
    assert statement(tree, "cart.py", "total.inner") is None


@pytest.mark.parametrize("path", ["bin/tool", "my-tool.py", "shop/__main__.py", "class.py"])
def test_a_script_has_no_import(tree, path):
    assert statement(tree, path) is None
