"""Import and validate: files into a base, whole or not at all."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from dataclasses import replace as replaced
from itertools import chain, takewhile

from kmgraph.display import Brief
from kmgraph.errors import ConflictError, InputError, InvalidMeshError, Problem
from kmgraph.example import EXAMPLE
from kmgraph.file import File
from kmgraph.formats.sheets import SheetOptions, Understanding
from kmgraph.graph import syntax, validation
from kmgraph.graph.own_shapes import OwnShapes
from kmgraph.graph.validation import Violation
from kmgraph.knowledge_base import Change, Draft, KnowledgeBase, Outcome, Snapshot
from kmgraph.model import tabulation
from kmgraph.model.catalogue import Function, moves
from kmgraph.model.mesh import Mesh
from kmgraph.model.names import LabelPath, did_you_mean, fold, listed, nearest, quoted
from kmgraph.model.scorecard import Attributes, Scorecard
from kmgraph.model.target import Target
from kmgraph.operations.results import Download, Output, format_of
from kmgraph.operations.sources import Contents, Sources, read_sources
from kmgraph.operations.vocabulary import likely_matches
from kmgraph.progress import Progress, silent

NO_OPTIONS = SheetOptions()


@dataclass(frozen=True)
class SheetReport:
    """How one sheet was read. Each row is the path from its outermost module to its function."""

    file: str
    understood: Understanding
    rows: tuple[LabelPath, ...]

    def outline(self) -> list[tuple[int, str, bool]]:
        """Return the tree, line by line: the depth, the label, and whether it is a module."""
        lines, above = [], LabelPath()
        for row in self.rows:
            shared = sum(takewhile(bool, map(str.__eq__, above, row[:-1], strict=False)))
            lines += [(depth, row[depth], True) for depth in range(shared, len(row) - 1)]
            lines.append((len(row) - 1, row[-1], False))
            above = row[:-1]
        return lines


@dataclass(frozen=True)
class Imported(Brief):
    """What an import did, or with `dry_run` would do."""

    dry_run: bool
    meshes: tuple[Outcome, ...]
    targets: tuple[Outcome, ...]
    new_functions: tuple[str, ...]
    sheets: tuple[SheetReport, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Validation:
    """Whether files follow the rules in `shapes/`. If they do, the names of what they hold."""

    conforms: bool
    violations: tuple[Violation, ...] = ()
    meshes: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()

    def report(self, *, format: str | None = None, output: Output = None) -> Download:
        """Return the standard SHACL validation report, in Turtle or another RDF format."""
        format = format_of(format, output, tuple(syntax.FORMATS))
        content = syntax.serialize(validation.report(self.violations), format)
        return Download(f"report.{format}", content).save(output)


def import_(
    base: KnowledgeBase,
    files: Sources,
    *,
    replace: bool = False,
    versions: Sequence[str] = (),
    dry_run: bool = False,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Imported:
    """Store the meshes and targets in sheets, JSON or RDF: all of them, or none.

    What the base already has in the same form is left alone. Raises `InputError` for a file that
    cannot be read, `InvalidMeshError` for a broken rule, and `ConflictError` if the base has
    something different under the same name and `replace` is not set. Giving the `versions` that
    `show` reported replaces only those, and raises `StaleError` if someone changed them since.
    """
    contents = read_sources(files, options, base.snapshot().iris, progress)
    with base.write(replace=replace, versions=versions, dry_run=dry_run) as draft:
        notices = put_contents(draft, contents, progress)
        notices += _likely_twins(draft)
        progress("Storing", 0, 0)
    return Imported(
        dry_run,
        tuple(outcome for outcome in draft.outcomes if outcome.kind == "mesh"),
        tuple(outcome for outcome in draft.outcomes if outcome.kind == "target"),
        tuple(draft.catalogue.name(function.iri) for function in draft.new_functions),
        tuple(
            SheetReport(name, reading.understood, reading.scorecard.rows)
            for name, reading in contents.sheets.items()
        ),
        tuple(notices),
    )


def load_example(base: KnowledgeBase, *, replace: bool = False) -> Imported:
    """Import the example: 15 meshes with invented costs, and the saved "Example target"."""
    target = File("Example target.csv", File.read(EXAMPLE / "target.csv").content)
    meshes = File("meshes.csv", File.read(EXAMPLE / "meshes.csv").content)
    return import_(base, [meshes, EXAMPLE / "costs.csv", target], replace=replace)


def validate(
    base: KnowledgeBase,
    files: Sources,
    *,
    options: SheetOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Validation:
    """Check files against the rules for meshes and targets, and the base's own shapes.

    The base's meshes play no part. Raises `InputError` for a file that cannot be read at all.
    """
    snapshot = base.snapshot()
    change = Change(Snapshot(iris := snapshot.iris), None)
    change.own_shapes = OwnShapes(snapshot.store, iris)
    draft = Draft(change)
    put_contents(draft, read_sources(files, options, iris, progress), progress)
    try:
        draft.commit()
    except InvalidMeshError as error:
        if not (found := tuple(p for p in error.problems if isinstance(p, Violation))):
            raise
        return Validation(False, found)
    meshes, targets = (
        tuple(outcome.name for outcome in draft.outcomes if outcome.kind == kind)
        for kind in ("mesh", "target")
    )
    return Validation(True, (), meshes, targets)


def put_contents(draft: Draft, contents: Contents, progress: Progress) -> list[str]:
    """Put all that was read into a draft, and return notices on what had to be decided.

    RDF goes first, so that labels can mean its functions.
    """
    attributes = _attributes_in(contents)
    notices: list[str] = []

    def completed(item: Mesh | Target, *, is_sheet: bool) -> Mesh | Target:
        if isinstance(item, Target):
            return item
        stored = draft.before.by_name.get(("mesh", fold(item.name))) if is_sheet else None
        kept = draft.before.attributes(stored) if stored else item.attributes
        given = attributes.pop(fold(item.name), ("", "", {}))[2]
        return replaced(item, attributes={**kept, **given})

    if contents.rdf:
        progress("Checking", 0, 0)
        draft.put_triples(", ".join(contents.rdf), contents.statements)
    # Rows that share a label in one sheet are told apart before another sheet can take either.
    for reading in contents.sheets.values() if len(contents.sheets) > 1 else ():
        mentions = tabulation.mentions_in(reading.scorecard)
        labels = Counter(fold(mention.name) for mention in mentions)
        draft.claim([mention for mention in mentions if labels[fold(mention.name)] > 1])
    for file, reading in contents.sheets.items():
        card = reading.scorecard
        _refuse_transposed(draft, file, card)
        claimed = draft.claim(mentions := tabulation.mentions_in(card))
        notices += [*map(str, reading.understood.notices), *moves(mentions, claimed)]
        functions = {draft.catalogue.name(function.iri): function.iri for function in claimed}
        names = [draft.catalogue.name(function.iri) for function in claimed]
        targets = (tabulation.target_in(card, columns, names) for columns in card.targets)
        items: Iterable[Mesh | Target] = chain(tabulation.meshes_in(card, names), targets)
        counted = _counted(items, len(card.products) + len(card.targets), progress)
        finished = (completed(item, is_sheet=True) for item in counted)
        draft.put(file, finished, functions, origin="sheet")
    for file, documents in contents.documents.items():
        counted = _counted(documents, len(documents), progress)
        finished = (completed(item, is_sheet=False) for item in counted)
        draft.put(file, finished, draft.claim_names(documents))
    _amend(draft, attributes.values())
    names_in_use = Counter(fold(function.name) for function in draft.catalogue)
    notices += (_twin(new) for new in draft.new_functions if names_in_use[fold(new.name)] > 1)
    if draft.redescribes:
        notices.append("This changes the description of functions or of other shared things.")
    return notices


def _refuse_transposed(draft: Draft, file: str, card: Scorecard) -> None:
    """Raise `InputError` if the base's functions head the columns, and are not in the rows."""
    known = {fold(function.label) for function in draft.before.catalogue}
    across = [product.name for product in card.products if fold(product.name) in known]
    is_new = not any(("mesh", fold(name)) in draft.before.by_name for name in across)
    down = any(fold(row[-1]) in known for row in card.rows)
    if across[1:] and 2 * len(across) > len(card.products) and is_new and not down:
        raise InputError(
            f"{file} has functions across the top, such as {quoted(across[0])}. Transpose it, so "
            "that functions go down and each system has a column."
        )


