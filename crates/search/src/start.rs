//! One training run of DeepDFA, which is read off and repaired as it goes.

use deepdfa_datasets::learner::LearnError;
use deepdfa_model::{Engine, Fused, Layout, Objective, Step};
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::Ingredient;
use crate::candidate::Candidate;
use crate::machine::Machine;
use crate::problem::{Problem, Work};
use crate::recipe::Recipe;

/// The least probability of a label, which bounds what a wrong one can cost.
const FLOOR: f32 = 0.02;
/// The traces that a start begins with when it takes the shortest first.
const FIRST_TRACES: usize = 400;
/// A batch of long traces ends at this many symbols, so that one step stays short.
const BATCH_SYMBOLS: usize = 1 << 15;
/// Training gets this many times the work of repair, and at least this many steps between repairs.
const TRAINING_RATIO: Work = 3;
const STEPS_BETWEEN_REPAIRS: usize = 40;
/// Past this decay, or this many ramps, a model has nothing more to give.
const LAST_DECAY: f32 = 0.3;
const RAMPS: f32 = 2.0;
/// A start has converged when this many repairs in a row change nothing.
const CONVERGED_REPAIRS: usize = 2;

pub(crate) struct Start {
    pub number: usize,
    pub best: Candidate,
    recipe: Recipe,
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
        problem: &Problem<'_>,
        number: usize,
        recipe: Recipe,
        from: Option<&Candidate>,
        mut rng: ChaCha8Rng,
    ) -> Self {
        let traces = &problem.sample.traces;
        let weights = recipe.weights(
            traces.alphabet().len(),
            from.map(|from| &from.machine),
            &mut rng,
        );
        Self {
            number,
            best: problem.baseline.clone(),
            source_bits: from.map(|from| from.bits),
            engine: Fused::new(&weights).with_layout(Layout::SharedOnOneThread),
            rng,
            active: if recipe.short_first {
                FIRST_TRACES.min(traces.len())
            } else {
                traces.len()
            } as f64,
            unused: Vec::new(),
            age: 0.0,
            steps_since_repair: 0,
            work_until_repair: 0,
            last_repaired: None,
            unchanged_repairs: 0,
            is_done: false,
            recipe,
        }
    }

    /// Whether it began from random weights, so that what it finds is its own.
    pub fn is_independent(&self) -> bool {
        self.source_bits.is_none()
    }

    /// The shortest description that it has found or was given.
    pub fn least_bits(&self) -> f64 {
        self.source_bits
            .map_or(self.best.bits, |bits| bits.min(self.best.bits))
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Works for about `quota`, or until it is done or interrupted. Returns the work done.
    pub fn advance(&mut self, problem: &Problem<'_>, quota: Work) -> Result<Work, LearnError> {
        let mut work = 0;
        while work < quota && !self.is_done && problem.run.check().is_ok() {
            work += self.train(problem)?;
            let is_spent = self.age > RAMPS || self.decay() > LAST_DECAY;
            if is_spent
                || (self.work_until_repair == 0 && self.steps_since_repair >= STEPS_BETWEEN_REPAIRS)
            {
                let before = self.best.bits;
                work += self.repair(problem)?;
                if self.best.bits < before - problem.significant_bits(before) {
                    // The decay is in a good range: go back over it.
                    self.age = (self.age - self.steps_since_repair as f32 / self.recipe.ramp_steps)
                        .max(0.0);
                } else {
                    self.is_done = is_spent || self.unchanged_repairs >= CONVERGED_REPAIRS;
                }
                self.steps_since_repair = 0;
            }
        }
        Ok(work)
    }

    fn decay(&self) -> f32 {
        self.recipe.first_decay * self.age.exp()
    }

    fn train(&mut self, problem: &Problem<'_>) -> Result<Work, LearnError> {
        let traces = &problem.sample.traces;
        if self.unused.len() <= self.recipe.batch / 2 {
            self.unused = (0..self.active as usize).collect();
            self.unused.shuffle(&mut self.rng);
        }
        let (mut members, mut symbols) = (Vec::with_capacity(self.recipe.batch), 0);
        while members.len() < self.recipe.batch
            && symbols < BATCH_SYMBOLS
            && let Some(member) = self.unused.pop()
        {
            members.push(member);
            symbols += traces.word(member).len();
        }

        let mut step = Step::default();
        step.objective = Objective::CrossEntropy { floor: FLOOR };
        step.learning_rate = self.recipe.learning_rate;
        step.beta2 = 0.95;
        step.weight_decay = if problem.uses(Ingredient::WeightDecay) {
            self.decay()
        } else {
            0.0
        };
        let batch = self.engine.batch(traces, &members)?;
        self.engine.step(&batch, &step)?;

        self.active = (self.active + (0.1 * members.len() as f64).max(self.active / 300.0))
            .min(traces.len() as f64);
        self.age += self.recipe.ramp_steps.recip();
        self.steps_since_repair += 1;
        let states = self.recipe.states;
        let work = (batch.products() * (states * states / 24 + states + 16)
            + 15 * symbols
            + 5 * traces.alphabet().len() * states * states / 2
            + 20_000) as Work;
        self.work_until_repair = self.work_until_repair.saturating_sub(work);
        Ok(work)
    }

    fn repair(&mut self, problem: &Problem<'_>) -> Result<Work, LearnError> {
        let (all, seen) = (
            problem.sample.all(),
            problem.sample.shortest(self.active as usize),
        );
        let mut machine = Machine::from_dfa(&self.engine.weights()?.to_dfa(all.alphabet()));
        let raw_errors = machine.errors(all);
        let mut work = 2 * all.steps() + 3 * (machine.targets.len() * machine.states()) as Work;
        if 2 * seen.len() < all.len() && !problem.sample.traces.has_beliefs() {
            machine = problem.repair(seen).apply(machine, &mut work).machine;
        }
        let repaired = problem.finished(machine, self.best.bits, &mut work);
        self.work_until_repair = TRAINING_RATIO * work;

        // While the model fits much better than its repair, it may yet find a short form for that.
        let is_crisp = (raw_errors as f64 - repaired.machine.errors(all) as f64).abs()
            <= 0.005 * all.total_weight() as f64;
        let is_unchanged = is_crisp && self.last_repaired.as_ref() == Some(&repaired.machine);
        self.unchanged_repairs = if is_unchanged {
            self.unchanged_repairs + 1
        } else {
            0
        };
        self.last_repaired = Some(repaired.machine.clone());
        if repaired.bits < self.best.bits && repaired.machine.states() <= problem.most_states() {
            self.best = repaired;
        }
        Ok(work)
    }
}
