//! One test body for the candle module and for the kernel on every instruction set and layout.

use deepdfa_automata::{Alphabet, Kind, Pfa, Symbol, Tomita};
use deepdfa_datasets::{Traces, sample_balanced};
use deepdfa_learner::{Device, Learner, Run};
use deepdfa_model::{
    Backend, Candle, DeepDfa, DeepDfaSettings, Engine, Fused, InstructionSet, Layout, Objective,
    Step, Weights,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const DEVICES: &[Device] = if cfg!(feature = "cuda") {
    &[Device::Cpu, Device::Cuda]
} else {
    &[Device::Cpu]
};

/// What an engine computes for one batch.
struct Outcome {
    engine: String,
    acceptance: Vec<f32>,
    loss: f64,
    gradient: Weights,
    trained_loss: f64,
    trained_acceptance: Vec<f32>,
}

fn outcome(name: String, mut engine: impl Engine, traces: &Traces, step: &Step) -> Outcome {
    let batch = engine
        .batch(traces, &(0..traces.len()).collect::<Vec<_>>())
        .unwrap();
    let acceptance = engine.acceptance(&batch, step.temperature).unwrap();
    let (loss, gradient) = engine.gradient(&batch, step).unwrap();
    for _ in 0..3 {
        engine.step(&batch, step).unwrap();
    }
    let trained_acceptance = engine.acceptance(&batch, step.temperature).unwrap();
    Outcome {
        engine: name,
        acceptance,
        loss,
        gradient,
        trained_loss: engine.take_loss().unwrap(),
        trained_acceptance,
    }
}

/// The first is candle on the CPU.
fn on_every_engine(weights: &Weights, traces: &Traces, step: &Step) -> Vec<Outcome> {
    let candle = |&device| {
        outcome(
            format!("candle on {device:?}"),
            Candle::new(weights, device).unwrap(),
            traces,
            step,
        )
    };
    let mut outcomes: Vec<_> = DEVICES.iter().map(candle).collect();
    for instructions in InstructionSet::available() {
        for layout in [Layout::Shared, Layout::SharedOnOneThread, Layout::Dense] {
            let engine = Fused::new(weights)
                .with_instructions(instructions)
                .with_layout(layout);
            outcomes.push(outcome(
                format!("{} {layout:?}", instructions.name()),
                engine,
                traces,
                step,
            ));
        }
    }
    outcomes
}

/// Mixed lengths, with the empty word, repeats and an unlabelled trace.
fn random_traces(symbols: usize, count: usize, longest: usize, rng: &mut ChaCha8Rng) -> Traces {
    let mut traces = Traces::new(Alphabet::numbered(symbols).unwrap());
    for index in 0..count {
        let word: Vec<_> = (0..index % (longest + 1))
            .map(|_| rng.random_range(0..symbols as Symbol))
            .collect();
        traces
            .push(&word, (index != 3).then(|| rng.random()))
            .unwrap();
    }
    traces
}

fn step(temperature: f32, objective: Objective) -> Step {
    let mut step = Step::default();
    (step.temperature, step.objective, step.weight_decay) = (temperature, objective, 0.5);
    step
}

const FLOORED: Objective = Objective::CrossEntropy { floor: 0.01 };

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], share: f32, context: &str) {
    assert_eq!(found.len(), expected.len());
    let tolerance = share
        * expected
            .iter()
            .fold(1e-4, |largest, value| value.abs().max(largest));
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance,
            "{context}, entry {index}: {found} against {expected}"
        );
    }
}

