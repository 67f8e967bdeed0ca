"""Lists what is wrong with the reference that Doxygen has built in the current folder."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

TYPES = {"class", "struct", "union", "concept"}
QUOTED_NAME = re.compile(r"`((?:tt::|(?=[A-Z]\w*[a-z]))(\w+)(?:::(\w+))?)")


def place(element: Element) -> str:
    location = element.find("location")
    return "" if location is None else f"{location.get('file')}:{location.get('line')}"


def has_comment(element: Element) -> bool:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return any(text.strip() for part in parts for text in part.itertext())


def explains_itself(member: Element, owner: str) -> bool:
    """Destructors, copies, moves, and whatever is defaulted or deleted need no comment."""
    name, arguments = member.findtext("name", ""), member.findtext("argsstring", "")
    own_name = re.sub(r".*::", "", owner)
    if name == f"~{own_name}" or arguments.endswith("=delete"):
        return True
    copies = re.match(rf"\((const )?{own_name} &&?\w*\)", arguments)
    return name in (own_name, "operator=") and bool(copies or arguments.endswith("=default"))


def public_members(compound: Element) -> Iterator[Element]:
    for member in compound.iter("memberdef"):
        is_friend_class = member.get("kind") == "friend" and not member.findtext("argsstring")
        if member.get("prot") != "private" and not is_friend_class:
            yield member


def missing_comments(compound: Element) -> Iterator[str]:
    owner = compound.findtext("compoundname", "")
    if compound.get("kind") in TYPES and not has_comment(compound):
        yield f"{place(compound)}: {owner} has no comment"
    for member in public_members(compound):
        for name in [member, *member.findall("enumvalue")]:
            if not has_comment(name) and not explains_itself(name, owner):
                yield f"{place(member)}: {name.findtext('name')} has no comment"


def unknown_names(compounds: list[Element]) -> Iterator[str]:
    """Finds a `Class`, a `Class::member` or a `tt::name` in a comment that the code does not have."""
    sources = sorted(path for path in Path().glob("[di]*/**/*") if path.is_file())
    code = "".join(re.sub(r"//.*", "", path.read_text()) for path in sources if path.suffix == ".hpp")
    words = set(re.findall(r"\w+", code))
    members: dict[str, set[str]] = {}
    bases: dict[str, list[str]] = {}
    for compound in compounds:
        name = re.sub(r".*::", "", compound.findtext("compoundname", ""))
        members[name] = {member.findtext("name", "") for member in public_members(compound)}
        members[name] |= {re.sub(r".*::", "", inner.text or "") for inner in compound.iter("innerclass")}
        bases[name] = [re.sub(r"<.*", "", base.text or "") for base in compound.iter("basecompoundref")]
        for member in compound.iter("memberdef"):
            if values := {value.findtext("name", "") for value in member.iter("enumvalue")}:
                members[member.findtext("name", "")] = values

    def has(owner: str, member: str) -> bool:
        if owner not in members:  # A base class under detail, whose members Doxygen has not seen.
            return owner in words or owner.startswith("detail::")
        return member in members[owner] or any(has(base, member) for base in bases.get(owner, []))

    for path in sources:
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            is_published = path.suffix != ".hpp" or "///" in line
            for text, name, member in QUOTED_NAME.findall(line) if is_published else []:
                if name not in words or (member and not has(name, member)):
                    yield f"{path}:{number}: {text} is no public name"


def main() -> int:
    definitions = (parse(path).getroot().find("compounddef") for path in Path("xml").glob("*.xml"))
    compounds = [each for each in definitions if each is not None and each.get("prot") != "private"]
    problems = {problem for compound in compounds for problem in missing_comments(compound)}
    problems.update(unknown_names(compounds))
    problems.update(Path("warnings.log").read_text().replace(f"{Path.cwd()}/", "").splitlines())
    for problem in sorted(filter(None, problems)):
        print(problem.replace(".dox:", ".md:"))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
