//! One training run of DeepDFA, which is read off and repaired as it goes.

use deepdfa_automata::Kind;
use deepdfa_datasets::Traces;
use deepdfa_learner::LearnError;
use deepdfa_model::{Engine, Fused, Layout, Objective, Step};
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::hyperparameters::Hyperparameters;
use crate::Ingredient;
use crate::code::{Candidate, significant_bits};
use crate::context::{Context, STEP, Work};
use crate::emission::Machine;
use crate::repair::{self, Repair};

/// The least probability of a label, which bounds what a wrong one can cost.
const LABEL_FLOOR: f32 = 0.02;
/// The traces that a start begins with when it takes the shortest first.
const FIRST_TRACES: usize = 400;
/// Each step then admits this share of a batch, or one in this many of those in use if that is more.
const ADMITTED_SHARE_OF_BATCH: f64 = 0.1;
const ADMITTED_ONE_IN: f64 = 300.0;
/// Under Adam's usual 0.999, since a start is too short to forget its first gradients at that rate.
const BETA2: f32 = 0.95;
/// A batch of long traces ends at this many events, so that one step stays short.
const BATCH_EVENTS: usize = 1 << 15;
/// Training gets this many times the work of repair, and at least this many steps between repairs.
const TRAINING_RATIO: Work = 3;
const STEPS_BETWEEN_REPAIRS: usize = 40;
/// Past this decay, or this many ramps, a model has nothing more to give.
const LAST_DECAY: f32 = 0.3;
const RAMPS: f32 = 2.0;
/// A start has converged when this many repairs in a row change nothing.
const CONVERGED_REPAIRS: usize = 2;
/// While a model's errors and its repair's differ by more than this share of the labels, it may
/// yet find a short form for what it fits.
const CRISP_SHARE: f64 = 0.005;

/// A step's work, as fitted to timings: the products on vector instructions, planning the batch, the
/// softmax and Adam on every weight, reading outputs, and what any step costs.
fn step_work(traces: &Traces, products: usize, events: usize, states: usize) -> Work {
    let (kind, symbols, entries) = (traces.kind(), traces.alphabet().len(), states * states);
    let transitions = products * (entries / 24 + states + 16) + 5 * symbols * entries / 2;
    let rows =
        usize::from(kind != Kind::Dfa) * kind.sites_per_state(symbols) * traces.outputs().len();
    let readouts = usize::from(kind.is_stepwise()) * events;
    let outputs = 4 * rows * states + readouts * (states / 4 + 40);
    (transitions + outputs + 15 * events + 20_000) as Work
}

pub(crate) struct Start {
    pub number: usize,
    pub best: Candidate,
    hyperparameters: Hyperparameters,
    /// The description length of the automaton that it began from.
    source_bits: Option<f64>,
    engine: Fused,
    rng: ChaCha8Rng,
    /// How many of the shortest traces it trains on, and those that this epoch has yet to use.
    active: f64,
    unused: Vec<usize>,
    /// How far the decay has risen, in ramps.
    age: f32,
    steps_since_repair: usize,
    work_until_repair: Work,
    last_repaired: Option<Machine>,
    unchanged_repairs: usize,
    is_done: bool,
}

impl Start {
    pub fn new(
        context: &Context<'_>,
        number: usize,
        hyperparameters: Hyperparameters,
        from: Option<&Candidate>,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let traces = &context.evidence.traces;
        let machine = from.map(|from| &from.machine);
        let weights = hyperparameters.weights(traces, machine, &mut rng);
        let first = hyperparameters.short_first.then_some(FIRST_TRACES);
        Self {
            number,
            best: context.baseline.clone(),
            source_bits: from.map(|from| from.bits),
            engine: Fused::new(&weights).with_layout(Layout::SharedOnOneThread),
            rng,
            active: first.unwrap_or(usize::MAX).min(traces.len()) as f64,
            unused: Vec::new(),
            age: 0.0,
            steps_since_repair: 0,
            work_until_repair: 0,
            last_repaired: None,
            unchanged_repairs: 0,
            is_done: false,
            hyperparameters,
        }
    }

    /// Whether it began from random weights, so that what it finds is its own.
    pub fn is_independent(&self) -> bool {
        self.source_bits.is_none()
    }

    /// Whether its best is not merely what it was given.
    pub fn has_own_result(&self) -> bool {
        self.source_bits
            .is_none_or(|bits| self.best.bits < bits - 1.0)
    }