def _attributes_in(contents: Contents) -> dict[str, tuple[str, str, Attributes]]:
    """Return the file, name and attributes of each mesh, under its folded name."""
    found: dict[str, tuple[str, str, Attributes]] = {}
    for file, reading in contents.sheets.items():
        for name, values in reading.scorecard.attributes.items():
            first, _, earlier = found.get(fold(name), (file, name, {}))
            if clash := next((k for k, v in values.items() if earlier.get(k, v) != v), None):
                raise InputError(f"{first} and {file} disagree on the {clash} of {quoted(name)}.")
            found[fold(name)] = file, name, {**earlier, **values}
    return found


def _counted(
    items: Iterable[Mesh | Target], total: int, progress: Progress
) -> Iterator[Mesh | Target]:
    for done, item in enumerate(items):
        progress("Checking", done, total)
        yield item


def _amend(draft: Draft, attributes: Iterable[tuple[str, str, Attributes]]) -> None:
    """Give attributes to meshes that are in the base, and not in this import."""
    unknown, clashes, amended = [], [], dict[str, list[Mesh]]()
    for file, name, values in attributes:
        if (stored := draft.before.by_name.get(("mesh", fold(name)))) is None:
            known = [*draft.before.profiles.names, *(outcome.name for outcome in draft.outcomes)]
            hint = did_you_mean(nearest(name, known)) or " Import that mesh first."
            unknown.append(Problem(file, f"The base has no mesh named {quoted(name)}.{hint}"))
            continue
        mesh = draft.before.mesh(stored)
        clashes += [
            Problem(file, f"{quoted(name)} has the {key} {mesh.attributes[key]}, not {value}.")
            for key, value in values.items()
            if mesh.attributes.get(key, value) != value
        ]
        amended.setdefault(file, []).append(
            replaced(mesh, attributes={**mesh.attributes, **values})
        )
    if unknown:
        raise InputError("Some attributes are for meshes that do not exist.", unknown)
    if clashes and not draft.replace:
        raise ConflictError("Nothing was stored. Use --replace to change attributes.", clashes)
    for file, meshes in amended.items():
        draft.put(file, meshes, draft.claim_names(meshes), origin="amendment")


def _likely_twins(draft: Draft) -> list[str]:
    """Return a notice if some new functions look like known ones under another name."""
    names = (draft.catalogue.name(function.iri) for function in draft.new_functions)
    found = likely_matches(draft.before, names) if len(draft.before.catalogue) else {}
    pairs = [f"{quoted(new)} like {quoted(known[0])}" for new, known in found.items()]
    notice = (
        f"Some new functions look like known ones: {listed(pairs, 5)}. They count apart until you "
        "link them: see Vocabulary in the pages, or `kmgraph link suggest`."
    )
    return [notice] if pairs else []


def _twin(function: Function) -> str:
    return (
        f"<{function.iri}> has the same name as another function, {quoted(function.name)}, but "
        "its own IRI. They count as two functions. Use one IRI if they are the same."
    )
