"""A run's folder in an S3 bucket, where one completed upload publishes a file.

Keys, region and endpoint come from AWS's own variables and files, on each machine that needs them.
"""

from __future__ import annotations

import contextlib
import errno
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from pipeline.store.folder import Content, Entry
from solvers.errors import InputError

if TYPE_CHECKING:
    import pyarrow.fs


@dataclass(frozen=True)
class Bucket:
    root: str
    """`bucket/path`, with no slash at its end."""

    @classmethod
    def parse(cls, location: str) -> Bucket:
        """From what follows `s3://`. A refusal does not repeat it, as it may hold a secret."""
        root = "/".join(filter(None, location.split("/")))
        if not re.fullmatch(r"[\w.-]+(/[^?*\[]+)?", root):
            raise InputError(
                "An S3 address is s3://BUCKET/PATH, with no keys, options or wildcards. Put keys "
                "in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server in AWS_ENDPOINT_URL."
            )
        return cls(root)

    def __str__(self) -> str:
        return f"s3://{self.root}"

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def arrow_filesystem(self) -> pyarrow.fs.FileSystem:
        import pyarrow.fs

        with self._s3() as s3:
            return pyarrow.fs.PyFileSystem(pyarrow.fs.FSSpecHandler(s3))

    def children(self) -> list[str]:
        with self._s3() as s3, contextlib.suppress(FileNotFoundError):
            paths = [path.rstrip("/") for path in s3.ls(self.root)]
            return sorted(path.removeprefix(f"{self.root}/") for path in paths if path != self.root)
        return []

    def files(self, under: str) -> dict[str, Entry]:
        with self._s3() as s3, contextlib.suppress(FileNotFoundError):
            return {
                path.removeprefix(f"{self.root}/"): Entry(
                    info["size"], info["LastModified"].timestamp()
                )
                for path, info in s3.find(self.path(under), detail=True).items()
                # Some servers list a folder, even this one, as an empty file.
                if path.startswith(f"{self.path(under)}/") and not path.endswith("/")
            }
        return {}

    def exists(self, name: str) -> bool:
        # s3fs's `isfile` would answer no when it is the server that fails.
        with self._s3() as s3, contextlib.suppress(FileNotFoundError):
            return s3.info(self.path(name))["type"] == "file"
        return False

    def open(self, name: str) -> BinaryIO:
        with self._s3() as s3:
            return s3.open(self.path(name), "rb", cache_type="none")

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        paths, whole = [self.path(name) for name in names], [None] * len(names)
        contents = {}
        with self._s3() as s3:
            answers = s3.cat_ranges(paths, whole, whole, on_error="return") if names else []
            for name, answer in zip(names, answers, strict=True):
                if isinstance(answer, bytes):
                    contents[name] = answer
                elif not isinstance(answer, FileNotFoundError):
                    raise answer
        return contents

    def write(self, files: Mapping[str, Content], durable: bool = True) -> None:
        with self._s3() as s3:
            for name, content in files.items():
                s3.pipe_file(self.path(name), b"".join(content))

    def flush(self, names: Sequence[str]) -> None:
        """An upload is durable once it has completed."""

    def remove(self, names: Sequence[str]) -> None:
        if names:
            with self._s3() as s3, contextlib.suppress(FileNotFoundError):
                s3.rm([self.path(name) for name in names])

    def remove_tree(self, under: str) -> None:
        self.remove(list(self.files(under)))

    def free_space(self) -> int | None:
        return None

    @contextlib.contextmanager
    def _s3(self) -> Iterator[Any]:
        try:
            import s3fs
            from botocore.exceptions import BotoCoreError, ClientError
        except ImportError:
            raise InputError("S3 needs an extra: pip install 'gamesweep[s3]'") from None
        try:
            # Cached listings would hide what the workers write.
            yield s3fs.S3FileSystem(use_listings_cache=False)
        except (BotoCoreError, ClientError) as error:
            raise OSError(errno.EIO, str(error), str(self)) from None
