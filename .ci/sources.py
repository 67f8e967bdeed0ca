"""Runs one check on the sources or the manual. Usage: sources.py CHECK | readme-program | embed-page"""

import sys

from checks import (
    compatibility,
    compile_cost,
    compile_errors,
    headers,
    layout,
    manual,
    reference,
    report_page,
    tidy,
)

# Each yields a text for every problem that it finds. Empty texts are passed over.
CHECKS = {
    "layout": layout.check,
    "headers": headers.check,
    "docs": manual.check,
    "reference": reference.check,
    "compile_errors": compile_errors.check,
    "compatibility": compatibility.check,
    "compile_cost": compile_cost.check,
    "page": report_page.check,
    "tidy": tidy.check,
}


def main(command: str) -> int:
    if command == "readme-program":
        print(manual.readme_program(), end="")
        return 0
    if command == "embed-page":
        report_page.embed()
        return 0
    problems = [problem for problem in CHECKS[command]() if problem]
    print(*problems, f"{command}: {len(problems)} problems", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
