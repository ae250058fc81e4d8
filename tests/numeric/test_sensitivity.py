import itertools

import numpy as np
import pytest

from kmgraph.errors import InputError, LimitError
from kmgraph.numeric import Occurrences, best_perfections, rank, score
from kmgraph.numeric.sensitivity import (
    Contest,
    parts,
    shake,
    shaking,
    tipping_points,
    unknown_ranges,
)

MESHES, FUNCTIONS = 6, 5


def case(seed):
    """Entries with repeats and layers, and a target. Coarse values bring ties in half the cases."""
    random = np.random.default_rng(seed)
    size = random.integers(15, 45)
    perfection, level = random.uniform(0.05, 1, size), random.uniform(0.05, 1, FUNCTIONS)
    weight = random.lognormal(0, 0.7, FUNCTIONS)
    if seed % 2:
        perfection, level, weight = (
            np.ceil(perfection * 4) / 4,
            np.ceil(level * 2) / 4,
            np.ceil(weight),
        )
    cells = (random.integers(n, size=size) for n in (MESHES, FUNCTIONS))
    entries = [*cells, random.integers(1, 4, size), perfection]
    return entries, {
        "function": np.append(np.arange(FUNCTIONS - 1), random.choice([-1, FUNCTIONS - 1])),
        "level": level,
        "layer": random.integers(1, 4, FUNCTIONS) if seed % 3 else None,
        "weight": weight,
        "must": random.random(FUNCTIONS) < 0.15,
        "excluded": random.random(MESHES) < 0.1,
        "rank_by": ("fit", "coverage")[seed // 2 % 2],
    }


def table(entries):
    return Occurrences.from_entries(*entries, (MESHES, FUNCTIONS))


def winner(base, function, level, layer, weight, must, excluded, rank_by):
    scores = score(base, function, level, layer=layer, weight=weight)
    missed = (best_perfections(base, function) < level)[:, must].any(axis=1) | excluded
    measures = (scores.fit, scores.coverage)[:: 1 if rank_by == "fit" else -1]
    return rank(*measures, missed=missed)[0]


@pytest.mark.parametrize("seed", range(12))
def test_the_parts_add_up_to_the_scores(seed):
    entries, target = case(seed)
    contest, meshes = Contest(table(entries), **target), [4, 0, 2]
    found = parts(contest, meshes)
    assert contest.winner == winner(table(entries), **target)
    for measure in ("fit", "coverage"):
        scores = getattr(contest.scores, measure)[meshes]
        assert getattr(found, measure).sum(axis=1) == pytest.approx(scores)
        assert getattr(found, f"{measure}_lost").sum(axis=1) == pytest.approx(1 - scores)


def test_an_excess_loses_fit_but_no_coverage():
    found = parts(Contest(Occurrences.from_matrix([[1.0, 0.5]]), [0, 1], [0.5, 0.5]), [0])
    assert found.fit_lost.tolist() == [[0.2, 0.0]]
    assert found.coverage_lost.tolist() == [[0.0, 0.0]]


@pytest.mark.parametrize("seed", range(48))
def test_a_tipping_point_changes_the_winner_and_nothing_smaller_does(seed):
    entries, target = case(seed)
    base, groups = table(entries), [(0, 1), (1, 2, 4), tuple(range(FUNCTIONS))]
    contest = Contest(base, **target)
    points = tipping_points(contest, groups)

    def scaled(requirements, factor):
        weight = target["weight"].copy()
        weight[list(requirements)] *= factor
        return winner(base, **target | {"weight": weight})

    for point in points:
        assert scaled(point.requirements, point.factor) == point.winner != contest.winner
        before = target["weight"][list(point.requirements)].sum()
        assert point.weight == pytest.approx(before * point.factor)
        assert point.group is None or groups[point.group] == point.requirements
    changes = {point.requirements: abs(point.change) for point in points}
    assert list(changes.values()) == pytest.approx(sorted(changes.values()), abs=1e-9)
    for requirements in [*((k,) for k in range(FUNCTIONS)), *groups]:
        if (change := changes.get(requirements, 1e4)) > 1e-9:
            for share in (0.9999, 0.3):
                assert scaled(requirements, 1 + share * change) == contest.winner
                assert scaled(requirements, 1 - share * min(change, 1)) == contest.winner


def test_meshes_level_on_coverage_tip_on_fit():
    base = Occurrences.from_matrix([[0.6, 0.9], [1.0, 0.6]])
    first = tipping_points(Contest(base, [0, 1], [0.5, 0.5], rank_by="coverage"))[0]
    assert (first.requirements, first.winner) == ((0,), 1)
    assert first.weight == pytest.approx(0.75)


@pytest.mark.parametrize("seed", range(4))
def test_shaking_agrees_with_scoring_shaken_input(seed):
    entries, target = case(seed)
    target["must"][:] = False
    contest, random, wins = Contest(table(entries), **target), np.random.default_rng(0), []
    for _ in range(300):
        perfection = np.minimum(entries[3] * random.uniform(0.5, 1.5, len(entries[3])), 1)
        weight = target["weight"] * random.uniform(0.5, 1.5, FUNCTIONS)
        wins.append(winner(table([*entries[:3], perfection]), **target | {"weight": weight}))
    shares = shake(contest, seed=1, rounds=3000, spread=0.5)
    assert shares == pytest.approx(np.bincount(wins, minlength=MESHES) / 300, abs=0.09)
    assert shares.sum() == pytest.approx(1)
    assert shares.tolist() == shake(contest, seed=1, rounds=3000, spread=0.5).tolist()
    assert shares.tolist() != shake(contest, seed=2, rounds=3000, spread=0.5).tolist()
    assert shake(contest, spread=0)[contest.winner] == 1


def test_shaking_lets_no_failed_or_empty_mesh_win():
    base = Occurrences.from_matrix([[1.0, 0.0], [0.0, 0.01], [0.0, 0.0]])
    assert shake(Contest(base, [0, 1], [1, 0.01], must=[0, 1]), spread=0.9).tolist() == [0, 1, 0]
    assert shake(Contest(base, [0, 1], [1, 1], excluded=[1, 0, 0])).tolist() == [0, 1, 0]
    assert shake(Contest(base, [-1], [1])).tolist() == [1, 0, 0]


@pytest.mark.parametrize("rank_by", ["fit", "coverage"])
def test_leaving_out_hopeless_meshes_changes_no_share(monkeypatch, rank_by):
    base = Occurrences.from_matrix(np.random.default_rng(0).random((200, 12)))
    contest = Contest(base, range(12), [0.7] * 12, rank_by=rank_by)
    monkeypatch.setattr(shaking, "_AFFORDABLE_CELLS", np.inf)
    whole = shake(contest, rounds=2000, spread=0.2)
    monkeypatch.setattr(shaking, "_AFFORDABLE_CELLS", 0)
    assert shake(contest, rounds=2000, spread=0.2) == pytest.approx(whole, abs=0.04)


@pytest.mark.parametrize("seed", [*range(36), 153])
def test_the_unknowns_agree_with_trying_the_answers(seed):
    entries, target = case(seed)
    base, random = table(entries), np.random.default_rng(seed)
    absent = np.argwhere(
        (best_perfections(base, target["function"]) == 0) & (target["function"] >= 0)
    )
    mesh, asked = random.permutation(absent)[:4].T
    layer = np.ones(len(mesh)) if target["layer"] is None else target["layer"][asked]
    contest = Contest(base, **target)
    found = unknown_ranges(contest, table([mesh, asked, layer, np.ones(len(mesh))]))

    coverages, winners, decisive = [], set(), set()
    for answers in itertools.product(*((0, target["level"][k], 1) for k in asked)):
        known = table(map(np.append, entries, (mesh, asked, layer, answers), strict=True))
        coverages.append(
            score(known, target["function"], target["level"], weight=target["weight"]).coverage
        )
        winners.add(first := winner(known, **target))
        if first != contest.winner and len(given := np.flatnonzero(answers)) == 1:
            decisive.add((mesh[given[0]], asked[given[0]]))
    assert found.lowest == pytest.approx(np.min(coverages, axis=0))
    assert found.highest == pytest.approx(np.max(coverages, axis=0))
    assert set(found.challengers) == winners - {contest.winner}
    assert {(q.mesh, q.requirement) for q in found.questions[: len(decisive)]} == decisive
    assert sum(question.decisive for question in found.questions) == len(decisive)
    assert found.open_questions == (np.isin(mesh, list(winners)).sum() if len(winners) > 1 else 0)


def test_the_winner_can_lose_its_fit_by_exceeding_a_level():
    base = Occurrences.from_matrix([[1.0, 0.0], [0.8, 0.1]])
    unassessed = Occurrences.from_matrix([[0, 1], [0, 0]])
    found = unknown_ranges(Contest(base, [0, 1], [1, 0.1]), unassessed)
    assert found.challengers.tolist() == [1]
    assert [(q.mesh, q.requirement, q.decisive) for q in found.questions] == [(0, 1, True)]


def test_an_unassessed_must_have_is_asked_first():
    base = Occurrences.from_matrix([[0.5, 0.5, 0.5], [1.0, 0.0, 0.0]])
    contest = Contest(base, range(3), [1, 1, 0.5], must=[0, 0, 1], rank_by="coverage")
    found = unknown_ranges(contest, Occurrences.from_matrix([[0, 0, 0], [0, 1, 1]]), top=1)
    assert [(q.requirement, q.must, q.swing) for q in found.questions] == [
        (2, True, pytest.approx(0.2))
    ]
    assert found.open_questions == 2


def test_bad_input_is_refused():
    base = Occurrences.from_matrix([[1.0, 0.5], [0.5, 1.0]])
    contest = Contest(base, [0, 1], [1, 1])
    for call, message in [
        (lambda: Contest(base, [0], [1], rank_by="cost"), "ranked by"),
        (lambda: Contest(base, [0], [1], excluded=[True]), "Excluded meshes"),
        (lambda: Contest(base.take([]), [0], [1]), "no mesh"),
        (lambda: parts(contest, [2]), "Mesh indices"),
        (lambda: tipping_points(contest, [[2]]), "group"),
        (lambda: shake(contest, spread=1), "spread"),
        (lambda: shake(contest, rounds=0), "rounds"),
        (lambda: unknown_ranges(contest, base.take([0])), "shape"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    with pytest.raises(LimitError, match="rounds"):
        shake(contest, rounds=10**9)
