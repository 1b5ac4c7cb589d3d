//! Experiments, tables, plots and benchmarks.

fn main() {}
