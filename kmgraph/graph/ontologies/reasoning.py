"""Ask HermiT whether ontologies and the links between them contradict each other."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kmgraph.errors import InputError, KmgraphError, LimitError, Problem
from kmgraph.graph.syntax import serialize
from kmgraph.graph.vocabulary import PREFIXES, TYPE, term
from kmgraph.model.link import Link

_OWL, _RDF, _RDFS, _XSD = (PREFIXES[name] for name in ("owl", "rdf", "rdfs", "xsd"))
_SWRL = "http://www.w3.org/2003/11/swrl"
_ALIAS = re.compile(r"urn:term:[0-9]+")
_NOTES = {
    *map(term, ("rdfs:label", "rdfs:comment", "rdfs:seeAlso", "rdfs:isDefinedBy")),
    *map(term, ("owl:imports", "owl:versionIRI", "owl:versionInfo", "owl:priorVersion")),
    *map(term, ("owl:deprecated", "owl:annotatedSource", "owl:annotatedProperty")),
    term("owl:annotatedTarget"),
}
_BOOKKEEPING = set(map(term, ("owl:Ontology", "owl:Axiom", "owl:Annotation")))
_NOT_SIMPLE = re.compile(rf"Non-simple property '[^']*?({_ALIAS.pattern})")
_SIMPLE_TRAITS = {
    term(f"owl:{trait}Property")
    for trait in ("Asymmetric", "Irreflexive", "Functional", "InverseFunctional")
}
_GRACE_SECONDS = 5


@dataclass(frozen=True)
class Verdict:
    """`unsatisfiable` names the classes that can have no member.

    Triples that are not `consistent` make every class so, and then none is named.

    OWL 2 DL does not let a transitive property, or one above it, be asymmetric, irreflexive,
    functional or disjoint from another. `weakened` names those that were checked without that.
    """

    consistent: bool
    unsatisfiable: tuple[str, ...] = ()
    weakened: tuple[str, ...] = ()


def link_axioms(links: Iterable[Link], is_class: Callable[[str], bool]) -> list[ox.Triple]:
    """Return the class axioms that confirmed exact, broader and narrower links stand for.

    A link counts where at least one end `is_class`, and the other end then acts as a class too.
    Say so of functions as well as of OWL classes, for links between functions to count.
    """
    axioms = []
    for link in links:
        ends = [link.subject, link.object]
        if (
            link.status == "confirmed"
            and link.relation in ("exact", "broader", "narrower")
            and any(map(is_class, ends))
        ):
            below, above = map(ox.NamedNode, ends[::-1] if link.relation == "narrower" else ends)
            relation = "owl:equivalentClass" if link.relation == "exact" else "rdfs:subClassOf"
            axioms += [ox.Triple(end, TYPE, term("owl:Class")) for end in (below, above)]
            axioms.append(ox.Triple(below, term(relation), above))
    return list(dict.fromkeys(axioms))


def check(triples: Iterable[ox.Triple | ox.Quad], *, seconds: float) -> Verdict:
    """Return HermiT's verdict on some triples. Imports are not followed, so pass theirs too.

    Datatypes outside OWL 2, such as `xsd:date`, constrain nothing, and SWRL rules are left out.
    Raises `LimitError` after `seconds`, `InputError` if HermiT refuses the axioms, and
    `KmgraphError` if Java is missing.
    """
    java, deadline = _java(), time.monotonic() + seconds
    aliases: dict[str, str] = {}

    def alias(node: Any) -> Any:
        """Hide users' IRIs: owlready2 and HermiT load modules or documents on seeing some."""
        if isinstance(node, ox.Literal) and not node.language:
            return ox.Literal(node.value, datatype=alias(node.datatype))
        if isinstance(node, ox.NamedNode) and not node.value.startswith((_OWL, _RDF, _RDFS, _XSD)):
            return ox.NamedNode(aliases.setdefault(node.value, f"urn:term:{len(aliases)}"))
        return node

    axioms = [ox.Triple(*map(alias, triple)) for triple in _logical(triples)]
    iris = {name: iri for iri, name in aliases.items()}
    weakened = []
    while "failure" in (answer := _run(serialize(axioms, "nt"), java, seconds, deadline)):
        composite = _NOT_SIMPLE.search(answer["failure"])
        kept = [axiom for axiom in axioms if not (composite and _needs_simple(axiom, composite[1]))]
        if not composite or len(kept) == len(axioms):
            raise _refusal(answer["failure"], iris)
        axioms = kept
        weakened.append(iris[composite[1]])
    named = {iris[name] for name in answer["unsatisfiable"] if name in iris}
    return Verdict(answer["consistent"], tuple(sorted(named)), tuple(sorted(weakened)))


def _needs_simple(axiom: ox.Triple, iri: str) -> bool:
    """Whether an axiom says of a property what OWL 2 DL forbids to say of a transitive one."""
    if axiom.predicate == term("owl:propertyDisjointWith"):
        return ox.NamedNode(iri) in (axiom.subject, axiom.object)
    return axiom.subject == ox.NamedNode(iri) and axiom.object in _SIMPLE_TRAITS


def _refusal(failure: str, iris: dict[str, str]) -> InputError:
    cause = " ".join(re.split(r"\n\s+at ", failure)[0].rpartition("Exception: ")[2].split())
    if "OutOfMemoryError" in failure:
        return LimitError("The reasoner ran out of memory. Check fewer ontologies.")
    cause = _ALIAS.sub(lambda found: iris.get(found[0], found[0]), cause)
    summary = "HermiT could not check these ontologies. It needs them to be in OWL 2 DL."
    return InputError(summary, [Problem("", cause[:1000])])


def _logical(triples: Iterable[ox.Triple | ox.Quad]) -> Iterator[tuple[Any, Any, Any]]:
    """Leave out imports, rules and annotations."""
    statements: list[Any] = list(dict.fromkeys((t.subject, t.predicate, t.object) for t in triples))
    types = [(node, kind) for node, predicate, kind in statements if predicate == TYPE]
    properties = {
        node
        for node, kind in types
        if kind.value.startswith(_OWL)
        and kind.value.endswith("Property")
        and kind != term("owl:AnnotationProperty")
    }
    for subject, predicate, value in statements:
        built_in = predicate.value.startswith((_OWL, _RDF, _RDFS, _XSD))
        skipped = predicate == TYPE and (value in _BOOKKEEPING or value.value.startswith(_SWRL))
        if predicate not in _NOTES and not skipped and (built_in or predicate in properties):
            yield subject, predicate, value


def _java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java") or (home and shutil.which("java", path=Path(home, "bin")))
    if not java:
        raise KmgraphError(
            "The reasoner needs Java, and there is none on the PATH. Install a Java runtime: "
            "`apt install default-jre-headless` on Debian or Ubuntu, `brew install openjdk` on "
            "macOS. Nothing else in kmgraph needs it."
        )
    return java


def _run(axioms: bytes, java: str, seconds: float, deadline: float) -> Any:
    program = Path(__file__).with_name("hermit.py")
    with tempfile.TemporaryDirectory(prefix="kmgraph-") as folder:
        Path(folder, "axioms.nt").write_bytes(axioms)
        with subprocess.Popen(
            [sys.executable, "-P", program, folder, java, str(seconds + _GRACE_SECONDS)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(timeout=deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                raise LimitError(
                    f"The reasoner passed the time limit of {seconds:g} s, and was stopped. "
                    "Allow it more time, or check fewer ontologies."
                ) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        return {"failure": errors.decode(errors="replace").strip().rpartition("\n")[2]}
    return json.loads(output.splitlines()[-1])
