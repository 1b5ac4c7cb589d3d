//! Runs that are cut short, or capped by the system.
