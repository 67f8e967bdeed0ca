"""Copies what Doxygen reads into the current folder. Usage: prepare.py ROOT

Each public header joins the topic named after its folder, and loses what is private to the library.
Every line keeps its number, so that a warning points to the right place in the original.
"""

import re
import sys
from pathlib import Path

HIDDEN = re.compile(
    r"""namespace\ detail\b[\w:]*\ \{[^}]*\}
      | \#define\ (\w+).*?\#undef\ \1
      | (?:,\s*)?detail::SourceLocation(?:\ \w+)?\ =\s+detail::SourceLocation::here\(\)
      | template\ <>\nstruct\ Catch::.*?\n\};
      | \[\[gnu::\w+\]\]
      | /\*\w+\*/""",
    re.VERBOSE | re.DOTALL,
)
FREE_FUNCTION = re.compile(r"^[^\s/#].*?\b(\w+)\(", re.MULTILINE)
CLASS = re.compile(r"^(?:class|struct|enum) [^;]*?\{\n.*?^\};", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"^  [^\s/].*?\b(\w+)(?:\(| =|\{|;)", re.MULTILINE)


def hide(match: re.Match[str]) -> str:
    """Keeps only the line breaks, and the name of a parameter that is commented out as unused."""
    return match[0].strip("/*") if match[0].startswith("/*") else "\n" * match[0].count("\n")


def in_topic(text: str, topic: str) -> str:
    """Drops the namespace too, outside which Doxygen would not link the names in a topic's text."""
    text = re.sub(r"^namespace traintap \{|^\}  // namespace traintap$|\btraintap::", "", text, flags=re.MULTILINE)
    return text.replace("#pragma once\n", f"/** @file */ /** @addtogroup {topic}\n@{{ */", 1) + "/** @} */\n"


def with_links(text: str, functions: set[str], members: set[str]) -> str:
    """Doxygen links a `Class` and a `Class::member` by itself, but not a `function` or `tt::function`."""

    def link(match: re.Match[str]) -> str:
        text, namespace, name = match.groups()
        is_function = name in functions and (namespace or name not in members)
        return f'<tt>@ref {name} "{text}"</tt>' if is_function else match[0]

    return re.sub(r"`((tt::)?(\w+))`", link, text)


def topic_definition(page: Path) -> str:
    title, _, introduction = page.read_text().partition("\n")
    return f"/** @addtogroup {page.stem} {title.lstrip('# ')}\n{introduction}*/\n"


def prepare(root: Path) -> None:
    library, reference = root / "include/traintap", root / "docs/reference"
    headers = {
        header: HIDDEN.sub(hide, header.read_text())
        for header in library.glob("*/*.hpp")
        if header.parent.name != "detail"
    }
    code = "".join(headers.values())
    functions = set(FREE_FUNCTION.findall(code))
    members = set(MEMBER.findall("".join(CLASS.findall(code))))

    copies = {header: in_topic(text, header.parent.name) for header, text in headers.items()}
    copies[reference / "index.md"] = (reference / "index.md").read_text()
    for topic in {header.parent.name for header in headers}:
        page = reference / "topics" / f"{topic}.md"
        if not page.exists():
            sys.exit(f"include/traintap/{topic} needs an introduction in {page}")
        copies[page.with_suffix(".dox")] = topic_definition(page)
    for original, text in copies.items():
        copy = original.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(with_links(text, functions, members))

    # The topics are listed in the order in which the front page names them.
    order = re.findall(r"^\| \[(.+?)\]\(@ref (\w+)\)", copies[reference / "index.md"], re.MULTILINE)
    groups = "".join(f"/** @defgroup {topic} {title} */\n" for title, topic in order)
    Path("topics.dox").write_text(groups)


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
