//! An experiment in a folder of one's own, as the manual describes it.

use std::fs;

use crate::project::in_repository;
use crate::{Lab, assert_has, succeed, xtask};

fn with_the_manuals_example() -> Lab {
    let page = fs::read_to_string(in_repository("docs/experiments.md")).unwrap();
    let (_, rest) = page.split_once("```toml\n").unwrap();
    Lab::new(rest.split_once("```").unwrap().0)
}

#[test]
fn the_manuals_example_runs_and_writes_beside_itself() {
    let lab = with_the_manuals_example();
    let mut command = xtask("ablation tiny --experiments experiments --profile quick");
    command.current_dir(lab.path(""));
    succeed(command);
    assert_has(
        &lab.read("experiments/results/README.md"),
        &["| Claim |", "<br>*"],
    );
    assert_has(
        &lab.read("experiments/results/tiny/runs.csv"),
        &[r#"""learning_rate"":0.1"#],
    );
}

#[test]
fn a_readme_of_ones_own_is_not_replaced() {
    let lab = with_the_manuals_example();
    for page in ["results/README.md", "results/tiny/README.md"] {
        lab.write(page, "# Results\n\nMy notes.\n");
        lab.fail("ablation tiny", &[page, "is not a page of results"]);
        lab.fail("report", &["--out"]);
        assert!(!lab.path("results/tiny/runs.csv").exists());
        fs::remove_file(lab.path(page)).unwrap();
    }
}
