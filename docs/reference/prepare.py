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
      | std::type_identity_t<(?P<type>\w+(?:<\w+>)?)>
      | /\*(?P<unused>\w+)\*/""",
    re.VERBOSE | re.DOTALL,
)
NAMESPACE = re.compile(r"^namespace traintap \{|^\}  // namespace traintap$|\btraintap::", re.MULTILINE)
COMMENT = re.compile(r"(?:^ *///.*\n)+", re.MULTILINE)

CLASS = re.compile(r"^(?:class|struct|enum class) (\w+)[^;]*?\{\n(.*?)^\};", re.MULTILINE | re.DOTALL)
FREE_FUNCTION = re.compile(r"^[^\s/#].*?\b(\w+)\(", re.MULTILINE)
MEMBER = re.compile(r"^  [^\s/].*?\b(\w+)(?:\(| =|\{|;)", re.MULTILINE)
PROSE = re.compile(
    r"""```.*?``` | ///\ {5}[^\n]* | `(?P<code>[^`]*)` | "[^"]*" | (?:@addtogroup|\#\#)[^\n]* | <tt>.*?</tt>
      | (?P<link>\[[^\[\]]*\]\(@ref[^)]*\)) | (?P<word>\w+)""",
    re.VERBOSE | re.DOTALL,
)


class Linker:
    """Makes the names in backticks links, and no others. By itself, Doxygen would link every word that
    is also a class, such as "Call", and would not link a function."""

    def __init__(self, code: str) -> None:
        classes = CLASS.findall(code)
        self.classes = {name for name, _ in classes}
        self.members = {member for _, body in classes for member in MEMBER.findall(body)}
        self.functions = set(FREE_FUNCTION.findall(code))

    def in_prose(self, text: str) -> str:
        return PROSE.sub(self.replace, text)

    def in_comments(self, text: str) -> str:
        return COMMENT.sub(lambda comment: self.in_prose(comment[0]), text)

    def replace(self, match: re.Match[str]) -> str:
        if match["word"] in self.classes:
            return f"%{match[0]}"
        if match["link"]:  # Doxygen misreads a link that spans two lines.
            line_break = r"\n */// "
            return "".join(re.findall(line_break, match[0])) + re.sub(line_break, " ", match[0])
        code = match["code"] or ""
        if "'" in code:  # Doxygen would read a backtick and an apostrophe as quotation marks.
            return f"``{code}``"
        name = code.removeprefix("tt::")
        if name in self.functions and code not in self.members:
            return f'<tt>@ref {name}() "{code}"</tt>'
        return match[0]


def hide(match: re.Match[str]) -> str:
    """Keeps only the line breaks, a wrapped type, or the name of an unused parameter."""
    return match["type"] or match["unused"] or "\n" * match[0].count("\n")


def in_topic(header: str, topic: str) -> str:
    """Drops the namespace too, outside which Doxygen would not link the names in a topic's text."""
    opening = f"/** @file */ /** @addtogroup {topic}\n@{{ */"
    return NAMESPACE.sub("", header).replace("#pragma once\n", opening, 1) + "/** @} */\n"


def introduction(page: Path) -> str:
    text = page.read_text().replace("#", f"@addtogroup {page.stem}", 1)
    return "".join(f"/// {line}\n" for line in text.splitlines())


def prepare(root: Path) -> None:
    reference = root / "docs/reference"
    headers = {
        header: HIDDEN.sub(hide, header.read_text())
        for header in root.glob("include/traintap/*/*.hpp")
        if header.parent.name != "detail"
    }
    linker = Linker("".join(headers.values()))
    copies = {path: linker.in_comments(in_topic(text, path.parent.name)) for path, text in headers.items()}

    # The front page gives the topics their order.
    front_page = (reference / "index.md").read_text()
    copies[reference / "index.md"] = linker.in_prose(front_page)
    topics = {topic: title for title, topic in re.findall(r"\n\| \[(.+?)\]\(@ref (\w+)\)", front_page)}
    Path("topics.dox").write_text("".join(f"/** @defgroup {key} {topics[key]} */\n" for key in topics))
    for topic in {header.parent.name for header in headers}:
        page = reference / "topics" / f"{topic}.md"
        if topic not in topics or not page.exists():
            sys.exit(f"include/traintap/{topic} needs a row in index.md, and an introduction in {page}")
        copies[page.with_suffix(".dox")] = linker.in_comments(introduction(page))

    for original, text in copies.items():
        copy = original.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text)


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
