//! Whole tasks: learning an automaton, a sweep of runs, and classifying.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;
use deepdfa_automata::Automaton;
use deepdfa_baselines::{Edsm, EdsmSettings};
use deepdfa_datasets::{Score, Traces, classify, sample_balanced};
use deepdfa_harness::{Experiment, Selection, Sweep};
use deepdfa_learner::{Learner, Run};
use deepdfa_search::Auto;
use rand::seq::SliceRandom;

use super::{Measure, Peers, Probe, Reading, Subject, Workload, on_threads, seconds_of};

const SWEEP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bench/sweep.toml");

pub(super) fn probes(peers: &Peers) -> Vec<Probe> {
    let mut probes = Vec::new();
    for workload in [Workload::PAPER, Workload::NOISY] {
        for subject in [Subject::Auto, Subject::Edsm, Subject::Rpni] {
            let peers = peers.clone();
            probes.push(Probe {
                measure: Measure::Learning,
                subject,
                workload: Some(workload),
                take: Box::new(move || match subject {
                    Subject::Auto => learn(&Auto::default(), workload),
                    Subject::Edsm => learn(&Edsm::new(EdsmSettings::default())?, workload),
                    _ => peers.measure(subject, workload),
                }),
            });
        }
    }
    for (subject, jobs) in [(Subject::OneJob, 1), (Subject::TwoJobs, 2)] {
        probes.push(Probe {
            measure: Measure::Sweep,
            subject,
            workload: Some(Workload::model(100)),
            take: Box::new(move || sweep(jobs.try_into()?)),
        });
    }
    let mut drawn = None;
    probes.push(Probe {
        measure: Measure::Classifying,
        subject: Subject::Dfa,
        workload: Some(Workload::MILLION),
        take: Box::new(move || {
            let problem = drawn.take().map_or_else(shuffled_million, Ok)?;
            let (target, traces) = drawn.insert(problem);
            let seconds = seconds_of(|| {
                black_box(classify(target, traces));
                Ok(())
            })?;
            Ok(Reading::of(traces.symbol_count() as f64 / seconds / 1e6))
        }),
    });
    probes
}

/// The sampler orders words by length, which would flatter the branch predictor.
fn shuffled_million() -> Result<(Automaton, Traces)> {
    let (target, traces) = Workload::MILLION.draw()?;
    let mut order: Vec<_> = (0..traces.len()).collect();
    order.shuffle(&mut Run::new(0).rng(1));
    Ok((target, traces.select(order)))
}

fn learn(learner: &(impl Learner + Sync), workload: Workload) -> Result<Reading> {
    let (target, traces) = workload.draw()?;
    let (dfa, seconds) = on_threads(1, || {
        let run = Run::new(0);
        Ok((
            learner
                .learn(&traces, &run)?
                .automaton
                .clone()
                .without_support(),
            run.elapsed().as_secs_f64(),
        ))
    })?;
    Ok(Reading {
        value: Some(seconds),
        note: Some(judge(&dfa, &target)?),
    })
}

/// Whether the time was that to the right automaton, and if not how far off it is.
pub(super) fn judge(dfa: &Automaton, target: &Automaton) -> Result<String> {
    if dfa.separating_word(target).is_none() {
        return Ok("right".to_owned());
    }
    let test = sample_balanced(target, 90..=90, 1000, &mut Run::new(0).rng(1))?;
    let accuracy = 100.0 * Score::of(dfa, &test).accuracy();
    Ok(format!(
        "wrong: {} states, {accuracy:.1}% on test words",
        dfa.minimized().state_count()
    ))
}

fn sweep(jobs: NonZeroUsize) -> Result<Reading> {
    let folder = tempfile::tempdir()?;
    let sweep = Sweep::new(
        &Experiment::load(Path::new(SWEEP))?,
        &Selection::default(),
        folder.path(),
    )?;
    seconds_of(|| Ok(sweep.run(jobs, |_, _| {}).map(drop)?)).map(Reading::of)
}
