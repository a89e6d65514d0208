"""Checks claims' evidence: `checker` to decide, `in_checkout` to show. `kinds` says what each kind means."""
