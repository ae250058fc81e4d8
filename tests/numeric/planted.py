"""Bases whose classes are known, from several kinds of generator."""

import numpy as np

from kmgraph.numeric import Occurrences


def profiles(random, labels, classes):
    """Each class has its own half of the functions, and all values are noisy."""
    centres = random.random((classes, 80)) * (random.random((classes, 80)) < 0.5)
    noisy = centres[labels] + random.normal(0, 0.12, (len(labels), 80))
    return Occurrences.from_matrix(np.clip(noisy, 0, 1))


def alike(random, labels, classes):
    """All meshes have all functions, so that every similarity is above 0.7."""
    centres = random.uniform(0.4, 0.95, (classes, 60))
    noisy = centres[labels] + random.normal(0, 0.06, (len(labels), 60))
    return Occurrences.from_matrix(np.clip(noisy, 0, 1))


def faint(random, labels, classes):
    """Classes are slight variations of one profile, and every similarity is above 0.9."""
    centres = random.uniform(0.6, 0.9, 100) + random.normal(0, 0.06, (classes, 100))
    noisy = centres[labels] + random.normal(0, 0.05, (len(labels), 100))
    return Occurrences.from_matrix(np.clip(noisy, 0, 1))


def checklists(random, labels, classes):
    """Yes or no answers, of which each class flips a different share."""
    centres = random.random((classes, 200)) < 0.3
    flipped = random.random((len(labels), 200)) < random.uniform(0.04, 0.14, classes)[labels, None]
    return Occurrences.from_matrix(centres[labels] ^ flipped)


def catalogues(random, labels, classes):
    """Forty points of 2,000 functions, most from the class's pool, with layers and repeats."""
    pools = random.integers(2000, size=(classes, 70))
    mesh = np.repeat(np.arange(len(labels)), 40)
    function = pools[labels[mesh], random.integers(70, size=len(mesh))]
    stray = random.random(len(mesh)) < 0.2
    function[stray] = random.integers(2000, size=stray.sum())
    layer, perfection = random.integers(2, 6, len(mesh)), random.uniform(0.3, 1, len(mesh))
    return Occurrences.from_entries(mesh, function, layer, perfection, (len(labels), 2000))


def modules(random, labels, classes):
    """All classes share a core, and each is strong in one module of its own."""
    strong = np.arange(10 * classes) // 10 == labels[:, None]
    own = np.where(strong, 0.85, 0.2) + random.normal(0, 0.1, strong.shape)
    core = random.uniform(0.6, 1, (len(labels), 30))
    return Occurrences.from_matrix(np.clip(np.hstack((own, core)), 0, 1))


GENERATORS = (profiles, alike, faint, checklists, catalogues, modules)


def plant(generator, meshes, classes, *, even, seed):
    """Return a base and its labels. Uneven classes differ in size by up to ten times."""
    random = np.random.default_rng(seed)
    shares = np.ones(classes) if even else 10 ** random.random(classes)
    bounds = np.cumsum(shares) / shares.sum()
    labels = random.permutation(np.searchsorted(bounds, (np.arange(meshes) + 0.5) / meshes))
    return generator(random, labels, classes), labels
