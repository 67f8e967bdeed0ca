"""Builds and times this tree and another commit in turn. tests/benchmarks/build_costs calls this."""

import argparse
import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path

from compare import EPOCHS, ONLY_IN_LIBTORCH, cell, output_of, print_row

ROOT = Path(__file__).resolve().parents[2]
OUT = ROOT / ".build" / "build_costs"

# A user's project, so that the flags are those that a user gets.
PROJECT = """
cmake_minimum_required(VERSION 3.21...3.25)
project(steps LANGUAGES CXX)
add_subdirectory("${TREE}" traintap)
add_executable(steps "${TREE}/tests/benchmarks/steps.cpp")
target_include_directories(steps PRIVATE "${TREE}/tests")
target_link_libraries(steps PRIVATE traintap::${LIBRARY})
"""


def run(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, **options).stdout


def check_out(commit):
    tree = OUT / run("git", "rev-parse", "--short", commit, cwd=ROOT, text=True).strip()
    tree.mkdir(parents=True, exist_ok=True)
    run("tar", "-x", "-C", tree, input=run("git", "archive", commit, cwd=ROOT))
    return tree


def build_steps(tree, library, build_type):
    print(f"building steps.cpp of {tree} on traintap::{library}, {build_type}", file=sys.stderr)
    project = OUT / "project"
    project.mkdir(exist_ok=True)
    (project / "CMakeLists.txt").write_text(PROJECT)
    build = OUT / f"{tree.name}-{library}-{build_type}"
    options = [f"-DTREE={tree}", f"-DLIBRARY={library}", f"-DCMAKE_BUILD_TYPE={build_type}"]
    run("cmake", "-S", project, "-B", build, *options)
    run("cmake", "--build", build)
    return build / "steps"


def compile_seconds(tree, *flags):
    """The processor time that compiling this tree's README program with `tree`'s headers takes."""
    program = run(sys.executable, ROOT / ".ci" / "sources.py", "readme-program")
    eigen = shlex.split(run("pkg-config", "--cflags", "eigen3", text=True))
    command = [os.environ.get("CXX", "g++"), "-std=c++20", f"-I{tree / 'include'}", *eigen, *flags]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, "-c", "-xc++", "-", "-o", OUT / "readme.o", input=program)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def print_heading(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_rounds(name, rounds):
    """Each round holds one time for each column. The ratios are to the first of the same round."""
    first, *others = zip(*rounds)
    ratios = [cell([time / base for time, base in zip(times, first)]) for times in others]
    print_row(name, *map(cell, [first, *others]), *ratios)


def print_steps(workloads, programs, rounds):
    for workload in workloads:
        commands = [[program, workload, EPOCHS[workload][0]] for program in programs]
        print_rounds(workload, [[float(output_of(c)) for c in commands] for _ in range(rounds)])


def main():
    parser = argparse.ArgumentParser(prog="tests/benchmarks/build_costs")
    parser.add_argument("--commit", default="da9b039", help="what to compare with")
    parser.add_argument("--rounds", type=int, default=7, help="compiling gets at most 3")
    options = parser.parse_args()

    old = check_out(options.commit)
    release = [
        build_steps(tree, library, "Release")
        for tree, library in [(old, "traintap"), (ROOT, "traintap"), (ROOT, "compiled")]
    ]
    debug = build_steps(ROOT, "compiled", "Debug")

    print("Each cell has the median of the rounds, and half their range.")
    columns = [old.name, "header-only", "compiled", "header-only, ratio", "compiled, ratio"]
    print_heading("Processor seconds to compile the README's program", "Level", *columns)
    for level in "-O0", "-O2":
        variants = [(old, level), (ROOT, level), (ROOT, level, "-DTRAINTAP_COMPILED")]
        rounds = range(min(options.rounds, 3))
        print_rounds(level, [[compile_seconds(*variant) for variant in variants] for _ in rounds])

    print_heading("Microseconds a step, in a Release build", "Workload", *columns)
    print_steps([name for name in EPOCHS if name not in ONLY_IN_LIBTORCH], release, options.rounds)

    print_heading("Microseconds a step, compiled", "Workload", "Release", "Debug", "Debug, ratio")
    print_steps(["mlp", "cnn"], [release[-1], debug], options.rounds)


if __name__ == "__main__":
    main()
