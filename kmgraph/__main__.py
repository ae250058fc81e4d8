"""Run the command line as `python -m kmgraph`."""

from kmgraph.cli import main

if __name__ == "__main__":
    main()
