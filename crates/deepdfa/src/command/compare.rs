use std::path::PathBuf;

use crate::{Difference, Kind};
use anyhow::Result;
use serde_json::json;

use crate::command::input::load_model;
use crate::command::output::{print, print_json};
use deepdfa_datasets::wording::{Summary, outputs, word};

/// Check whether two models behave alike; if not, exit with 1 and show a shortest input on which they differ
#[derive(clap::Args)]
#[command(after_help = "Example:\n  deepdfa compare model.json specification.dot")]
pub struct Args {
    /// A model, as JSON or DOT, or a formula
    first: PathBuf,
    /// Another
    second: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<u8> {
    let (first, second) = (load_model(&args.first)?, load_model(&args.second)?);
    let (difference, kind) = (first.compare(&second)?, first.automaton.kind());
    let first_accepts = difference.as_ref().filter(|_| kind.is_acceptor());
    let first_accepts = first_accepts.map(|found| found.outputs[0] == Some("accept"));
    if args.json {
        let mut answer = json!({
            "equivalent": difference.is_none(),
            "word": difference.as_ref().map(|found| &found.word),
            "accepted_by": first_accepts.map(|first| if first { "first" } else { "second" }),
        });
        if !kind.is_acceptor() {
            answer["outputs"] = json!(difference.as_ref().map(|found| found.outputs));
        }
        print_json(&answer)?;
    } else if let Some(difference) = &difference {
        print(args.summary(difference, kind, first_accepts).to_string())?;
    } else if kind.is_acceptor() {
        print("The models accept the same language.\n")?;
    } else if kind == Kind::Pdfa {
        print("The models give the same probabilities.\n")?;
    } else {
        print(format!(
            "The models give the same {}s.\n",
            kind.observation()
        ))?;
    }
    Ok(u8::from(difference.is_some()))
}

impl Args {
    fn summary(
        &self,
        difference: &Difference<'_>,
        kind: Kind,
        first_accepts: Option<bool>,
    ) -> Summary {
        let (mut summary, paths) = (Summary::default(), [&self.first, &self.second]);
        match difference.word.len() {
            0 => summary.add("they differ on", "(the empty word)"),
            _ => summary.add(
                "they differ on",
                word(difference.word.iter().map(String::as_str)),
            ),
        }
        if kind == Kind::Pdfa {
            summary.add("in", "the chances of the step after that");
            return summary;
        }
        if let Some(first_accepts) = first_accepts {
            summary.add("accepted by", paths[usize::from(!first_accepts)].display());
            summary.add("rejected by", paths[usize::from(first_accepts)].display());
            return summary;
        }
        for ((heading, path), output) in ["first", "second"]
            .into_iter()
            .zip(paths)
            .zip(difference.outputs)
        {
            let given = output.map_or("knows no output there".to_owned(), |_| {
                format!("gives {} at the end", outputs([output]))
            });
            summary.add(heading, format_args!("{} {given}", path.display()));
        }
        summary
    }
}