    /// The shortest description that it has found or was given.
    pub fn least_bits(&self) -> f64 {
        self.source_bits
            .map_or(self.best.bits, |bits| bits.min(self.best.bits))
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Works for about `slice`, or until it is done or interrupted. Returns the work done.
    pub fn advance(&mut self, context: &Context<'_>, slice: Work) -> Result<Work, LearnError> {
        let mut work = 0;
        while work < slice && !self.is_done && context.run.check().is_ok() {
            work += self.train(context)?;
            let is_spent = self.age > RAMPS || self.decay() > LAST_DECAY;
            if is_spent
                || (self.work_until_repair == 0 && self.steps_since_repair >= STEPS_BETWEEN_REPAIRS)
            {
                let before = self.best.bits;
                work += self.repair(context)?;
                if self.best.bits < before - significant_bits(before) {
                    // The decay is in a good range: go back over it.
                    let ramps = self.steps_since_repair as f32 / self.hyperparameters.ramp_steps;
                    self.age = (self.age - ramps).max(0.0);
                } else {
                    self.is_done = is_spent || self.unchanged_repairs >= CONVERGED_REPAIRS;
                }
                self.steps_since_repair = 0;
            }
        }
        Ok(work)
    }

    fn decay(&self) -> f32 {
        self.hyperparameters.first_decay * self.age.exp()
    }

    fn train(&mut self, context: &Context<'_>) -> Result<Work, LearnError> {
        let traces = &context.evidence.traces;
        if self.unused.len() <= self.hyperparameters.batch / 2 {
            self.unused = (0..self.active as usize).collect();
            self.unused.shuffle(&mut self.rng);
            if self.hyperparameters.is_balanced {
                self.thin_the_commonest_class(traces);
            }
        }
        let (mut members, mut events) = (Vec::with_capacity(self.hyperparameters.batch), 0);
        while members.len() < self.hyperparameters.batch
            && events < BATCH_EVENTS
            && let Some(member) = self.unused.pop()
        {
            members.push(member);
            events += traces.word(member).len();
        }

        let mut step = Step {
            objective: Objective::CrossEntropy { floor: LABEL_FLOOR },
            learning_rate: self.hyperparameters.learning_rate,
            beta2: BETA2,
            ..Step::default()
        };
        if context.uses(Ingredient::WeightDecay) {
            step.weight_decay = self.decay();
        }
        let batch = self.engine.batch(traces, &members)?;
        self.engine.step(&batch, &step)?;

        let admitted =
            (ADMITTED_SHARE_OF_BATCH * members.len() as f64).max(self.active / ADMITTED_ONE_IN);
        self.active = (self.active + admitted).min(traces.len() as f64);
        self.age += self.hyperparameters.ramp_steps.recip();
        self.steps_since_repair += 1;
        let states = self.hyperparameters.states;
        let work = step_work(traces, batch.products(), events, states);
        self.work_until_repair = self.work_until_repair.saturating_sub(work);
        Ok(work)
    }

    /// Leaves it as many of this epoch's traces as the next class has.
    fn thin_the_commonest_class(&mut self, traces: &Traces) {
        let class = |index: usize| traces.observed(index)[0].map_or(0, usize::from);
        let mut counts = vec![0; traces.outputs().len()];
        self.unused
            .iter()
            .for_each(|&index| counts[class(index)] += 1);
        let mut sorted = counts.clone();
        sorted.sort_unstable();
        let most = sorted[sorted.len() - 2].max(self.hyperparameters.batch / 2);
        self.unused.retain(|&index| {
            counts[class(index)] -= 1;
            counts[class(index)] < most
        });
        self.unused.shuffle(&mut self.rng);
    }

    fn repair(&mut self, context: &Context<'_>) -> Result<Work, LearnError> {
        let all = context.evidence.all();
        let seen = context.evidence.shortest(self.active as usize);
        let traces = all.traces();
        let crisp = self
            .engine
            .weights()?
            .to_automaton(traces.alphabet(), traces.outputs());
        let mut machine = Machine::of(&crisp, traces);
        let raw_errors = machine.errors(all);
        let weights = (machine.table.targets.len() * machine.states()) as Work;
        let mut work = STEP * all.steps() + 3 * weights;
        if 2 * seen.len() < all.len() && !traces.has_beliefs() {
            machine = Repair::new(context, seen).apply(machine, &mut work).machine;
        }
        let repaired = repair::repaired(context, machine, self.best.bits, &mut work);
        self.work_until_repair = TRAINING_RATIO * work;

        let is_crisp = (raw_errors as f64 - repaired.machine.errors(all) as f64).abs()
            <= CRISP_SHARE * all.total_weight() as f64;
        let is_unchanged = is_crisp && self.last_repaired.as_ref() == Some(&repaired.machine);
        self.unchanged_repairs = usize::from(is_unchanged) * (self.unchanged_repairs + 1);
        self.last_repaired = Some(repaired.machine.clone());
        if repaired.bits < self.best.bits && repaired.machine.states() <= context.most_states() {
            self.best = repaired;
        }
        Ok(work)
    }
}
