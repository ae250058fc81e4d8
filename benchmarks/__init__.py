"""Each job of kmgraph timed beside a peer. Run `python -m benchmarks [JOB...]`."""
