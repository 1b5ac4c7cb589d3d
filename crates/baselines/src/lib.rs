//! Baseline DFA learners: SAT, EDSM, L* extraction and DFA Generator.
