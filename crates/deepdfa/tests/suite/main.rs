//! The command as users run it, and every learner through the library. One binary, since
//! linking is slow.

mod cases;
mod documentation;
mod export;
mod failures;
mod generate;
mod learn;
mod learners;
mod library;
mod limits;
mod monitor;
mod outputs;
mod pinned;
mod reading;
mod release;
mod remembering;
mod scoring;
mod shell;
mod unlabelled;
