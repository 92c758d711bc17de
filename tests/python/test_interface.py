"""The public interface against the lists in interface/. Once released, no line of them may go."""

import inspect
import os
import re
import subprocess
from pathlib import Path

import pytest
import rowcol

HERE = Path(__file__).parent


def symbols(command):
    paths = {
        line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/librowcol" in line
    }
    listing = subprocess.check_output(["nm", "--dynamic", "--demangle", *paths], text=True)
    for name in re.findall(r"^\w+ T (.*)$", listing, re.MULTILINE):
        if not name.startswith(("rowcol::detail::", "rowcol_detail_")):
            yield re.sub(r"std::__cxx11::basic_string<char, .*?allocator<char> >", "std::string", name)


def types(command):
    """Each field, enumerator and C default with its position, and each C typedef and function."""
    headers = HERE.parents[1] / "include" / "rowcol"
    if not headers.exists():
        pytest.skip("the headers are not here")
    for path in [*headers.glob("*.h*"), *headers.glob("c/*.h")]:
        text = " ".join(re.sub(r"//[^\n]*|/\*.*?\*/|\\\n", "", path.read_text(), flags=re.DOTALL).split())
        for name, body in re.findall(r"\benum (?:class )?(\w*) ?(?:: \w+ )?\{(.*?)\}", text):
            for position, item in enumerate(filter(None, map(str.strip, body.split(",")))):
                yield f"enum {name or path.name} {position}: {item}"
        for name, body in re.findall(r"\bstruct (\w+) \{((?:[^{}]|\{[^{}]*\})*)\}", text):
            body = re.sub(r"[^;{}]*\)(?: const)? \{[^{}]*\}", "", body)
            for position, field in enumerate(filter(None, map(str.strip, body.split(";")))):
                yield f"struct {name} {position}: {field}"
        if path.suffix == ".h":
            yield from re.findall(r"ROWCOL_API ([^;#]*\));", text)
            yield from re.findall(r"\btypedef (?!struct \w+ \{)[^;]*", text)
            for name, body in re.findall(r"#define (\w+_INIT) \{ (.*?) \}", text):
                for position, item in enumerate(body.removesuffix(",").split(", ")):
                    yield f"define {name} {position}: {item}"


def parameters(name, function):
    yield name
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else position
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name} {place}: {parameter.name}{default}"


def python(command):
    for name in rowcol.__all__:
        thing = getattr(rowcol, name)
        if inspect.isfunction(thing):
            yield from parameters(name, thing)
            continue
        yield name
        yield from (f"{name} {place}: {field}" for place, field in enumerate(getattr(thing, "_fields", ())))
        yield from (f"{name}.{field}" for field in getattr(thing, "__dataclass_fields__", ()))
        for member in vars(thing):
            value = getattr(thing, member)
            if inspect.isfunction(value) or inspect.ismethod(value):
                if member in ("__init__", "__matmul__") or not member.startswith("_"):
                    yield from parameters(f"{name}.{member}", value)
            elif not member.startswith("_"):
                yield f"{name}.{member}"


def commands(command):
    overview = command("--help").stdout.partition("Examples:")[2]
    for name in re.findall(r"^  rowcol ([a-z-]+)", overview, re.MULTILINE):
        yield name
        for option in re.findall(
            r"^ +(?:-o, ?)? *(--[a-z-]+)", command(f"{name} --help").stdout, re.MULTILINE
        ):
            yield f"{name} {option}"


@pytest.mark.parametrize("describe", [symbols, types, python, commands])
def test_nothing_is_removed_and_nothing_unlisted(describe, command):
    path = HERE / "interface" / f"{describe.__name__}.txt"
    present = set(describe(command))
    listed = set(path.read_text().splitlines())
    if os.environ.get("ROWCOL_EXTEND_INTERFACE"):
        listed |= present
        path.write_text("".join(f"{line}\n" for line in sorted(listed)))
    assert not listed - present, "programs may depend on these"
    assert not present - listed, "list these by running the tests with ROWCOL_EXTEND_INTERFACE=1"
