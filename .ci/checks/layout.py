"""Checks where things stand in include/traintap, without compiling anything."""

import re
from collections.abc import Iterator
from functools import cache

from .library import (
    UMBRELLA,
    Mode,
    files,
    headers,
    includes,
    is_public,
    reached_from,
    text_of,
)

# The subjects, from the lowest row to the highest, each with its folders under detail/. A subject
# also owns the public folder of its name, and the folders of all these names under detail/impl/. Core
# owns fwd.hpp and the headers directly in detail/. A file may include its own subject and lower rows.
ROWS: list[dict[str, list[str]]] = [
    {"core": ["support", "kernels"]},
    {"autodiff": ["autodiff", "ops"], "hooks": ["hooks"], "io": ["formats"]},
    {
        "layers": ["layers"],
        "losses": ["losses"],
        "metrics": ["metrics"],
        "optimizers": ["optimizers"],
        "data": ["data", "csv", "table"],
        "capture": ["capture"],
    },
    {"model": ["model", "model_file", "onnx"], "analysis": ["analysis"]},
    {"callbacks": ["callbacks", "coverage"]},
    {"train": ["train", "checkpoint", "distributed"]},
    {"testing": ["loss_checks"], "diagnosis": ["diagnosis"], "replay": ["replay"]},
    {"blame": ["blame"], "report": ["report"]},
    {UMBRELLA: []},
    {"adapters": ["adapters", "parquet"]},
]
ROW_OF = {subject: number for number, row in enumerate(ROWS) for subject in row}
OWNER_OF = {folder: subject for row in ROWS for subject in row for folder in row[subject]}

VALUE_NAMES = "detail/value_names.hpp"

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | R"(\w*)\(.*?\)\1" | (?<!\w)'(?:\\.|[^'\\])+' | "(?:\\.|[^"\\])*" """,
    re.VERBOSE | re.DOTALL,
)


def subject_of(header: str) -> str | None:
    match header.split("/"):
        case ["fwd.hpp"] | ["detail", _]:
            return "core"
        case ["analysis", "write_report.hpp"]:  # The report's path in release 0.1.0.
            return "report"
        case ["detail", "impl", folder, *_]:
            return folder if folder in ROW_OF else OWNER_OF.get(folder)
        case ["detail", folder, *_]:
            return OWNER_OF.get(folder)
        case [folder, *_] if folder in ROW_OF:
            return folder
    return None


def row_of(header: str) -> int:
    return ROW_OF.get(subject_of(header) or "", len(ROWS))


@cache
def code_of(header: str) -> str:
    """The header's text without its comments and literals."""
    return COMMENT_OR_LITERAL.sub("", text_of(header))


def check_include_order() -> Iterator[str]:
    for header in headers():
        if subject_of(header) is None:
            yield f"{header} is in a folder that belongs to no subject"
            continue
        if re.search(r'#\s*include\s*"(?!traintap/)|#\s*include.*\.\./', text_of(header)):
            yield f'{header} has an include that is not written "traintap/folder/name.hpp"'
        for included in includes(header):
            if subject_of(included) != subject_of(header) and row_of(included) >= row_of(header):
                yield f"{header} includes {included}, whose subject is not in a lower row"


def check_umbrella() -> Iterator[str]:
    everything = reached_from(UMBRELLA, Mode.HEADER_ONLY)
    declarations = reached_from(UMBRELLA, Mode.COMPILED)
    for header in headers():
        if subject_of(header) == "adapters":
            if header in everything:
                yield f"{UMBRELLA} reaches the adapter {header}"
        elif is_public(header) and header != UMBRELLA and header not in declarations:
            yield f"in compiled mode {UMBRELLA} does not reach {header}"
    for header, includer in declarations.items():
        if header.startswith("detail/kernels/") and not includer.startswith("detail/kernels/"):
            yield f"in compiled mode {UMBRELLA} reaches {header}, through {includer}"


def check_public_headers() -> Iterator[str]:
    """In namespace detail they may only declare. A definition needs a brace or an equals sign."""
    for header in filter(is_public, headers()):
        for block in re.split(r"namespace (?:traintap::)?detail\b[\w:]* \{", code_of(header))[1:]:
            without_defaults = re.sub(r"\([^()]*\)|template <[^<>]*>", "", block)
            if re.match(r"[^}]*[{=]", without_defaults):
                yield f"{header} has code in namespace detail; move it to a file under detail/"


def check_bodies() -> Iterator[str]:
    sources, all_headers = files("detail/compiled/*.cpp"), headers()
    for body in files("*-inl.hpp"):
        own = body.removeprefix("detail/impl/").replace("-inl.hpp", ".hpp")
        if own not in all_headers:
            own = f"detail/{own}"
        includers = [header for header in all_headers if body in includes(header)]
        if includers != [own]:
            yield f"{body} must be included by {own} and no other header, but is by {includers}"
            continue
        is_adapter = subject_of(body) == "adapters"
        if (body in includes(own, Mode.COMPILED)) != is_adapter:
            yield f"{own} must {'also' if is_adapter else 'not'} include {body} in compiled mode"
        builders = [source for source in sources if body in includes(source)]
        if len(builders) != (0 if is_adapter else 1):
            count = "no" if is_adapter else "exactly one"
            yield f"{body} must be included by {count} compiled source, but is by {builders}"


def check_friends() -> Iterator[str]:
    homes: dict[str, list[str]] = {}
    for header in headers():
        for name in re.findall(r"\b(?:class|struct) (\w+)(?: final)?\s+[:{]", code_of(header)):
            homes.setdefault(name, []).append(header)
    for header in headers():
        friend = r"\bfriend (?:class |struct )?(?:\w+::)*(\w+)(?:<[^;(]*>)?;"
        for name in re.findall(friend, code_of(header)):
            if name in homes and all(row_of(home) > row_of(header) for home in homes[name]):
                yield f"{header} befriends {name}, of the higher {homes[name][0]}"


def check_value_names() -> Iterator[str]:
    """Plain words such as "loss" and "weight" have other uses, so they count only before a slash."""
    words = re.findall(r'string_view \w+ = "(\w+)";', text_of(VALUE_NAMES))
    unmistakable = [word for word in words if "_" in word]
    name = re.compile(rf'"(?:(?:{"|".join(words)})/[\w/]*|{"|".join(unmistakable)})"')
    for header in headers():
        for match in COMMENT_OR_LITERAL.finditer(text_of(header)):
            if header != VALUE_NAMES and name.fullmatch(match[0]):
                line = text_of(header).count("\n", 0, match.start()) + 1
                yield f"{header}:{line} spells out {match[0]}; take it from {VALUE_NAMES}"


def check_literals() -> Iterator[str]:
    """Without /utf-8, MSVC reads and writes plain literals in the machine's code page."""
    for file in headers() + files("*.inc") + files("*.cpp"):
        text = text_of(file)
        for match in COMMENT_OR_LITERAL.finditer(text):
            if match[0].startswith("/"):
                continue
            is_plain = match[0][0] != "R" and not text.endswith(("u8", "u", "U"), 0, match.start())
            if not match[0].isascii() or (is_plain and re.search(r"(?<!\\)\\[uU]", match[0])):
                line = text.count("\n", 0, match.start()) + 1
                yield f"{file}:{line} has a literal that is not ASCII; write its bytes as escapes"


def check() -> Iterator[str]:
    yield from check_include_order()
    yield from check_umbrella()
    yield from check_public_headers()
    yield from check_bodies()
    yield from check_friends()
    yield from check_value_names()
    yield from check_literals()
