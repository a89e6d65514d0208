"""A model as curator: it is shown one case at a time, and its plan has no more power than a curator's."""
