"""Compiles the examples, fenced as `cpp`, in the public headers' comments and the reference's topics."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from .compatibility import OPTIONAL
from .compiler import check_syntax
from .library import LIBRARY, ROOT, Mode, headers, is_public

REFERENCE = ROOT / "docs/reference"
FENCE = re.compile(r"^ *```cpp\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
AT_FILE_SCOPE = re.compile(r"^(?:template|#include|TEST_CASE)", re.MULTILINE)


def examples(path: Path) -> Iterator[str]:
    text = re.sub(r"^ */// ?", "", path.read_text(), flags=re.MULTILINE)
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start(1)) + 1
        code = f'\n#line {line} "{path}"\n{match[1]}'
        name = f"example_{path.parent.name}_{path.stem}_{line}"
        yield code if AT_FILE_SCOPE.search(code) else f"void {name}() {{{code}}}\n"


def check() -> Iterator[str]:
    code = f'#include "{REFERENCE / "example_context.hpp"}"\n'
    flags = ["-Wno-unused", "-Wno-unused-parameter"]
    for header in filter(is_public, headers()):
        if variable := OPTIONAL.get(header.removesuffix(".hpp")):
            if variable not in os.environ:
                print(f"leaving out {header}, since {variable} is not set")
                continue
            flags += shlex.split(os.environ[variable])
        if found := "".join(examples(LIBRARY / header)):
            code += f"#include <traintap/{header}>\n{found}"
    for topic in sorted(REFERENCE.glob("topics/*.md")):
        code += "".join(examples(topic))
    yield check_syntax(code, Mode.COMPILED, None, *flags)
