//! Tiny DeepDFAs side by side, one in each lane of a vector. A trace is accepted with the product of their chances,
//! so each can learn one rule of a language.

use std::array::from_fn;

use deepdfa_automata::Symbol;
use pulp::{Simd, WithSimd};
use rand::Rng;
use rand_distr::StandardNormal;

use super::InstructionSet;
use super::vectors::{exp2, lanes, lanes_mut};

const LANES: usize = Lanes::COUNT;
const LIVE: usize = Lanes::LIVE_STATES;
/// The logits at the start, towards which they decay: of a loop, of the sink and of accepting.
const PRIOR: (f32, f32, f32) = (5.0, -2.0, 2.0);
/// That loop suits traces up to this length. On longer ones, all would leak into the sink.
const USUAL_LENGTH: f32 = 24.0;
const SPREAD: f32 = 1.5;
const RATE: f32 = 0.2;
/// It is applied apart from Adam, which would scale it away.
const DECAY: f32 = 0.01;
const MOMENTA: (f32, f32) = (0.9, 0.999);
const LARGEST_LOGIT: f32 = 20.0;
/// The chance that a label is wrong, which bounds what one trace can pull.
const DOUBT: f32 = 0.02;
/// A trace that pulls less is not followed back.
const LEAST_PULL: f32 = 1e-4;
/// Added to sums that could shrink to subnormal numbers, which are slow.
const FLOOR: f32 = 1e-15;

type Lane = [f32; LANES];
/// For each live state, an entry for each next one and then the sink.
type Matrix = [[Lane; LIVE + 1]; LIVE];

/// [`Lanes::COUNT`] relaxed automata, each with [`Lanes::LIVE_STATES`] and a rejecting sink, and Adam's state.
pub struct Lanes {
    instructions: InstructionSet,
    /// A matrix for each symbol. One more is for the end, whose first column accepts.
    logits: Vec<Matrix>,
    /// Of a symbol's matrix, and of the end's.
    priors: [[[f32; LIVE + 1]; LIVE]; 2],
    chances: Vec<Matrix>,
    /// By the chances.
    gradient: Vec<Matrix>,
    moments: Vec<[Matrix; 2]>,
    /// Where one trace is before each step.
    beliefs: Vec<[Lane; LIVE]>,
    steps: i32,
}

/// A word, whether it is to be accepted, and its weight.
pub type LaneExample<'a> = (&'a [Symbol], bool, f32);

impl Lanes {
    /// The automata that are trained together.
    pub const COUNT: usize = 16;
    /// The states of each beside its sink. The first is the initial one.
    pub const LIVE_STATES: usize = 3;

    /// Automata that mostly loop and accept, for traces of this mean length.
    pub fn new(
        symbols: usize,
        length: f32,
        instructions: InstructionSet,
        rng: &mut impl Rng,
    ) -> Self {
        let looping = PRIOR.0 + (length / USUAL_LENGTH).max(1.0).ln();
        let of_symbol = |from, to| match to {
            LIVE => PRIOR.1,
            _ => f32::from(from == to) * looping,
        };
        let of_end = [PRIOR.2, -LARGEST_LOGIT, -LARGEST_LOGIT, 0.0];
        let priors = [
            from_fn(|from| from_fn(|to| of_symbol(from, to))),
            [of_end; LIVE],
        ];
        let mut drawn =
            |prior: f32| from_fn(|_| prior + SPREAD * rng.sample::<f32, _>(StandardNormal));
        let logits = (0..=symbols)
            .map(|at| priors[usize::from(at == symbols)].map(|row| row.map(&mut drawn)));
        let zeros = vec![Matrix::default(); symbols + 1];
        Self {
            instructions,
            logits: logits.collect(),
            priors,
            chances: zeros.clone(),
            gradient: zeros,
            moments: vec![Default::default(); symbols + 1],
            beliefs: Vec::new(),
            steps: 0,
        }
    }

    /// The bytes that it needs for traces of up to this length.
    pub fn memory(symbols: usize, longest: usize) -> usize {
        5 * (symbols + 1) * size_of::<Matrix>() + longest * size_of::<[Lane; LIVE]>()
    }

