"""The quality and speed of link suggestions, beside exact labels and RapidFuzz.

The renamed processes are synthetic: seeded rules damage the names at run time. The matcher's
constants are set on the tuning halves, which `python -m benchmarks.matching` prints.
"""

import csv
import io
import random
import re
import string
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rapidfuzz import fuzz, process, utils
from rdflib import Graph

import kmgraph
from benchmarks.timing import Comparison, timed
from kmgraph.errors import InputError
from kmgraph.graph.ontologies.scheme import scheme_quads
from kmgraph.graph.syntax import serialize
from kmgraph.matching import DEFAULT_MODEL, suggest
from kmgraph.matching.suggestion import one_to_one
from kmgraph.model.concept import Concept, Text
from kmgraph.model.names import fold
from kmgraph.operations.vocabulary import vocabulary

DATA = Path(__file__).parents[2] / "shared" / "data" / "real"
SCORERS = (fuzz.ratio, fuzz.token_sort_ratio, fuzz.token_set_ratio, fuzz.WRatio)
Pair = tuple[str, str]
Ranking = list[tuple[float, Pair]]


@dataclass(frozen=True)
class Task:
    """Two vocabularies, and the pairs that are right."""

    name: str
    sources: list[Concept]
    candidates: list[Concept]
    truth: set[Pair]


def run() -> Iterator[Comparison]:
    """Print the quality table, and yield the times."""
    if not DATA.is_dir():
        print("Skipping matching: it needs shared/data/real beside the checkout.", file=sys.stderr)
        return
    print_quality([conference(), renamed(half=1), translated(half=1)])
    functions, terms = at_scale(2_020, 10_000)
    known, new = functions[:2_000], functions[2_000:]
    for case, sources, candidates in (
        ("20 new names, 2,000 functions", new, known),
        ("2,000 functions, 10,000 terms", known, terms),
    ):
        seconds, _ = timed(partial(suggest, sources, candidates), runs=1, warm_up=False)
        for scorer in (fuzz.token_set_ratio, fuzz.ratio):
            peer, _ = timed(partial(fuzzy, sources, candidates, scorer), runs=1, warm_up=False)
            yield Comparison(f"Suggest: {case}", seconds, f"RapidFuzz {scorer.__name__}", peer)
    with TemporaryDirectory() as folder:
        stock(base := kmgraph.open(folder), known, terms)
        seconds, _ = timed(partial(kmgraph.link_suggest, base, "terms"), runs=1, warm_up=False)
    yield Comparison("link suggest: the same, read from a base", seconds, "The aim", 10, target=1)


def stock(base: kmgraph.KnowledgeBase, functions: list[Concept], terms: list[Concept]) -> None:
    """Give a base a mesh with the functions, and an ontology named "terms"."""
    rows = {fold(each.name): [*each.modules, each.name, "1"] for each in functions}
    sheet = io.StringIO()
    csv.writer(sheet).writerows([["Area", "Module", "Function", "System"], *rows.values()])
    kmgraph.import_(base, kmgraph.File("functions.csv", sheet.getvalue().encode()))
    labelled = [replace(term, labels=(Text(term.name),)) for term in terms]
    scheme = serialize(scheme_quads("https://example.org/terms", "Terms", labelled), "nt")
    kmgraph.ontology_add(base, kmgraph.File("terms.nt", scheme))


def print_quality(tasks: Sequence[Task]) -> None:
    """Print a row for each task and method. RapidFuzz gets its best scorer and threshold."""
    print("| Set | Method | Precision | Recall | F1 | F1 at best threshold | Recall in first 5 |")
    print("|---" * 7 + "|")
    for task in tasks:
        for method, figures in methods(task):
            cells = " | ".join(f"{figure:.3f}" for figure in figures)
            print(f"| {task.name}, {len(task.truth)} links | {method} | {cells} |")
    print()


