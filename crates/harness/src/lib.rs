//! Experiment files to jobs, and jobs to run records.