#[test]
fn the_kernel_agrees_with_candle() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let paper = Step::default().objective;
    // States, symbols, traces, longest trace, temperature, objective.
    for (states, symbols, count, longest, temperature, objective) in [
        (1, 2, 9, 4, 1.0, paper),
        (3, 1, 5, 0, 1.0, paper),
        (10, 2, 150, 12, 1.0, paper),
        (16, 3, 40, 7, 0.8, Objective::DoubleSoftmax),
        (17, 7, 30, 9, 1.0, FLOORED),
        (37, 2, 300, 5, 0.05, FLOORED),
        (70, 3, 25, 6, 0.5, paper),
        (100, 2, 20, 9, 1.0, paper),
        (5, 2, 400, 60, 0.5, paper),
    ] {
        let words = random_traces(symbols, count, longest, rng);
        for traces in [words.with_symbol_noise(0.2, rng).unwrap(), words] {
            let weights = Weights::random(symbols, states, 1.5, rng);
            let outcomes = on_every_engine(&weights, &traces, &step(temperature, objective));
            let reference = &outcomes[0];
            for found in &outcomes[1..] {
                let context = format!(
                    "{} at {states} states, beliefs: {}",
                    found.engine,
                    traces.has_beliefs()
                );
                assert_close(&found.acceptance, &reference.acceptance, 1e-4, &context);
                assert_close(
                    found.gradient.values(),
                    reference.gradient.values(),
                    1e-3,
                    &context,
                );
                assert_close(
                    &found.trained_acceptance,
                    &reference.trained_acceptance,
                    5e-3,
                    &context,
                );
                assert!((found.loss - reference.loss).abs() < 1e-4, "{context}");
                assert!(
                    (found.trained_loss / reference.trained_loss - 1.0).abs() < 1e-3,
                    "{context}"
                );
            }
        }
    }
}

/// The mean loss through `Pfa`, which shares no code with either engine.
fn loss_by_definition(weights: &Weights, traces: &Traces, temperature: f32) -> f64 {
    let states = weights.states();
    let softmax = |row: &[f32]| -> Vec<f32> {
        let powers = row
            .iter()
            .map(|&logit| f64::from(logit / temperature).exp());
        powers
            .clone()
            .map(|power| (power / powers.clone().sum::<f64>()) as f32)
            .collect()
    };
    let transitions = weights
        .values()
        .chunks(states)
        .take(weights.symbols() * states)
        .flat_map(softmax)
        .collect();
    let outputs = weights
        .outputs()
        .iter()
        .map(|&logit| softmax(&[logit, 0.0])[0])
        .collect();
    let initial = (0..states).map(|state| f32::from(state == 0)).collect();
    let pfa = Pfa::new(traces.alphabet().clone(), initial, transitions, outputs).unwrap();
    let losses = traces.labelled().map(|example| {
        let beliefs = traces.beliefs(example.index);
        let p = f64::from(beliefs.map_or_else(
            || pfa.acceptance(example.word),
            |b| pfa.acceptance_of_beliefs(b),
        ));
        -(0.01 + 0.98 * if example.label { p } else { 1.0 - p }).ln()
    });
    losses.sum::<f64>() / traces.labelled().count() as f64
}

fn finite_differences(weights: &Weights, nudge: f32, loss: impl Fn(&Weights) -> f64) -> Vec<f32> {
    let nudged = |index: usize, by: f32| {
        let mut weights = weights.clone();
        weights.values_mut()[index] += by;
        loss(&weights)
    };
    let slope = |index| (nudged(index, nudge) - nudged(index, -nudge)) as f32 / (2.0 * nudge);
    (0..weights.values().len()).map(slope).collect()
}

#[test]
fn gradients_agree_with_finite_differences() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for (states, temperature) in [(3, 1.0), (5, 0.1), (18, 0.7)] {
        let words = random_traces(2, 14, 6, rng);
        for traces in [words.with_symbol_noise(0.2, rng).unwrap(), words] {
            let weights = Weights::random(2, states, 2.0 * temperature, rng);
            let loss = |weights: &Weights| loss_by_definition(weights, &traces, temperature);
            let expected = finite_differences(&weights, 0.02 * temperature, loss);
            for found in on_every_engine(&weights, &traces, &step(temperature, FLOORED)) {
                assert!(
                    (found.loss - loss(&weights)).abs() < 1e-5,
                    "{}",
                    found.engine
                );
                assert_close(found.gradient.values(), &expected, 2e-3, &found.engine);
            }
        }
    }
}

