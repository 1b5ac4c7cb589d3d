use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::input::load_model;
use crate::output::{print, print_json};
use crate::wording::{Summary, word};

/// Check whether two models accept the same traces; if not, exit with 1 and show a shortest difference
#[derive(clap::Args)]
#[command(after_help = "Example:\n  deepdfa compare model.json specification.dot")]
pub struct Args {
    /// A model, as JSON or DOT
    first: PathBuf,
    /// Another model
    second: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (first, second) = (load_model(&args.first)?.dfa, load_model(&args.second)?.dfa);
    let witness = first.separating_word(&second);
    let first_accepts = witness.as_ref().map(|word| first.accepts_names(word));
    if args.json {
        let accepted_by = first_accepts.map(|first| if first { "first" } else { "second" });
        print_json(
            &json!({"equivalent": witness.is_none(), "word": witness, "accepted_by": accepted_by}),
        )?;
    } else if let Some(names) = &witness {
        let mut paths = [&args.first, &args.second];
        if first_accepts == Some(false) {
            paths.reverse();
        }
        let mut summary = Summary::default();
        match names.len() {
            0 => summary.add("they differ on", "(the empty word)"),
            _ => summary.add("they differ on", word(names.iter().map(String::as_str))),
        }
        summary.add("accepted by", paths[0].display());
        summary.add("rejected by", paths[1].display());
        print(summary.to_string())?;
    } else {
        print("The models accept the same language.\n")?;
    }
    Ok(ExitCode::from(u8::from(witness.is_some())))
}
