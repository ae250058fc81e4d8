"""Requirements that name a term of an ontology instead of a function.

A name means a term only if no mesh has a function of that name, so loading an ontology changes no
result. `Label (term)` means the term in any case, and is the name under which a target keeps it.
"""

import re

from kmgraph.errors import InputError
from kmgraph.knowledge_base import Snapshot
from kmgraph.model.catalogue import Function
from kmgraph.model.concept import Concept
from kmgraph.model.names import SEPARATOR, natural_order, quoted
from kmgraph.operations.vocabulary import terms_named, vocabulary

_MOST_OFFERED = 500
_MARKED = re.compile(r"(?P<label>.+) \(term(?: (?P<iri>\S+))?\)|(?:.+ )?<(?P<bracketed>\S+)>")


def term_meant(snapshot: Snapshot, name: str, function: Function | None) -> Concept | None:
    """Return the term that a requirement means. Raises `InputError` if it could be several."""
    if snapshot.is_rated(function):
        return None
    marked = _MARKED.fullmatch(name)
    key = marked["iri"] or marked["label"] or marked["bracketed"] if marked else name
    found = (function and terms_named(snapshot, function.iri)) or terms_named(snapshot, key)
    if found[1:]:
        choices = ", ".join(quoted(name_of(snapshot, term)) for term in found[:5])
        raise InputError(f"{quoted(name)} could be several terms. Write one of: {choices}.")
    return found[0] if found else None


def name_of(snapshot: Snapshot, term: Concept) -> str:
    """Return the name that means this term alone in a target."""
    label = term.name.replace(SEPARATOR.strip(), "›")
    is_clear = terms_named(snapshot, label) == [term]
    return f"{label} (term)" if is_clear else f"{label} (term {term.iri})"


def is_term_name(name: str) -> bool:
    """Say whether a name has the form that `name_of` gives."""
    return bool((marked := _MARKED.fullmatch(name)) and marked["label"])


def stands_for_term(snapshot: Snapshot, function: Function) -> bool:
    """Say whether a function is only the name under which a saved target keeps a term."""
    return is_term_name(function.name) and not snapshot.is_rated(function)


def unmatched_functions(snapshot: Snapshot) -> list[Function]:
    """Return the functions that only targets name, and that mean no term."""
    return [
        function
        for function in snapshot.catalogue
        if not snapshot.is_rated(function) and not is_term_name(function.name)
        if not (terms_named(snapshot, function.iri) or terms_named(snapshot, function.name))
    ]


def terms_on_offer(snapshot: Snapshot) -> list[str]:
    """Name the terms that some function meets: the broadest, if they are too many for a form."""
    if not snapshot.links or not snapshot.ontologies:
        return []
    known = vocabulary(snapshot)
    met = [
        iri
        for iri, inside in known.within.items()
        if any(other in snapshot.catalogue for other, _ in inside)
    ]
    met = [iri for iri in known.above(met) if iri in known.terms]
    names = (name_of(snapshot, known.terms[iri]) for iri in met[-_MOST_OFFERED:])
    return sorted(names, key=natural_order)
