"""Lists what is wrong with the reference that Doxygen has built in the current folder."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

TYPES = {"class", "struct", "union", "concept"}
QUOTED_NAME = re.compile(r"`((?:tt::|(?=[A-Z]\w*[a-z]))(\w+)(?:::(\w+))?)")
RAW_MARKUP = re.compile(r"</?tt>|@ref|@code|`")


def place(element: Element) -> str:
    location = element.find("location")
    if location is None:
        return f"docs/reference/topics/{element.findtext('compoundname')}.md"
    return f"{location.get('file')}:{location.get('line')}"


def name_of(element: Element) -> str:
    """The name of a class, a member or an enumerator, without its scope."""
    name = element.findtext("compoundname", "") + element.findtext("name", "")
    return name.split("::")[-1]


def comment_of(element: Element) -> str:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return "".join(text for part in parts for text in part.itertext()).strip()


def explains_itself(member: Element, owner: str) -> bool:
    """Destructors, copies, moves, and whatever is defaulted or deleted need no comment."""
    name, arguments = name_of(member), member.findtext("argsstring", "")
    if name == f"~{owner}" or arguments.endswith("=delete"):
        return True
    copies = re.match(rf"\((const )?{owner} &&?\w*\)", arguments)
    return name in (owner, "operator=") and bool(copies or arguments.endswith("=default"))


def public_members(compound: Element) -> Iterator[Element]:
    for member in compound.iter("memberdef"):
        is_friend_class = member.get("kind") == "friend" and not member.findtext("argsstring")
        if member.get("prot") != "private" and not is_friend_class:
            yield member


def check_comments(compound: Element) -> Iterator[str]:
    named = [(compound, place(compound))] if compound.get("kind") in {*TYPES, "group"} else []
    for member in public_members(compound):
        named += [(each, place(member)) for each in [member, *member.findall("enumvalue")]]
    for element, where in named:
        comment = comment_of(element)
        if not comment and not explains_itself(element, name_of(compound)):
            yield f"{where}: {name_of(element)} has no comment"
        if markup := RAW_MARKUP.search(comment):
            yield f"{where}: {name_of(element)} shows {markup[0]} as text. Look for an unclosed quote."


class Names:
    """The names that a comment may refer to."""

    def __init__(self, compounds: list[Element], headers: list[Path]) -> None:
        code = "".join(re.sub(r"//.*", "", header.read_text()) for header in headers)
        self.words = set(re.findall(r"\w+", code))
        self.members: dict[str, set[str]] = {}
        self.bases: dict[str, list[str]] = {}
        for compound in compounds:
            owner = name_of(compound)
            nested = {(inner.text or "").split("::")[-1] for inner in compound.iter("innerclass")}
            self.members[owner] = nested | set(map(name_of, public_members(compound)))
            self.bases[owner] = [(base.text or "").split("<")[0] for base in compound.iter("basecompoundref")]
            for enum in compound.iterfind(".//memberdef[@kind='enum']"):
                self.members[name_of(enum)] = set(map(name_of, enum.iter("enumvalue")))

    def has_member(self, owner: str, member: str) -> bool:
        if owner not in self.members:  # Doxygen has not seen the members of an alias or an internal base.
            return True
        bases = self.bases.get(owner, [])
        return member in self.members[owner] or any(self.has_member(base, member) for base in bases)

    def check_references(self, path: Path) -> Iterator[str]:
        """Finds each `Class`, `Class::member` or `tt::name` that the code does not have."""
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            if path.suffix == ".md" or "///" in line:
                for text, name, member in QUOTED_NAME.findall(line):
                    if name not in self.words or (member and not self.has_member(name, member)):
                        yield f"{path}:{number}: {text} is not a public name"


def main() -> int:
    definitions = (parse(path).getroot().find("compounddef") for path in Path("xml").glob("*.xml"))
    compounds = [each for each in definitions if each is not None and each.get("prot") != "private"]
    headers = list(Path("include").rglob("*.hpp"))
    names = Names(compounds, headers)

    problems = set(Path("warnings.log").read_text().replace(f"{Path.cwd()}/", "").splitlines())
    for compound in compounds:
        problems.update(check_comments(compound))
    for path in [*headers, *Path("docs").rglob("*.*")]:
        problems.update(names.check_references(path))
    problems.discard("")
    for problem in sorted(problems):
        print(problem.replace(".dox:", ".md:"))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