    /// One step of Adam on the cross-entropy of a batch.
    pub fn step(&mut self, batch: &[LaneExample<'_>]) {
        self.instructions.run(Training { lanes: self, batch });
    }

    /// The likeliest next state in one lane. The sink is [`Lanes::LIVE_STATES`].
    pub fn target(&self, lane: usize, state: usize, symbol: Symbol) -> usize {
        let row = &self.logits[usize::from(symbol)][state];
        let likeliest = (0..=LIVE).max_by(|&a, &b| row[a][lane].total_cmp(&row[b][lane]));
        likeliest.unwrap_or(state)
    }

    #[inline(always)]
    fn soften<S: Simd>(&mut self, simd: S) {
        let flat = self.logits.as_flattened().as_flattened().as_flattened();
        let weights = self
            .chances
            .as_flattened_mut()
            .as_flattened_mut()
            .as_flattened_mut();
        let (top, scale) = (
            simd.splat_f32s(LARGEST_LOGIT),
            simd.splat_f32s(std::f32::consts::LOG2_E),
        );
        for (weight, &logit) in lanes_mut::<S>(weights).iter_mut().zip(lanes::<S>(flat)) {
            *weight = exp2(simd, simd.mul_f32s(simd.sub_f32s(logit, top), scale));
        }
        for row in self.chances.as_flattened_mut() {
            let scale = each(|k| (row[0][k] + row[1][k] + row[2][k] + row[3][k]).recip());
            for chance in row {
                *chance = each(|k| chance[k] * scale[k] + FLOOR);
            }
        }
    }

    /// Adds one trace's gradient, and returns its chance of being accepted.
    #[inline(always)]
    fn follow(&mut self, &(word, label, weight): &LaneExample<'_>) -> f32 {
        let (chances, end) = (&self.chances[..], self.chances.len() - 1);
        self.beliefs
            .resize(self.beliefs.len().max(word.len()), Default::default());
        let mut here = [[1.0; LANES], [0.0; LANES], [0.0; LANES]];
        for (&symbol, before) in word.iter().zip(&mut self.beliefs) {
            let (matrix, was) = (&chances[usize::from(symbol)], here);
            *before = was;
            for (to, here) in here.iter_mut().enumerate() {
                *here = dot(&was, [&matrix[0][to], &matrix[1][to], &matrix[2][to]]);
            }
        }
        let ending = [
            &chances[end][0][0],
            &chances[end][1][0],
            &chances[end][2][0],
        ];
        let kept = dot(&here, ending);
        let all = kept.iter().map(|&own| f64::from(own)).product::<f64>() as f32;
        let accepted = DOUBT + (1.0 - 2.0 * DOUBT) * all;
        let pull = (1.0 - 2.0 * DOUBT) * all / (f32::from(!label) - accepted);
        if pull.abs() < LEAST_PULL {
            return accepted;
        }
        let scale = each(|k| weight * pull / kept[k]);
        let mut later = here;
        for from in 0..LIVE {
            let sum = &mut self.gradient[end][from][0];
            *sum = each(|k| sum[k] + scale[k] * here[from][k]);
            later[from] = each(|k| scale[k] * ending[from][k]);
        }
        for (&symbol, before) in word.iter().zip(&self.beliefs).rev() {
            let (matrix, was) = (&chances[usize::from(symbol)], later);
            let sums = &mut self.gradient[usize::from(symbol)];
            for from in 0..LIVE {
                for (sum, was) in sums[from].iter_mut().zip(&was) {
                    *sum = each(|k| sum[k] + before[from][k] * was[k]);
                }
                later[from] = dot(&was, [&matrix[from][0], &matrix[from][1], &matrix[from][2]]);
            }
        }
        accepted
    }

    #[inline(always)]
    fn update(&mut self) {
        self.steps += 1;
        let [first, second] =
            [MOMENTA.0, MOMENTA.1].map(|own| (1.0 - own.powi(self.steps)).recip());
        let end = self.logits.len() - 1;
        for (at, [means, squares]) in self.moments.iter_mut().enumerate() {
            for from in 0..LIVE {
                let slopes = by_logits(
                    &self.chances[at][from],
                    &std::mem::take(&mut self.gradient[at][from]),
                );
                let priors = self.priors[usize::from(at == end)][from];
                for (to, logit) in self.logits[at][from].iter_mut().enumerate() {
                    let (slope, mean, square) =
                        (&slopes[to], &mut means[from][to], &mut squares[from][to]);
                    *mean = each(|k| MOMENTA.0 * mean[k] + (1.0 - MOMENTA.0) * slope[k] + FLOOR);
                    *square = each(|k| {
                        MOMENTA.1 * square[k] + (1.0 - MOMENTA.1) * slope[k] * slope[k] + FLOOR
                    });
                    *logit = each(|k| {
                        let decayed = logit[k] + DECAY * (priors[to] - logit[k]);
                        let moved = decayed - RATE * first * mean[k] / (second * square[k]).sqrt();
                        moved.clamp(-LARGEST_LOGIT, LARGEST_LOGIT)
                    });
                }
            }
        }
    }
}

struct Training<'a, 'w> {
    lanes: &'a mut Lanes,
    batch: &'a [LaneExample<'w>],
}