/// The words of `random_traces`, with random outputs of which some were not seen.
fn random_outputs(
    kind: Kind,
    symbols: usize,
    outputs: usize,
    count: usize,
    rng: &mut ChaCha8Rng,
) -> Traces {
    let mut traces =
        random_traces(symbols, count, 6, rng).of_kind(kind, Alphabet::numbered(outputs).unwrap());
    for index in 0..count {
        let draw = |_| {
            rng.random_bool(0.8)
                .then(|| rng.random_range(0..outputs as Symbol))
        };
        let observed: Vec<_> = traces.observed(index).iter().map(draw).collect();
        traces.set_observed(index, &observed).unwrap();
    }
    traces
}

/// The mean loss of the other kinds, step by step in f64.
fn output_loss_by_definition(weights: &Weights, traces: &Traces, temperature: f32) -> f64 {
    let (states, outputs) = (weights.states(), traces.outputs().len());
    let power = |logit: f32| f64::from(logit / temperature).exp();
    let chance = |distribution: &[f64], group: usize, output: Symbol| -> f64 {
        let logit = |output, state| weights.outputs()[(group * outputs + output) * states + state];
        let total = |state| {
            (0..outputs)
                .map(|other| power(logit(other, state)))
                .sum::<f64>()
        };
        (0..states)
            .map(|state| distribution[state] * power(logit(output.into(), state)) / total(state))
            .sum()
    };
    let mut chances = Vec::new();
    for index in 0..traces.len() {
        let (observed, mut current) = (traces.observed(index), vec![0.0; states]);
        current[0] = 1.0;
        for (step, &nearest) in traces.word(index).iter().enumerate() {
            let belief = (0..weights.symbols()).map(|symbol| match traces.beliefs(index) {
                Some(beliefs) => (
                    symbol,
                    f64::from(beliefs[step * weights.symbols() + symbol]),
                ),
                None => (symbol, f64::from(symbol == usize::from(nearest))),
            });
            let mut next = vec![0.0; states];
            let pairs = belief
                .clone()
                .flat_map(|own| (0..states).map(move |state| (own, state)));
            for ((symbol, p), state) in pairs {
                let mass = p * current[state];
                let powers = weights.row(symbol, state).iter().map(|&logit| power(logit));
                let total: f64 = powers.clone().sum();
                next.iter_mut()
                    .zip(powers)
                    .for_each(|(sum, power)| *sum += mass * power / total);
            }
            chances.extend(match traces.kind() {
                Kind::Mealy => observed[step].map(|output| {
                    belief
                        .map(|(symbol, p)| p * chance(&current, symbol, output))
                        .sum()
                }),
                Kind::Moore => observed[step].map(|output| chance(&next, 0, output)),
                _ => None,
            });
            current = next;
        }
        if traces.kind() == Kind::Classifier {
            chances.extend(observed[0].map(|label| chance(&current, 0, label)));
        }
    }
    let loss = |p: &f64| -(0.99 * p + 0.01 * (1.0 - p) / (outputs - 1) as f64).ln();
    chances.iter().map(loss).sum::<f64>() / chances.len() as f64
}

#[test]
fn every_kind_has_the_loss_and_the_gradient_of_its_definition() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    for kind in [Kind::Classifier, Kind::Moore, Kind::Mealy] {
        for (states, outputs, count, temperature, has_beliefs) in [
            (3, 2, 200, 1.0, false),
            (5, 4, 30, 0.1, false),
            (18, 3, 12, 0.7, false),
            (3, 2, 200, 1.0, true),
            (17, 3, 12, 0.7, true),
        ] {
            let mut traces = random_outputs(kind, 2, outputs, count, rng);
            if has_beliefs {
                traces = traces.with_symbol_noise(0.2, rng).unwrap();
            }
            let weights = Weights::random_for(&traces, states, 2.0 * temperature, rng);
            let loss = |weights: &Weights| output_loss_by_definition(weights, &traces, temperature);
            let expected = finite_differences(&weights, 0.02 * temperature, loss);
            let outcomes = on_every_engine(&weights, &traces, &step(temperature, FLOORED));
            for found in &outcomes {
                let context = format!("{kind} on {}", found.engine);
                assert!((found.loss - loss(&weights)).abs() < 1e-4, "{context}");
                assert_close(found.gradient.values(), &expected, 2e-3, &context);
                assert_close(
                    &found.trained_acceptance,
                    &outcomes[0].trained_acceptance,
                    5e-3,
                    &context,
                );
            }
        }
    }
}

