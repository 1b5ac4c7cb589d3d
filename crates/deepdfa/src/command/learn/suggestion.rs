//! The command to suggest when traces have no second class.

use std::ffi::OsString;
use std::path::Path;

use clap::Args as _;

use super::method::MethodFlags;
use crate::ExportFormat;

/// The command as it was given, but for its kind and for what only the other kinds take.
pub fn command_for_pdfa(given: &[OsString]) -> String {
    let methods = MethodFlags::augment_args(clap::Command::new(""));
    let is_dropped = |flag: &str| {
        let mut own = methods.get_arguments().filter_map(clap::Arg::get_long);
        flag == "kind" || flag != "states" && own.any(|own| own == flag)
    };
    let mut given = given
        .iter()
        .map(|word| word.to_string_lossy().into_owned())
        .peekable();
    let mut words = vec!["deepdfa".to_owned()];
    // After `--` there are only files.
    while let Some(word) = given.next_if(|word| word != "--") {
        let (name, has_value) = word
            .split_once('=')
            .map_or((&*word, false), |(name, _)| (name, true));
        if name.strip_prefix("--").is_some_and(is_dropped) {
            if !has_value && name != "--trust-labels" {
                given.next();
            }
        } else if word == "-o" || word == "--output" {
            words.push(word);
            words.extend(given.next().map(as_json));
        } else if name == "--output" || word.starts_with("-o") {
            words.push(as_json(word));
        } else {
            words.push(word);
        }
    }
    words.extend(
        ["--kind", "pdfa"]
            .map(String::from)
            .into_iter()
            .chain(given),
    );
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// DOT cannot hold a probabilistic automaton.
fn as_json(output: String) -> String {
    match (
        ExportFormat::of_path(Path::new(&output)),
        output.rsplit_once('.'),
    ) {
        (Some(ExportFormat::Dot), Some((stem, _))) => format!("{stem}.json"),
        _ => output,
    }
}
