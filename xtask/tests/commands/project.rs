//! The project's own experiments, results and Slurm script.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use deepdfa_harness::{Experiment, Profile, Record};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn methods_that_share_a_plot_share_a_budget() {
    let mut plotted = 0;
    for file in fs::read_dir(in_repository("experiments")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_none_or(|ending| ending != "toml") {
            continue;
        }
        let experiment = Experiment::load(&path).unwrap();
        for figure in experiment.figures::<toml::Table>().unwrap() {
            plotted += 1;
            let groups = figure.get("where").and_then(|filter| filter.get("group"));
            let groups = groups.map(|groups| groups.as_array().unwrap());
            let is_shown = |job: &&Record| {
                groups.is_none_or(|groups| {
                    groups
                        .iter()
                        .any(|name| name.as_str() == job.group.as_deref())
                })
            };
            for profile in [Profile::Quick, Profile::Standard, Profile::Paper] {
                let jobs = experiment.planned(profile).unwrap();
                let budgets: HashSet<_> = jobs
                    .iter()
                    .filter(is_shown)
                    .map(|job| (job.time_limit.to_bits(), job.memory_limit_mb, job.threads))
                    .collect();
                assert_eq!(budgets.len(), 1, "{} at {profile}", experiment.name());
            }
        }
    }
    assert!(plotted >= 11);
}

#[test]
fn the_overview_of_results_is_one_page() {
    assert!(fs::read(in_repository("results/README.md")).unwrap().len() < 25_000);
}

#[test]
#[cfg(unix)]
fn slurm_gets_the_environment_and_a_core_for_each_thread() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let lab = crate::Lab::new("");
    lab.write(
        "bin/sbatch",
        "#!/bin/sh\necho \"shards=$DEEPDFA_SHARDS $*\" >> submitted\necho 7\n",
    );
    fs::set_permissions(lab.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(lab.path("release")).unwrap();
    symlink(env!("CARGO_BIN_EXE_xtask"), lab.path("release/xtask")).unwrap();
    let mut command = std::process::Command::new(in_repository("xtask/slurm.sh"));
    command
        .args(["3", "reproduce", "frontier"])
        .current_dir(lab.path(""))
        .env(
            "PATH",
            format!("{}:/usr/bin:/bin", lab.path("bin").display()),
        )
        .env("CARGO", "true")
        .env("CARGO_TARGET_DIR", lab.path(""));
    crate::succeed(command);
    crate::assert_has(
        &lab.read("submitted"),
        &[
            "shards=3 --parsable --export=ALL --cpus-per-task=2 --job-name=deepdfa --array=1-3",
            "shards= --parsable --export=ALL --cpus-per-task=2 --job-name=deepdfa-merge",
        ],
    );
}