impl WithSimd for Training<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.lanes.soften(simd);
        for example in self.batch {
            self.lanes.follow(example);
        }
        self.lanes.update();
    }
}

/// A loop of a fixed length, which the compiler turns into the caller's vector instructions.
#[inline(always)]
fn each(of_lane: impl Fn(usize) -> f32) -> Lane {
    let mut all = [0.0; LANES];
    for (lane, own) in all.iter_mut().enumerate() {
        *own = of_lane(lane);
    }
    all
}

#[inline(always)]
fn dot(left: &[Lane; LIVE], right: [&Lane; LIVE]) -> Lane {
    each(|k| {
        (left[0][k] * right[0][k] + FLOOR) + (left[1][k] * right[1][k] + left[2][k] * right[2][k])
    })
}

/// A row's gradient, back through its softmax. The sink has no gradient of its own.
#[inline(always)]
fn by_logits(chances: &[Lane; LIVE + 1], by_chances: &[Lane; LIVE + 1]) -> [Lane; LIVE + 1] {
    let mean = dot(
        &[chances[0], chances[1], chances[2]],
        [&by_chances[0], &by_chances[1], &by_chances[2]],
    );
    let mut slopes = *chances;
    for (slope, own) in slopes.iter_mut().zip(by_chances) {
        *slope = each(|k| slope[k] * (own[k] - mean[k]));
    }
    slopes
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;

    use super::*;

    const WORD: &[Symbol] = &[1, 0, 0, 2, 1];

    fn lanes(instructions: InstructionSet) -> Lanes {
        Lanes::new(3, 5.0, instructions, &mut Run::new(0).rng(0))
    }

    /// By the definition, in double precision.
    fn loss(logits: &[Matrix], label: bool) -> f64 {
        let of_lane = |lane: usize| {
            let mut here = [1.0, 0.0, 0.0];
            for at in WORD.iter().map(|&symbol| usize::from(symbol)).chain([3]) {
                let weight = |from: usize, to: usize| f64::from(logits[at][from][to][lane]).exp();
                let chance = |from, to| {
                    weight(from, to) / (0..=LIVE).map(|to| weight(from, to)).sum::<f64>()
                };
                here = from_fn(|to| (0..LIVE).map(|from| here[from] * chance(from, to)).sum());
            }
            here[0]
        };
        let doubt = f64::from(DOUBT);
        let accepted = doubt + (1.0 - 2.0 * doubt) * (0..LANES).map(of_lane).product::<f64>();
        -(if label { accepted } else { 1.0 - accepted }).ln()
    }

    #[test]
    fn the_gradient_is_that_of_the_definition() {
        for label in [false, true] {
            let mut lanes = lanes(InstructionSet::best());
            lanes.soften(pulp::Scalar128b);
            lanes.follow(&(WORD, label, 1.0));
            let mut largest = 0.0_f64;
            for place in 0..4 * LIVE * (LIVE + 1) {
                let (at, from, to, lane) = (place / 12, place / 4 % LIVE, place % 4, place % LANES);
                let [above, below] = [0.01, -0.01].map(|shift| {
                    let mut logits = lanes.logits.clone();
                    logits[at][from][to][lane] += shift;
                    loss(&logits, label)
                });
                let expected = (above - below) / 0.02;
                let found =
                    by_logits(&lanes.chances[at][from], &lanes.gradient[at][from])[to][lane];
                assert!(
                    (f64::from(found) - expected).abs() < 1e-6 + 0.01 * expected.abs(),
                    "{found} {expected}"
                );
                largest = largest.max(expected.abs());
            }
            assert!(largest > 1e-4);
        }
    }

    #[test]
    fn every_instruction_set_lowers_the_loss() {
        for instructions in InstructionSet::available() {
            let mut lanes = lanes(instructions);
            assert!(loss(&lanes.logits, true) > 0.5);
            (0..30).for_each(|_| lanes.step(&[(WORD, true, 1.0)]));
            assert!(loss(&lanes.logits, true) < 0.2, "{}", instructions.name());
        }
    }
}
