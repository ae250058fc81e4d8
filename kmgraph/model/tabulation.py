"""Scorecards to meshes and targets, and back."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kmgraph.model.catalogue import Mention
from kmgraph.model.mesh import Complexity, Mesh, Point
from kmgraph.model.names import SEPARATOR, LabelPath, fold, quoted, split, tell_apart
from kmgraph.model.scorecard import Demand, Demands, Product, Score, Scorecard
from kmgraph.model.target import Requirement, Target

_ROOT = "root"


def mentions_in(card: Scorecard) -> list[Mention]:
    """Return how each row mentions its function."""
    return [Mention(row[-1], row[:-1], located=True) for row in card.rows]


def meshes_in(card: Scorecard, functions: Sequence[str]) -> Iterator[Mesh]:
    """Yield a mesh for each product. `functions` names the function of each row.

    A point's id is the shortest ending of its path that no other shares, so that it stays the
    same when rows are added or moved.
    """
    paths: dict[LabelPath, LabelPath] = {(): (_ROOT,)}
    keys = [tuple(map(fold, row)) for row in card.rows]
    for row, key in zip(card.rows, keys, strict=True):
        for depth in range(1, len(row) + 1):
            paths.setdefault(key[:depth], ("/", *row[:depth]))
    ids = dict(zip(paths, tell_apart(list(paths.values())), strict=True))
    pairs = {key: Complexity(ids[key[:-1]], ids[key]) for key in paths if key}
    for product in card.products:
        points = {(): Point(_ROOT, product.name)} | dict[LabelPath, Point]()
        unassessed = []
        for key, function, score in zip(keys, functions, product.scores, strict=True):
            if score is None:
                continue
            for depth in range(1, len(key)) if key[:-1] not in points else ():
                points.setdefault(key[:depth], Point(ids[key[:depth]], paths[key[:depth]][-1]))
            perfection = score.perfection or 0.0
            points[key] = Point(ids[key], paths[key][-1], (function,), perfection, score.word)
            if score.perfection is None:
                unassessed.append(function)
        yield Mesh(
            product.name,
            tuple(points.values()),
            tuple(pairs[key] for key in points if key),
            unassessed=tuple(unassessed),
        )


def target_in(card: Scorecard, columns: Demands, functions: Sequence[str]) -> Target:
    """Return the target in some columns. A sheet without modules is a flat list."""
    flat = all(len(row) == 1 for row in card.rows)
    requirements = tuple(
        Requirement(function, ask.level, ask.weight, ask.must, None if flat else len(row) + 1)
        for row, function, ask in zip(card.rows, functions, columns.demands, strict=True)
        if ask is not None
    )
    return Target(requirements, columns.rank_by, columns.name)


def tabulate(meshes: Sequence[Mesh]) -> tuple[Scorecard, list[str]]:
    """Return meshes as a scorecard, and a sentence on each thing that it cannot hold."""
    modules: dict[str, LabelPath] = {}
    columns: list[dict[str, Score]] = []
    losses: dict[str, dict[str, None]] = {}
    for mesh in meshes:
        scores = {function: Score(None) for function in mesh.unassessed}
        lost = list(_beyond_a_sheet(mesh))
        for point in mesh.lowest:
            for function in point.functions:
                if modules.setdefault(function, mesh.modules[point.id]) != mesh.modules[point.id]:
                    lost.append("a function's second place in the hierarchy (its first is used)")
                kept = scores.get(function, Score(0.0))
                perfection = point.perfection or 0.0
                if kept.perfection is None:
                    scores[function] = Score(None, point.rating)
                elif perfection >= kept.perfection:
                    scores[function] = Score(perfection, point.rating)
        for function in mesh.unassessed:
            modules.setdefault(function, ())
        columns.append(scores)
        for loss in lost:
            losses.setdefault(loss, {})[quoted(mesh.name)] = None
    rows = rows_for(modules)
    products = tuple(
        Product(mesh.name, tuple(scores.get(function) for function in rows))
        for mesh, scores in zip(meshes, columns, strict=True)
    )
    attributes = {mesh.name: mesh.attributes for mesh in meshes if mesh.attributes}
    notices = [
        f"A sheet cannot hold {loss}: see {', '.join(list(names)[:3])}. JSON and RDF keep it all."
        for loss, names in losses.items()
    ]
    return Scorecard(tuple(rows.values()), products, attributes=attributes), notices


def tabulate_target(target: Target, modules: dict[str, LabelPath]) -> Scorecard:
    """Return a target as a scorecard with a row for each function in `modules`."""
    asks = {ask.function: Demand(ask.level, ask.weight, ask.must) for ask in target.requirements}
    rows = rows_for(modules)
    columns = Demands(target.name, target.rank_by, tuple(map(asks.get, rows)))
    return Scorecard(tuple(rows.values()), targets=(columns,))


def rows_for(modules: dict[str, LabelPath]) -> dict[str, LabelPath]:
    """Return each function's row, with the rows of a module together and no row above another."""
    rows = {}
    for function, above in modules.items():
        name = split(function)
        path = (*(part for module in above for part in split(module)), name[-1])
        named = fold(SEPARATOR.join(path[-len(name) :])) == fold(function)
        rows[function] = path if named else (*path[:-1], *name)
    first_seen: dict[LabelPath, int] = {}
    order = {}
    for function, row in rows.items():
        key = tuple(map(fold, row))
        starts = (key[:depth] for depth in range(1, len(key) + 1))
        order[function] = [first_seen.setdefault(start, len(first_seen)) for start in starts]
    fathers = {place for places in order.values() for place in places[:-1]}
    return {
        function: (*rows[function], rows[function][-1]) if places[-1] in fathers else rows[function]
        for function, places in sorted(order.items(), key=lambda item: item[1])
    }


def _beyond_a_sheet(mesh: Mesh) -> Iterator[str]:
    lowest = mesh.lowest
    given = Counter(function for point in lowest for function in point.functions)
    lowest_ids = {point.id for point in lowest}
    modules = [point for point in mesh.points if point.id not in lowest_ids]
    if mesh.messages:
        yield "message relationships"
    if any(pair.flows or pair.inherited for pair in mesh.complexity):
        yield "flows"
    if len(mesh.complexity) >= len(mesh.points):
        yield "a point's second father"
    if any(count > 1 for count in given.values()):
        yield "one function on several points (its best perfection is used)"
    if any(
        tuple(fold(split(name)[-1]) for name in p.functions) != (fold(p.label),) for p in lowest
    ):
        yield "points that are not named after their one function (each function is a row)"
    if any(point.functions or point.perfection is not None for point in modules):
        yield "the functions and perfections of modules"
    if mesh.complexity == ():
        yield "a mesh that is only a root (its functions move to layer 2)"