def methods(task: Task) -> Iterator[tuple[str, tuple[float, ...]]]:
    """Yield each method's name and its figures, in the order of the table."""
    rankings = {
        scorer.__name__: ranked(task, fuzzy(task.sources, task.candidates, scorer))
        for scorer in SCORERS
    }
    exact = {pair for score, pair in rankings["ratio"] if score == 100}
    precision, recall, f1 = quality(exact, task)
    yield "Exact label", (precision, recall, f1, f1, recall)
    peers = {name: at_best_threshold(ranking, task) for name, ranking in rankings.items()}
    scorer = max(peers, key=lambda name: peers[name][0][2])
    found = max(in_first_five(ranking, task) for ranking in rankings.values())
    figures, cut = peers[scorer]
    yield f"RapidFuzz {scorer} ≥ {cut:.0f}", (*figures, figures[2], found)
    for method, model in (("kmgraph", None), ("kmgraph with the model", DEFAULT_MODEL)):
        try:
            matches = suggest(task.sources, task.candidates, threshold=0, model=model)
        except InputError as error:
            print(f"Skipping {method}. {error}", file=sys.stderr)
            continue
        matches.sort(key=lambda match: -match.score)
        ranking = [(match.score, (match.source, match.candidate)) for match in matches]
        best = {(match.source, match.candidate) for match in matches if match.best}
        tuned = at_best_threshold(ranking, task)[0][2]
        yield method, (*quality(best, task), tuned, in_first_five(ranking, task))


def quality(proposed: set[Pair], task: Task) -> tuple[float, float, float]:
    """Return precision, recall and F1."""
    right = len(proposed & task.truth)
    wanted = len(task.truth)
    return right / max(1, len(proposed)), right / wanted, 2 * right / (len(proposed) + wanted)


def in_first_five(ranking: Ranking, task: Task) -> float:
    """Return the share of right pairs that are among their source's first five."""
    lists: dict[str, list[Pair]] = {}
    for _, pair in ranking:
        lists.setdefault(pair[0], []).append(pair)
    return quality({pair for pairs in lists.values() for pair in pairs[:5]}, task)[1]


def at_best_threshold(ranking: Ranking, task: Task) -> tuple[tuple[float, float, float], float]:
    """Return the quality of a one-to-one alignment at the threshold of its best F1, and that."""
    aligned = one_to_one(pair for _, pair in ranking)
    kept = [(score, pair) for score, pair in ranking if pair in aligned]
    outcomes = [
        (quality({pair for score, pair in kept if score >= cut}, task), cut) for cut, _ in kept
    ]
    return max(outcomes, key=lambda outcome: outcome[0][2])


def fuzzy(
    sources: Sequence[Concept], candidates: Sequence[Concept], scorer: Callable[..., float]
) -> np.ndarray:
    """Return RapidFuzz's scores for all pairs of names, with local names taken apart for it."""
    ours, theirs = (
        [utils.default_process(re.sub("(?<=[a-z])(?=[A-Z])", " ", each.name)) for each in side]
        for side in (sources, candidates)
    )
    return process.cdist(ours, theirs, scorer=scorer)


def ranked(task: Task, scores: np.ndarray) -> Ranking:
    """Return the pairs of one kind, best first."""
    return sorted(
        (
            (score, (source.iri, candidate.iri))
            for source, row in zip(task.sources, scores.tolist(), strict=True)
            for candidate, score in zip(task.candidates, row, strict=True)
            if source.kind == candidate.kind
        ),
        key=lambda row: -row[0],
    )


def concepts(path: Path) -> list[Concept]:
    """Return an ontology's terms, as a base has them."""
    with TemporaryDirectory() as folder:
        kmgraph.ontology_add(base := kmgraph.open(folder), path)
        return sorted(vocabulary(base.snapshot()).terms.values(), key=lambda term: term.iri)


def conference() -> Task:
    """Return two ontologies of the OAEI conference track, with its reference alignment."""
    folder = DATA / "alignment"
    graph = Graph().parse(folder / "reference.rdf", format="xml")
    first, second = (
        {cell: str(term) for cell, predicate, term in graph if str(predicate).endswith(end)}
        for end in ("entity1", "entity2")
    )
    truth = {(first[cell], second[cell]) for cell in first}
    return Task("OAEI", concepts(folder / "source.rdf"), concepts(folder / "target.rdf"), truth)


def translated(half: int) -> Task:
    """Return half of DIN 8580's German labels against all its English ones, with nothing else."""
    sides: dict[str, list[Concept]] = {"de": [], "en": []}
    generator = random.Random(0)
    for concept in concepts(DATA / "ontologies" / "DIN8580.owl"):
        labels = {label.language: label for label in concept.labels}
        if labels.keys() >= sides.keys():
            for language, side in sides.items():
                label = labels[language]
                side.append(Concept(opaque_iri(generator), label.text, labels=(label,)))
    pairs = [*zip(sides["de"], sides["en"], strict=True)][half::2]
    truth = {(german.iri, english.iri) for german, english in pairs}
    return Task("DIN 8580 German to English", sides["de"][half::2], sides["en"], truth)


