"""Lay a mesh out as a drawing: modules from left to right, and messages as arcs beside them."""

from dataclasses import dataclass
from statistics import fmean

from kmgraph.errors import NotFoundError
from kmgraph.model.names import quoted
from kmgraph.operations.browsing import ShownMesh, TreeRow

BOX_WIDTH, BOX_HEIGHT = 230, 28

_GAP, _ROW, _MARGIN = 50, BOX_HEIGHT + 8, 6
_GAP_FOR_ARCS = 130
_MOST_ROWS, _MOST_COLUMNS, _MOST_SONS, _MOST_ARCS = 32, 4, 80, 60
_LETTERS = 30


@dataclass(frozen=True)
class Box:
    """A point, with its top left corner. `folded` counts the points under it that are not drawn.

    `score` is its perfection, or the mean of those folded into it.
    """

    row: TreeRow
    x: float
    y: float
    folded: int
    score: float

    @property
    def text(self) -> str:
        """As much of the label as fits."""
        label = self.row.point.label
        most = _LETTERS - 4 * (bool(self.folded) or not self.row.is_module)
        return label if len(label) <= most else f"{label[: most - 1]}…"


@dataclass(frozen=True)
class Arc:
    """The messages from one box to another, by their `numbers`, which stand at (x, y)."""

    path: str
    numbers: list[int]
    x: float
    y: float


@dataclass(frozen=True)
class Drawing:
    """`branches` join fathers and sons, and `crossings` further fathers. Both are SVG paths.

    `left_out` counts the sons, and `unseen` the messages, for which there was no room.
    """

    width: float
    height: float
    boxes: list[Box]
    branches: list[str]
    crossings: list[str]
    arcs: list[Arc]
    left_out: int
    unseen: int


def draw(mesh: ShownMesh, focus: str | None = None) -> Drawing:
    """Draw a mesh, or the part under one point, down to the layer that still fits."""
    rows = _under([row for row in mesh.tree() if not row.again], focus)
    top = rows[0].depth
    deepest = top + _layers_that_fit(rows)
    drawn: list[TreeRow] = []
    sons: dict[str, list[str]] = {}
    held: dict[str, list[TreeRow]] = {}
    above: list[str] = []
    left_out, is_cut = 0, False
    for row in rows:
        id = row.point.id
        if row.depth <= deepest:
            is_cut = row.depth == top + 1 and len(sons.get(above[0], ())) == _MOST_SONS
            left_out += is_cut
        if is_cut:
            continue
        if row.depth <= deepest:
            above[row.depth - top :] = [id]
            drawn.append(row)
            if above[1:]:
                sons.setdefault(above[-2], []).append(id)
        held.setdefault(above[-1], []).append(row)
    boxes = _placed(drawn, sons, held, _GAP_FOR_ARCS if mesh.messages else _GAP)
    tree = {(father, son) for father, below in sons.items() for son in below}
    pairs = [(p.father, p.son) for p in mesh.complexity if p.father in boxes and p.son in boxes]
    arcs = _arcs(mesh, boxes, {row.point.id: box for box, some in held.items() for row in some})
    right = [box.x + BOX_WIDTH for box in boxes.values()] + [arc.x + 24 for arc in arcs]
    return Drawing(
        max(right) + _MARGIN,
        max(box.y for box in boxes.values()) + BOX_HEIGHT + _MARGIN,
        [boxes[row.point.id] for row in drawn],
        [_branch(boxes[a], boxes[b]) for a, b in pairs if (a, b) in tree],
        [_branch(boxes[a], boxes[b]) for a, b in pairs if (a, b) not in tree],
        arcs,
        left_out,
        len(mesh.messages) - sum(len(arc.numbers) for arc in arcs),
    )


def _under(rows: list[TreeRow], focus: str | None) -> list[TreeRow]:
    start = next((at for at, row in enumerate(rows) if focus in (None, row.point.id)), None)
    if start is None:
        raise NotFoundError(f"This mesh has no point with the id {quoted(focus or '')}.")
    ends = (at for at in range(start + 1, len(rows)) if rows[at].depth <= rows[start].depth)
    return rows[start : next(ends, len(rows))]


def _layers_that_fit(rows: list[TreeRow]) -> int:
    def height(layers: int) -> int:
        last = rows[0].depth + layers
        return sum(r.depth == last or (r.depth < last and not r.is_module) for r in rows)

    return max((n for n in range(2, _MOST_COLUMNS) if height(n) <= _MOST_ROWS), default=1)


def _placed(
    drawn: list[TreeRow], sons: dict[str, list[str]], held: dict[str, list[TreeRow]], gap: int
) -> dict[str, Box]:
    """Give each end of the tree a row, and set each father midway beside its sons."""
    ends = (row.point.id for row in drawn if row.point.id not in sons)
    heights = {id: float(_MARGIN + place * _ROW) for place, id in enumerate(ends)}
    boxes = {}
    for row in reversed(drawn):
        if below := sons.get(id := row.point.id):
            heights[id] = (heights[below[0]] + heights[below[-1]]) / 2
        x = _MARGIN + (row.depth - drawn[0].depth) * (BOX_WIDTH + gap)
        scores = [inner.point.perfection or 0.0 for inner in held[id] if not inner.is_module]
        boxes[id] = Box(row, x, heights[id], len(held[id]) - 1, fmean(scores or [0.0]))
    return boxes


def _branch(father: Box, son: Box) -> str:
    x, y, end = father.x + BOX_WIDTH, father.y + BOX_HEIGHT / 2, son.y + BOX_HEIGHT / 2
    bend = max(son.x - _GAP, x)
    return f"M{x} {y}H{bend}C{bend + 28} {y} {son.x - 28} {end} {son.x} {end}"


def _arcs(mesh: ShownMesh, boxes: dict[str, Box], stands_for: dict[str, str]) -> list[Arc]:
    """Join the boxes that stand for each message's ends. Those within one box are left out."""
    numbers: dict[tuple[str, str], list[int]] = {}
    for number, message in enumerate(mesh.messages, 1):
        sender, receiver = stands_for.get(message.sender), stands_for.get(message.receiver)
        if sender is not None and receiver is not None and sender != receiver:
            numbers.setdefault((sender, receiver), []).append(number)
    arcs = []
    for (sender, receiver), carried in list(numbers.items())[:_MOST_ARCS]:
        one, other = boxes[sender], boxes[receiver]
        # Messages leave above a box's middle and arrive below it, so a reply is an arc of its own.
        x, y, end_x, end_y = one.x + BOX_WIDTH, one.y + 8, other.x + BOX_WIDTH + 2, other.y + 20
        reach = max(x, end_x) + 26 + min(abs(end_y - y) / 9, 50) + 14 * (end_y < y)
        path = f"M{x} {y}C{reach:.1f} {y} {reach:.1f} {end_y} {end_x} {end_y}"
        arcs.append(Arc(path, carried, round((x + end_x + 6 * reach) / 8, 1), (y + end_y) / 2))
    return arcs
