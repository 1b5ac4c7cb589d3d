//! An epoch of the paper's recipe, on each back end.

use anyhow::Result;
use deepdfa_datasets::Traces;
use deepdfa_learner::{Device, LearnError, Run};
use deepdfa_model::{Candle, Engine, Fused, InstructionSet, Layout, Step, Weights, length_batches};

use super::{Measure, Peers, Probe, Reading, Subject, Workload, on_threads, seconds_of};

/// Quick epochs are repeated for this long.
const LEAST_SECONDS: f64 = 0.2;
const LATE_EPOCHS: usize = 200;

pub(super) fn probes(peers: &Peers) -> Vec<Probe> {
    use Subject::*;
    let usual = Workload::model(100);
    let mut cases = vec![(FusedDense, Workload::model(128))];
    cases.extend(
        [FusedLate, FusedAvx2, FusedTwoThreads, CandleCuda].map(|subject| (subject, usual)),
    );
    cases.push((Fused, Workload::TENFOLD));
    let others = [10, 32, 128, 256].map(Workload::model).into_iter();
    let others = others.chain([2, 10, 50].map(|symbols| usual.with_symbols(symbols)));
    for workload in [usual].into_iter().chain(others) {
        cases.extend([(Fused, workload), (Candle, workload)]);
        if workload.symbols == usual.symbols {
            cases.extend([(TorchSideBySide, workload), (TorchLayer, workload)]);
            // Past this size, gathering takes most of a minute and many gigabytes.
            cases.extend((workload.states <= usual.states).then_some((TorchGather, workload)));
        }
        cases.extend([Fused, Candle].map(|subject| (subject, workload.with_beliefs(true))));
    }

    let probe = |(subject, workload): (Subject, Workload)| {
        let peers = peers.clone();
        Probe {
            measure: Measure::Epoch,
            subject,
            workload: Some(workload),
            take: Box::new(move || match subject {
                TorchGather | TorchSideBySide | TorchLayer => peers.measure(subject, workload),
                _ => on_threads(if subject == FusedTwoThreads { 2 } else { 1 }, || {
                    milliseconds(subject, workload)
                }),
            }),
        }
    };
    [arithmetic_probe()]
        .into_iter()
        .chain(cases.into_iter().map(probe))
        .collect()
}

/// The rate of a dense epoch: each symbol takes three products of a vector with a matrix.
fn arithmetic_probe() -> Probe {
    const STATES: usize = 128;
    let workload = Workload::model(STATES);
    let rate = move || {
        let operations = 6 * STATES * STATES * workload.draw()?.1.symbol_count();
        let epoch = milliseconds(Subject::FusedDense, workload)?;
        Ok(Reading {
            value: epoch
                .value
                .map(|milliseconds| operations as f64 / milliseconds / 1e6),
            ..epoch
        })
    };
    Probe {
        measure: Measure::Arithmetic,
        subject: Subject::FusedDense,
        workload: Some(workload),
        take: Box::new(move || on_threads(1, rate)),
    }
}

fn milliseconds(subject: Subject, workload: Workload) -> Result<Reading> {
    let (_, traces) = workload.draw()?;
    let states = workload.states.unwrap_or(1);
    let weights = Weights::random(workload.symbols, states, 0.1, &mut Run::new(0).rng(0));
    let fused = Fused::new(&weights);
    match subject {
        Subject::Candle => time(Candle::new(&weights, Device::Cpu)?, &traces, 0),
        Subject::CandleCuda => match Candle::new(&weights, Device::Cuda) {
            Err(error @ (LearnError::CudaNotBuilt | LearnError::NoCudaCard(_))) => {
                Ok(Reading::not_run(error))
            }
            engine => time(engine?, &traces, 1),
        },
        Subject::FusedAvx2 => match InstructionSet::available()
            .into_iter()
            .find(|set| set.name() == "AVX2")
        {
            Some(avx2) => time(fused.with_instructions(avx2), &traces, 1),
            None => Ok(Reading::not_run("this processor has no AVX2")),
        },
        Subject::FusedDense => time(fused.with_layout(Layout::Dense), &traces, 1),
        Subject::FusedLate => time(fused, &traces, LATE_EPOCHS),
        _ => time(fused, &traces, 1),
    }
}

/// The mean time of the epochs that follow `earlier` ones. Preparing batches is not counted.
fn time(mut engine: impl Engine, traces: &Traces, earlier: usize) -> Result<Reading> {
    let batches = length_batches(traces)
        .into_iter()
        .map(|members| engine.batch(traces, &members));
    let batches = batches.collect::<Result<Vec<_>, _>>()?;
    let mut epoch = || {
        batches
            .iter()
            .try_for_each(|batch| engine.step(batch, &Step::default()))?;
        // This also waits for a card to finish.
        engine.take_loss()?;
        Ok(())
    };
    (0..earlier).try_for_each(|_| epoch())?;
    let (mut seconds, mut epochs) = (0.0, 0.0);
    while seconds < LEAST_SECONDS {
        seconds += seconds_of(&mut epoch)?;
        epochs += 1.0;
    }
    Ok(Reading::of(1000.0 * seconds / epochs))
}