def opaque_iri(generator: random.Random) -> str:
    """Return an IRI that gives nothing away, not even through its place in a sorted list."""
    return f"urn:x:{generator.getrandbits(64):x}"


def processes() -> list[list[str]]:
    """Return the three levels of each row of the Dynamics sheet."""
    with (DATA / "sheets" / "dynamics-processes.csv").open(encoding="utf-8-sig") as file:
        return [row[:3] for row in csv.reader(file)][1:]


def renamed(half: int) -> Task:
    """Return renamed processes against the originals, for half of the top-level processes.

    A fifth of the originals are withheld and a fifth are not renamed, so that both sides have
    names without a partner. Neither side has a hierarchy.
    """
    rows = processes()
    chosen = sorted({row[0] for row in rows})[half::2]
    generator = random.Random(half)
    task = Task("Dynamics, synthetic renamings", [], [], set())
    for name, area in {row[2]: row[1] for row in rows if row[0] in chosen}.items():
        nearby = [word for row in rows if row[1] == area for word in row[2].lower().split()]
        source = Concept(opaque_iri(generator), rename(name, nearby, generator), "function")
        candidate = Concept(opaque_iri(generator), name, "function")
        lot = generator.random()
        if lot >= 0.2:
            task.sources.append(source)
        if lot < 0.8:
            task.candidates.append(candidate)
        if 0.2 <= lot < 0.8:
            task.truth.add((source.iri, candidate.iri))
    return task


def rename(name: str, nearby: Sequence[str], generator: random.Random) -> str:
    """Return a name after one to three random edits. Several have no counterpart in the matcher."""
    words = name.split()
    for _ in range(generator.randint(1, 3)):
        place = generator.randrange(len(words))
        word = words[place]
        letter = generator.randrange(len(word))
        match generator.randrange(11):
            case 0:
                words = [*words[1:], words[0]]
            case 1 if len(words) > 2:
                del words[place]
            case 2:
                words.insert(place, generator.choice(nearby))
            case 3 if len(words) > 2:
                # Stands for a synonym, about which spelling says nothing.
                words[place] = "".join(generator.choices(string.ascii_lowercase, k=7))
            case 4:
                slip = generator.choice(["", word[letter] * 2, generator.choice("qwertasdf")])
                words[place] = word[:letter] + slip + word[letter + 1 :] or word
            case 5:
                words = " ".join(words)[: generator.randint(18, 30)].split()
            case 6:
                words[place] = word[: generator.randint(2, 6)] + "."
            case 7:
                words[place] = word[:-1] if word[1:].endswith("s") else word + "s"
            case 8:
                words[place : place + 2] = ["".join(words[place : place + 2]).lower()]
            case 9 if len(run := words[place : place + 3]) > 1 and len(words) > 3:
                words[place : place + 3] = ["".join(each[0] for each in run).upper()]
            case _:
                code = "".join(generator.choices(string.ascii_uppercase, k=2))
                words.append(f"({code}{generator.randrange(100)})")
    return generator.choice([" ", " ", " ", "_"]).join(words)


def at_scale(count: int, among: int) -> tuple[list[Concept], list[Concept]]:
    """Return `count` functions with modules, and `among` terms with a parent and a definition."""
    rows, generator = processes(), random.Random(2)
    words = [word for row in rows for word in row[2].lower().split()]

    def made_up(iri: str) -> Concept:
        row = generator.choice(rows)
        name = rename(f"{row[2]} {generator.choice(words)}", words, generator)
        return Concept(iri, name, "function", modules=tuple(row[:2]))

    def term(place: int) -> Concept:
        return replace(
            made_up(f"urn:term:{place}"),
            kind="concept",
            modules=(),
            parents=(f"urn:term:{place // 10}",) if place else (),
            definitions=(Text(" ".join(generator.choices(words, k=15))),),
        )

    functions = [made_up(f"urn:function:{place}") for place in range(count)]
    return functions, [term(place) for place in range(among)]


if __name__ == "__main__":
    print_quality([renamed(half=0), translated(half=0)])
