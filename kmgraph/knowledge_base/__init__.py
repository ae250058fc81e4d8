"""Storage only: open a base, read a snapshot of it, and write through the one SHACL gate.

May import `graph`, `model` and below.
"""

from kmgraph.knowledge_base.base import KnowledgeBase
from kmgraph.knowledge_base.draft import Draft, Outcome
from kmgraph.knowledge_base.snapshot import Snapshot

__all__ = ["Draft", "KnowledgeBase", "Outcome", "Snapshot"]