#[test]
fn one_hot_beliefs_give_the_same_result_as_symbols() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    let (words, weights) = (
        random_traces(3, 60, 9, rng),
        Weights::random(3, 21, 1.5, rng),
    );
    let beliefs = words.with_symbol_noise(0.0, rng).unwrap();
    let [from_words, from_beliefs] =
        [words, beliefs].map(|traces| on_every_engine(&weights, &traces, &Step::default()));
    for (words, beliefs) in from_words.iter().zip(from_beliefs) {
        assert_close(&beliefs.acceptance, &words.acceptance, 1e-6, &words.engine);
        assert_close(
            beliefs.gradient.values(),
            words.gradient.values(),
            1e-4,
            &words.engine,
        );
    }
}

#[test]
fn at_the_minimum_temperature_the_model_is_its_automaton() {
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let (mut traces, weights) = (
        random_traces(2, 60, 12, rng),
        Weights::random(2, 19, 1.0, rng),
    );
    traces.push(&[1, 0, 0].repeat(700), Some(true)).unwrap();
    let dfa = weights.to_automaton(traces.alphabet(), traces.outputs());
    let expected: Vec<_> = (0..traces.len())
        .map(|index| f32::from(dfa.accepts(traces.word(index))))
        .collect();
    for found in on_every_engine(&weights, &traces, &step(1e-5, Step::default().objective)) {
        assert_eq!(found.acceptance, expected, "{}", found.engine);
        assert!(
            found.trained_loss.is_finite()
                && found
                    .gradient
                    .values()
                    .iter()
                    .all(|slope| slope.is_finite())
        );
    }
}

#[test]
fn the_thread_count_changes_no_weight() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let (traces, weights) = (
        random_traces(3, 1500, 30, rng),
        Weights::random(3, 20, 1.0, rng),
    );
    let [one, two, three] = [1, 2, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let found = pool.install(|| {
            outcome(
                String::new(),
                Fused::new(&weights),
                &traces,
                &Step::default(),
            )
        });
        (found.gradient, found.trained_loss, found.trained_acceptance)
    });
    assert!(one == two && one == three);
}

#[test]
fn the_recipe_learns_a_language_on_every_back_end_and_stops_when_it_should() {
    let target = Tomita::new(4).unwrap().dfa();
    let traces = sample_balanced(&target, 0..=10, 300, &mut ChaCha8Rng::seed_from_u64(6)).unwrap();
    let candle = DEVICES.iter().map(|&device| (Backend::Candle, device));
    for (backend, device) in candle.chain([(Backend::Fused, Device::Cpu)]) {
        let mut settings = DeepDfaSettings::default();
        (settings.states, settings.backend, settings.device) = (10, backend, device);
        let learned = DeepDfa::new(settings.clone())
            .unwrap()
            .learn(&traces, &Run::new(0))
            .unwrap();
        assert_eq!(learned.automaton.clone().without_support(), target);
        assert!(
            learned.report.converged && learned.report.epochs < 200,
            "{:?}",
            learned.report
        );
        let network = learned.network.unwrap();
        assert_eq!(network.weights(), 210);
        assert_eq!(
            network.classify(&traces).unwrap(),
            deepdfa_datasets::classify(&target, &traces)
        );

        settings.epochs = Some(205);
        assert_eq!(
            DeepDfa::new(settings)
                .unwrap()
                .learn(&traces, &Run::new(0))
                .unwrap()
                .report
                .epochs,
            205
        );
    }
}
