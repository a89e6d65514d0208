"""One function per use case: what the front ends call."""
