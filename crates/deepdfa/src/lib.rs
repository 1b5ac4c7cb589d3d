//! Learn deterministic finite automata from noisy labelled traces.
