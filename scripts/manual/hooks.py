"""MkDocs hooks: the README as the home page, pages for linked source files, and the C++ and C reference."""

import html
import os
import re
from pathlib import Path
from typing import Any

from header_reference import ROOT, render
from mkdocs.exceptions import PluginError  # type: ignore[import-not-found]
from mkdocs.structure.files import File  # type: ignore[import-not-found]

DOCS = ROOT / "docs"
LINK = re.compile(r"\]\((?!\w+:|#)([^)#\s]+)(?=[)#])")


def page_for(path: Path) -> str:
    """Return where a file or folder of the repository is in the site."""
    if path == ROOT / "README.md":
        return "index.md"
    if path.is_relative_to(DOCS):
        return str(path.relative_to(DOCS))
    return "source/" + str(path.relative_to(ROOT)).lstrip(".") + ".md"


def source_page(path: Path) -> str:
    """Show a file's text, or a folder's list of files."""
    top = f"---\nsearch:\n  exclude: true\n---\n# {path.relative_to(ROOT)}\n\n"
    if path.is_file():
        language = {".cu": "cuda", ".h": "c"}.get(path.suffix, path.suffix[1:])
        return f"{top}`````{language}\n{path.read_text()}`````\n"
    children = (child for child in sorted(path.iterdir()) if not child.name.startswith((".", "__pycache__")))
    return top + "".join(f"- [{child.name}]({path.name}/{child.name})\n" for child in children)


def on_files(files: Any, config: Any) -> None:
    """Add the README and all that the pages link to outside docs/, and point the links there."""
    pending = [ROOT / "README.md", *DOCS.rglob("*.md")]
    seen = set(pending)
    while pending:
        path = pending.pop()
        page = page_for(path)
        text = path.read_text() if path.suffix == ".md" else source_page(path)
        if path.is_dir() or path.suffix == ".md":
            for link in set(LINK.findall(text)):
                target = (path.parent / link).resolve()
                if not target.exists():
                    raise PluginError(f"{page}: the link to {link} leads nowhere")
                moved = os.path.relpath(page_for(target), Path(page).parent)
                text = re.sub(rf"\]\({re.escape(link)}(?=[)#])", f"]({moved}", text)
                if target not in seen and not target.is_relative_to(DOCS):
                    seen.add(target)
                    pending.append(target)
        text = re.sub(r"<!-- reference: (\w+) -->", lambda mark: render(mark[1]), text)
        if existing := files.get_file_from_path(page):
            files.remove(existing)
        files.append(File.generated(config, page, content=text))


def listed(name: str) -> list[str]:
    return (ROOT / "tests/python/interface" / f"{name}.txt").read_text().splitlines()


def on_post_build(config: Any) -> None:
    """Fail if a name in the lists of the public interface is missing from the built reference."""
    site = Path(config.site_dir)
    pages = "".join(path.read_text() for path in site.glob("reference/*.html"))
    anchors = set(re.findall(r' id="([^"]+)"', pages))
    entries = {"rowcol." + line.split()[0].removesuffix(".__init__") for line in listed("python")}
    entries |= {
        re.split(r"[(\[]", line)[0].replace("rowcol::", "").replace("::", ".") for line in listed("symbols")
    }
    missing = entries - anchors

    def words(page: str) -> set[str]:
        return set(re.findall(r"[\w-]*\w", html.unescape(re.sub(r"<[^>]*>", "", page))))

    shown = words(pages)
    for line in listed("types"):
        missing |= set(re.findall(r"\b[A-Za-z_]\w*", re.sub(r"^(enum|define) \S+|alignas", "", line))) - shown
    shown = words((site / "command-line.html").read_text() + (site / "unmixing.html").read_text())
    missing |= {word for line in listed("commands") for word in line.split()} - shown
    if missing:
        raise PluginError(f"these public names are not in the manual: {', '.join(sorted(missing))}")
