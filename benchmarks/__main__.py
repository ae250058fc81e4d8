"""Run all benchmark jobs, or the named ones, and print one table.

A job is a module of this package whose `run()` yields `timing.Comparison` rows.
"""

import argparse
import importlib
import sys

from benchmarks.timing import Comparison, DisagreementError, table

JOBS = (
    *("similarity", "classes", "selection", "combination", "importing", "sparql", "commands"),
    *("serving", "shared", "matching", "hierarchy", "rules", "cases", "estimate", "interfaces"),
)


def main() -> None:
    """Exit with status 1 if kmgraph and a peer disagree. A missed target is only shown."""
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time kmgraph beside its peers."
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of: {', '.join(JOBS)}")
    jobs = parser.parse_args().jobs or JOBS
    if unknown := [job for job in jobs if job not in JOBS]:
        parser.error(f"there is no job {unknown[0]!r}; choose from {', '.join(JOBS)}")
    rows: list[Comparison] = []
    for job in jobs:
        print(f"Running {job}", file=sys.stderr)
        try:
            rows.extend(importlib.import_module(f"benchmarks.{job}").run())
        except DisagreementError as error:
            sys.exit(str(error))
    if rows:
        print(table(rows))


if __name__ == "__main__":
    main()
