//! Runs each `$ deepdfa ...` line in the `console` blocks of the README and the manual.
//!
//! A page's commands share one temporary folder, which has the samples where the repository has
//! them. Shown output must be printed too, but for that of `learn`, which holds timings, and for
//! lines with `…`.

use std::fs;

use crate::shell::{Shell, repository};

struct Shown<'a> {
    command: String,
    output: Vec<&'a str>,
}

fn shown_commands(page: &str) -> Vec<Shown<'_>> {
    let mut shown = Vec::<Shown<'_>>::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| !line.starts_with("```")) {
            match (line.strip_prefix("$ "), shown.last_mut()) {
                (Some(command), _) => shown.push(Shown {
                    command: command.to_owned(),
                    output: Vec::new(),
                }),
                (None, Some(last)) if last.command.ends_with('\\') => {
                    last.command += &format!("\n{line}")
                }
                (None, Some(last)) => last.output.push(line),
                (None, None) => {}
            }
        }
    }
    shown.retain(|shown| {
        shown.command.starts_with("deepdfa ") || shown.command.contains("| deepdfa ")
    });
    shown
}

#[test]
fn the_commands_in_the_documentation_run_and_print_what_it_shows() {
    let manual = fs::read_dir(repository().join("docs")).unwrap();
    let pages = manual.chain(fs::read_dir(repository()).unwrap());
    let pages = pages.map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for path in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let (page, shell) = (fs::read_to_string(&path).unwrap(), Shell::new());
        shell.succeed("mkdir -p docs crates/deepdfa && cp -R \"$SAMPLES\" crates/deepdfa/");
        for Shown { command, output } in shown_commands(&page) {
            let ran = shell.run(&command);
            commands += 1;
            // The ignored tests of `export` cover pictures.
            if ran.stderr.contains("pictures need Graphviz") {
                continue;
            }
            let shows = |start| output.iter().any(|line| line.starts_with(start));
            let status = if shows("error:") {
                2
            } else {
                i32::from(shows("they differ"))
            };
            assert_eq!(ran.status, Some(status), "{path:?}: {ran:#?}");
            let printed = ran.stderr.clone() + &ran.stdout;
            for line in output.iter().filter(|line| !line.contains('…')) {
                let is_true = command.starts_with("deepdfa learn") || printed.contains(line);
                assert!(is_true, "{path:?} shows {line:?}, but {ran:#?}");
            }
        }
    }
    assert!(commands > 0);
}
