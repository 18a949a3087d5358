"""`gates lsp`, through pygls's client over standard input and output."""

import asyncio
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from pytest_gates.cli.main import main

from helpers import BOTH_GATES, allowlist, branchy, copy

GATES = str(Path(sys.executable).with_name("gates"))
PATIENCE = 60


class Editor:
    def __init__(self, root):
        self.root = root
        self.client = LanguageClient("test", "1")
        self._heard = asyncio.Queue()
        self._version = 0
        for method in (types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, types.WINDOW_SHOW_MESSAGE):
            self.client.feature(method)(lambda sent: self._heard.put_nowait(sent))

    def uri(self, path):
        return (self.root / path).as_uri()

    def open(self, path, text):
        document = types.TextDocumentItem(self.uri(path), "python", self._version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(document))

    def change(self, path, text):
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(version=self._version, uri=self.uri(path))
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def close(self, path):
        document = types.TextDocumentIdentifier(self.uri(path))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    async def heard(self):
        return await asyncio.wait_for(self._heard.get(), PATIENCE)

    async def diagnostics(self, path):
        """Those of the very next message."""
        sent = await self.heard()
        assert sent.uri == self.uri(path)
        return list(sent.diagnostics)


@asynccontextmanager
async def editing(root, encoding="utf-16"):
    editor = Editor(root)
    await editor.client.start_io(GATES, "lsp")
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    start = types.InitializeParams(
        types.ClientCapabilities(general=general), root_uri=root.as_uri()
    )
    try:
        await editor.client.initialize_async(start)
        editor.client.initialized(types.InitializedParams())
        yield editor
    finally:
        await editor.client.shutdown_async(None)
        editor.client.exit(None)
        await editor.client.stop()


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "my café"
    root.mkdir()
    (root / "pyproject.toml").write_text(BOTH_GATES)
    (root / "a.py").write_text(copy("one"))
    (root / "b.py").write_text("")
    return root


def test_a_session_of_typing_and_of_changes_on_disk(root):
    async def session():
        async with editing(root) as editor:
            editor.open("b.py", "")
            assert await editor.diagnostics("b.py") == []

            editor.change("b.py", "\n\n" + copy("two"))
            [found] = await editor.diagnostics("b.py")
            assert (found.code, found.severity, found.range.start.line) == ("near-copy", 1, 3)
            assert found.message.startswith("Like one (a.py:2): 2 similar functions")
            [link] = found.related_information
            assert (link.location.uri, link.location.range.start.line) == (editor.uri("a.py"), 1)

            # Nothing is sent for the half-typed file, and its last sound text still counts.
            editor.change("b.py", copy("two") + "def three(")
            editor.open("a.py", copy("one"))
            assert [found.code for found in await editor.diagnostics("a.py")] == ["near-copy"]
            editor.close("a.py")
            assert await editor.diagnostics("a.py") == []

            editor.change("b.py", copy("two") + branchy("tangled", 11))
            codes = [found.code for found in await editor.diagnostics("b.py")]
            assert codes == ["near-copy", "too-complex"]

            # The editor says nothing of this one.
            (root / "allowlist.yaml").write_text(allowlist(["a.py::one", "b.py::two"]))
            assert [found.code for found in await editor.diagnostics("b.py")] == ["too-complex"]

            (root / "pyproject.toml").write_text(BOTH_GATES + "maks = 3\n")
            editor.change("b.py", copy("two"))
            assert await editor.diagnostics("b.py") == []
            assert "could not check: pyproject.toml:5" in (await editor.heard()).message

    asyncio.run(session())
    assert (root / "b.py").read_text() == ""


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-16", 27), pytest.param("utf-8", 30, marks=pytest.mark.slow)]
)
def test_positions_count_in_the_editors_units_and_lines(root, encoding, end):
    text = "# \u2028 \x0c \x85" + copy("é").replace("rate):", "rate):  # 🙂").replace("items", "i")
    text = text.replace("def é(", "def éxample(").replace("\n", "\r\n")

    async def session():
        async with editing(root, encoding) as editor:
            editor.open("b.py", text)
            return await editor.diagnostics("b.py")

    [found] = asyncio.run(session())
    assert found.range == types.Range(types.Position(1, 0), types.Position(1, end))


def test_a_credential_is_masked_in_diagnostics_and_in_messages(root):
    token = "ghp_" + "a1B2" * 9
    (root / "a.py").write_text(copy(token))
    (root / f"{token}.py").write_text("def (")

    async def session():
        async with editing(root) as editor:
            editor.open("b.py", copy("two"))
            return await editor.diagnostics("b.py"), await editor.heard()

    [found], told = asyncio.run(session())
    for text in (found.message, found.related_information[0].message, told.message):
        assert "[masked]" in text
        assert token not in text


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pygls", None)
    assert main(["lsp"]) == 2
    assert 'pytest-gates[lsp]"' in capsys.readouterr().err
