"""A model as curator: it is shown one case at a time, and its plan has no more power than a curator's."""

from curator.agents.auto.reviewer import review_all

__all__ = ["review_all"]
