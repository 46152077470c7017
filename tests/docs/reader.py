"""Do what a page says, example by example, in the current folder.

A command that is meant to fail ends in a comment such as `# exits 2`. In shown output, spacing and
blank lines are free, lines may be left out, and `...` stands for any text within a line.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


class Reader:
    def __init__(self, preset_runs):
        self.preset_runs = preset_runs
        self.namespace = {"__name__": "__main__"}
        self.out = None

    def follow(self, example):
        output = getattr(self, example.language)(example.code)
        missing = first_missing_line(example.shown, output)
        assert missing is None, f"The page shows {missing!r}, but the output is:\n{output}"

    def sh(self, code):
        lines = code.replace("\\\n", " ").splitlines()
        return "".join(self.command(command) for command in commands(lines))

    def command(self, command):
        words = shlex.split(command, comments=True)
        assert words[0] == "gamesweep", f"Put <!-- not run: reason --> before `{command}`."
        if words[1:2] == ["run"] and not {"--dry-run", "--help"} & set(words):
            self.out = out_of(words)
            if is_fresh_preset_run(words, self.out):
                return self.preset_runs.run(shlex.join(words), self.out)
        return shell(command)

    def python(self, code):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(code, "<example>", "exec"), self.namespace)
        return printed.getvalue()

    def sql(self, code):
        assert self.out, "An sql block needs a `gamesweep run` earlier on its page."
        return shell(shlex.join(["gamesweep", "query", self.out, "--", code]))

    def toml(self, code):
        from gamesweep.pipeline import config
        from gamesweep.pipeline.sweeps import GAMES

        named = re.match(r"#\s*(\S+\.toml)\b", code)
        path = Path(named[1] if named else "unnamed-example.toml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
        config.load(path, GAMES)
        return ""


class PresetRuns:
    """Many pages start with the same run. The first computes it, and the others get a copy."""

    def __init__(self, folder):
        self.folder = folder
        self.done = {}

    def run(self, command, out):
        if command in self.done:
            shutil.copytree(self.done[command][0], out)
        else:
            output = shell(command)
            self.done[command] = shutil.copytree(out, self.folder / str(len(self.done))), output
        return self.done[command][1]


def commands(lines):
    """Join the lines of a quoted argument, and drop comments and blank lines."""
    pending = ""
    for line in lines:
        pending += line + "\n"
        with contextlib.suppress(ValueError):
            if shlex.split(pending, comments=True):
                yield pending.strip()
            pending = ""
    assert not pending, f"A quote is not closed in: {pending}"


def out_of(words):
    words = [part for word in words for part in re.sub("^--out=", "--out\0", word).split("\0")]
    return words[words.index("--out") + 1] if "--out" in words else f"outputs/{Path(words[2]).stem}"


def is_fresh_preset_run(words, out):
    return words[3:] in ([], ["--out", out]) and not any(map(os.path.exists, (words[2], out)))


def shell(command):
    expected = re.search(r"# exits (\d+)", command)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        env=os.environ | {"PATH": path, "COLUMNS": "100"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    output = done.stderr + done.stdout
    assert done.returncode == (int(expected[1]) if expected else 0), f"{command}\n{output}"
    return output


def first_missing_line(shown, output):
    printed = [" ".join(line.split()) for line in output.splitlines()]
    for line in filter(str.strip, shown.splitlines()):
        pieces = " ".join(line.split()).split("...")
        # A number must appear whole: a page's 0.38 does not match an output's 0.389.
        pattern = ".*".join(re.escape(piece.strip()) for piece in pieces)
        pattern = ("" if pieces[0] == "" else r"(?<![\w.-])") + pattern + r"(?!\w)"
        if not any(re.search(pattern, candidate) for candidate in printed):
            return line
    return None
