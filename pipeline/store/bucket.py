"""A run's folder in an S3 bucket, where a file appears only when its upload has completed.

Credentials, region and endpoint come from the standard AWS environment variables and config files
of each machine.
"""

from __future__ import annotations

import contextlib
import errno
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from gamesweep.pipeline.store.folder import Content, FileInfo, RangeReader, StorageError, is_ignored
from gamesweep.solvers.errors import InputError

_DELETES_PER_REQUEST = 1000


@dataclass(frozen=True)
class Bucket:
    root: str
    """`bucket/path`, with no slash at its end."""

    @classmethod
    def parse(cls, location: str) -> Bucket:
        """Parse the text after `s3://`. Errors never quote the text, which may hold a secret."""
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

    def has_plain_path(self) -> bool:
        return False

    def identity(self) -> list[str]:
        return [str(self)]

    def children(self) -> list[str]:
        with self._s3() as s3, contextlib.suppress(FileNotFoundError):
            names = (path.removeprefix(self.root).strip("/") for path in s3.ls(self.root))
            return sorted(name for name in names if name and not is_ignored(name))
        return []

    def files(self, under: str, ignored: bool = False) -> dict[str, FileInfo]:
        with self._s3() as s3, contextlib.suppress(FileNotFoundError):
            found = s3.find(self.path(under), detail=True)
            return {
                name: FileInfo(info["size"], info["LastModified"].timestamp())
                for path, info in found.items()
                # Some servers list a folder, even this one, as an empty file.
                if (name := path.removeprefix(f"{self.root}/")).startswith(f"{under}/")
                and not name.endswith("/")
                and (ignored or not is_ignored(name))
            }
        return {}

    def exists(self, name: str) -> bool:
        # s3fs's `isfile` would answer no when it is the server that fails.
        with self._s3(name) as s3, contextlib.suppress(FileNotFoundError):
            return s3.info(self.path(name))["type"] == "file"
        return False

    def open(self, name: str) -> BinaryIO:
        with self._s3(name) as s3:
            size = s3.size(self.path(name))
        return cast(BinaryIO, RangeReader(functools.partial(self.read_range, name), size))

    def read_range(self, name: str, start: int, stop: int) -> bytes:
        with self._s3(name) as s3:
            return s3.cat_file(self.path(name), start=start, end=stop)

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
        for name, content in files.items():
            with self._s3(name) as s3:
                s3.pipe_file(self.path(name), b"".join(content))

    def flush(self, names: Sequence[str]) -> None:
        """Do nothing, because an upload is durable once it has completed."""

    def remove(self, names: Sequence[str]) -> None:
        """Delete the keys directly, since s3fs's `rm` ignores those that the server refuses."""
        keys = [{"Key": self.path(name).partition("/")[2]} for name in names]
        for start in range(0, len(keys), _DELETES_PER_REQUEST):
            batch = {"Objects": keys[start : start + _DELETES_PER_REQUEST], "Quiet": True}
            with self._s3() as s3:
                reply = s3.call_s3("delete_objects", Bucket=self.root.split("/")[0], Delete=batch)
            for fault in reply.get("Errors", []):
                if fault["Code"] != "NoSuchKey":
                    reason = f"the bucket refuses to delete {fault['Key']} ({fault['Code']})"
                    raise StorageDeniedError(errno.EACCES, reason)

    def remove_tree(self, under: str) -> None:
        self.remove(list(self.files(under)))

    def free_space(self) -> int | None:
        return None

    @contextlib.contextmanager
    def _s3(self, name: str = "") -> Iterator[Any]:
        """Yield the S3 client, and convert its failed requests to `OSError`."""
        try:
            import s3fs
        except ImportError:
            raise InputError("S3 needs an extra: pip install 'gamesweep[s3]'") from None
        address = f"s3://{self.path(name)}".rstrip("/")
        try:
            # Cached listings would hide what the workers write.
            yield s3fs.S3FileSystem(use_listings_cache=False)
        except FileNotFoundError:
            raise FileNotFoundError(errno.ENOENT, "No such bucket or file", address) from None
        except PermissionError as error:
            reason = f"access is denied ({error}); check your keys and the bucket's policy"
            raise StorageDeniedError(errno.EACCES, reason, address) from None
        except Exception as error:  # s3fs, botocore and aiohttp each raise kinds of their own.
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise StorageError(errno.EIO, f"the request failed ({cause})", address) from None


class StorageDeniedError(StorageError, PermissionError):
    """The bucket refused a request."""
