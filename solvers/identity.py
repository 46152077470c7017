"""Checksums of the running source code, so that cached results are not reused after an edit."""

import ast
import functools
import hashlib
import sys
from importlib.util import resolve_name
from pathlib import Path


def digest(content: object) -> str:
    """Return a short checksum of the `repr` of `content`."""
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


@functools.cache
def source_digests(*packages: str) -> dict[str, str]:
    """Return a checksum for each source file of the packages.

    The files are read once, as Python reads them: a later edit does not reach a running process.
    """
    digests = {}
    for package in packages:
        root = Path(str(sys.modules[package].__file__)).parent
        for path in root.rglob("*.py"):
            name = Path(*package.split("."), path.relative_to(root))
            if all(part.isidentifier() for part in name.with_suffix("").parts):
                digests[name.as_posix()] = digest(path.read_bytes().splitlines())
    return dict(sorted(digests.items()))


def module_digest(module: str) -> str:
    """Return a checksum of a solver module and all that it imports from `solvers`, at any depth."""
    files: set[str] = set()
    waiting = [module]
    while waiting:
        if (file := _file_of(waiting.pop())) and file not in files:
            files.add(file)
            waiting += _imported_modules(file)
    return digest([(file, source_digests("gamesweep.solvers")[file]) for file in sorted(files)])


def _file_of(module: str) -> str | None:
    stem, files = module.replace(".", "/"), source_digests("gamesweep.solvers")
    return next((file for file in (f"{stem}.py", f"{stem}/__init__.py") if file in files), None)


@functools.cache
def _imported_modules(file: str) -> list[str]:
    """List the modules that a source file imports, or imports a name from."""
    package = ".".join(Path(file).parts[:-1])
    names = []
    source = Path(__file__).parent / Path(file).relative_to("gamesweep/solvers")
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            imported = (f"{base}.{alias.name}" for alias in node.names)
            names += [name if _file_of(name) else base for name in imported]
    return names
