"""Storage only: open a base, read a snapshot of it, and write through the one SHACL gate.

May import `graph`, `model` and below.
"""

from kmgraph.knowledge_base.base import KnowledgeBase
from kmgraph.knowledge_base.change import Change, Outcome
from kmgraph.knowledge_base.draft import Draft
from kmgraph.knowledge_base.snapshot import Snapshot

__all__ = ["Change", "Draft", "KnowledgeBase", "Outcome", "Snapshot"]
