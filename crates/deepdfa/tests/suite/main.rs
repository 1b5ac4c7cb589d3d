//! The command as users run it, and every learner through the library. One binary, since
//! linking is slow.

mod accuracy;
mod anomalies;
mod cases;
mod continuing;
mod diff;
mod documentation;
mod export;
mod failures;
mod folds;
mod formulas;
mod generate;
mod guard;
mod held_out;
mod json_keys;
mod learn;
mod learners;
mod library;
mod limits;
mod monitor;
mod outputs;
mod reading;
mod reasons;
mod remembering;
mod reported;
mod reports;
mod rewards;
mod rules;
mod scoring;
mod shell;
mod signals;
mod spreadsheets;
mod unlabelled;
