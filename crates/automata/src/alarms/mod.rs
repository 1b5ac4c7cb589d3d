//! When a trace is anomalous. It gets several scores, each is ranked among the training traces', and its best rank is
//! ranked again. That is a conformal p-value: it needs no model of the source to be true.

mod dirt;
mod fit;
mod ranks;
mod stored;
mod tallies;
mod watch;

pub use fit::NormalTrace;
use ranks::Ranks;
pub(crate) use stored::StoredAlarms;
use tallies::Tallies;
pub use watch::{Sign, Watch};

use crate::{Automaton, Emission, Next, Rules, Symbol};

/// Scores are whole thousandths of a nat, so that equal ones tie on every machine.
type Score = i64;

/// The scores. The first three are known at a step, and the others at the end.
const STEP: usize = 0;
const ORDER: usize = 1;
const RULE: usize = 2;
const COUNT: usize = 3;
const NEW_STEPS: usize = 4;
const MEAN: usize = 5;
const SCORES: usize = 6;

/// What no normal trace has outranks every score. From the least: a set of symbols, a symbol of the traces that were set aside,
/// two normal symbols in a row, and a symbol outside the alphabet. Sets and pairs count only where new ones are rare.
const NEW_SET: Oddness = 1 << 47;
const NEW_SYMBOL: Oddness = 2 * NEW_SET;
const NEW_PAIR: Oddness = 2 * NEW_SYMBOL;
const UNKNOWN_SYMBOL: Oddness = 2 * NEW_PAIR;

/// Orders traces, the oddest last. It is minus the number of training traces that score as high, or else the lead over all of them.
pub type Oddness = i64;

/// What normal traces were like, and how odd they were.
#[derive(Debug, Clone, PartialEq)]
pub struct Alarms {
    tallies: Tallies,
    /// Of the traces that were not set aside.
    scores: [Ranks; SCORES],
    /// Of all the traces.
    oddness: Ranks,
    usual_rate: f64,
    asked_rate: Option<f64>,
}

impl Alarms {
    /// The traces that it was fitted to.
    pub fn traces(&self) -> u64 {
        self.oddness.len()
    }

    /// The share of new traces like those that may raise an alarm.
    pub fn false_alarms(&self) -> f64 {
        self.asked_rate
            .map_or(self.usual_rate, |rate| self.shown(rate))
    }

    /// The rate that was asked for in place of the default.
    pub fn asked_rate(&self) -> Option<f64> {
        self.asked_rate
    }

    /// The least rate from `rate` on that it can keep. A symbol outside the alphabet always raises an alarm, so the training traces with a
    /// symbol of their own may take only half.
    pub fn shown(&self, rate: f64) -> f64 {
        let (least, strangers) = (self.p_value(Oddness::MAX), self.p_value(UNKNOWN_SYMBOL));
        rate.max(strangers + f64::from(strangers > least) * rate / 2.0)
            .min(1.0)
    }

    /// The rate that it chose itself, which covers what was set aside.
    pub fn usual_rate(&self) -> f64 {
        self.usual_rate
    }

    /// The [limit](Alarms::limit) at that.
    pub fn usual_limit(&self) -> Oddness {
        self.limit(self.usual_rate)
    }

    /// The share of traces like the training ones that are at least this odd.
    pub fn p_value(&self, oddness: Oddness) -> f64 {
        (self.oddness.at_least(oddness) + 1) as f64 / (self.traces() + 1) as f64
    }

    /// The least oddness whose p-value is within a rate.
    pub fn limit(&self, rate: f64) -> Oddness {
        let mut values = self.oddness.values();
        let first_usual = values.find(|&value| self.p_value(value) > rate);
        first_usual.map_or(Oddness::MIN, |value| value + 1)
    }

    /// The rules whose breach is one of the scores.
    pub fn rules(&self) -> &Rules {
        &self.tallies.rules
    }

    /// The most surprise that a step of the automaton may have at the present rate, in nats.
    fn threshold(&self) -> f64 {
        let limit = self.limit(self.false_alarms());
        let scores = Vec::from_iter(0..thousandths(Automaton::LEAST_PROBABILITY.recip().ln()));
        let usual =
            scores.partition_point(|&score| self.scores[STEP].oddness(score, false) < limit);
        (usual.max(1) as f64 - 0.5) / 1000.0
    }
}

fn thousandths(nats: f64) -> Score {
    (1000.0 * nats).round() as Score
}

impl Automaton {
    /// What a learned probabilistic automaton knows of normal traces. One with none has only its threshold.
    #[inline]
    pub fn alarms(&self) -> Option<&Alarms> {
        self.chances()?.alarms.as_deref()
    }

    /// A probabilistic automaton with these alarms over its alphabet, and the threshold that follows from them.
    pub fn with_alarms(mut self, alarms: Alarms) -> Self {
        if let Emission::Pdfa(chances) = &mut self.emission {
            chances.threshold = Some(alarms.threshold());
            chances.alarms = Some(Box::new(alarms));
        }
        self
    }

    /// The same with another rate of false alarms, if it has [alarms](Automaton::alarms).
    pub fn with_false_alarms(self, rate: f64) -> Option<Self> {
        let alarms = Alarms {
            asked_rate: Some(rate),
            ..self.alarms()?.clone()
        };
        Some(self.with_alarms(alarms))
    }

    /// The least [oddness](Automaton::oddness) that is an alarm.
    pub fn alarm_limit(&self) -> Oddness {
        let alarms = self.alarms();
        alarms.map_or(1, |alarms| alarms.limit(alarms.false_alarms()))
    }

    /// How odd a probabilistic automaton finds a word. With no alarms that goes by its least likely step, and is positive past the threshold.
    pub fn oddness(&self, word: impl IntoIterator<Item = Option<Symbol>>) -> Oddness {
        let Some(alarms) = self.alarms() else {
            let surprise = self.likelihood(word).surprise;
            let offset = if self.is_alarming(surprise) {
                0
            } else {
                UNKNOWN_SYMBOL
            };
            return (1e9 * surprise) as Oddness + 1 - offset;
        };
        let (mut watch, mut state) = (alarms.watch(), self.initial());
        for symbol in word {
            watch.take(self, state, Next::Symbol(symbol));
            state = symbol.map_or(state, |symbol| self.next(state, symbol));
        }
        watch.take(self, state, Next::End);
        alarms.oddness_of(&watch.scores(&alarms.tallies), false)
    }
}
