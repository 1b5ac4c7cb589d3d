//! The command as users run it, and every learner through the library. One binary, since
//! linking is slow.

mod cases;
mod continuing;
mod documentation;
mod export;
mod failures;
mod folds;
mod generate;
mod guard;
mod held_out;
mod learn;
mod learners;
mod library;
mod limits;
mod monitor;
mod outputs;
mod pinned;
mod reading;
mod reasons;
mod release;
mod remembering;
mod reported;
mod scoring;
mod shell;
mod signals;
mod spreadsheets;
mod unlabelled;
