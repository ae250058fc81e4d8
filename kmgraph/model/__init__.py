"""Meshes, targets and scorecards as plain values. May import `numeric` and `errors`."""
