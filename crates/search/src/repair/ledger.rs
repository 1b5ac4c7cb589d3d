//! Where each observation falls as a machine is edited, and what that costs. A trial can be undone.

use deepdfa_automata::Output;

use crate::code::Candidate;
use crate::code::{Choice, Code, OutputCode};
use crate::emission::Tally;
use crate::emission::{Machine, Sighting};
use crate::evidence::Words;

pub(super) struct Ledger<'a> {
    /// What one error fewer saved before any edit. Outputs are chosen by it.
    pub bits_per_error: f64,
    /// The outputs of the first sites, if a trial may not choose them anew.
    fixed: Vec<Output>,
    words: Words<'a>,
    code: Code,
    /// The site of each observation, word after word, and where each word's begin.
    sites: Vec<u32>,
    starts: Vec<usize>,
    pub tally: Tally,
    /// Each site's best output, and the errors of them all.
    choices: Vec<Choice>,
    errors: u64,
    /// What the open trial has changed, with the old values.
    moves: Vec<Moved>,
    changed: Vec<(usize, Choice)>,
    is_changed: Vec<bool>,
}

struct Moved {
    observation: usize,
    from: u32,
    output: Output,
    weight: u32,
}

impl<'a> Ledger<'a> {
    /// It has yet to hear of each word in turn, by [`Ledger::first_sighting`].
    pub fn new(candidate: &Candidate, words: Words<'a>, fixed: Vec<Output>) -> Self {
        let (sites, code) = (candidate.machine.outputs.len(), candidate.code);
        Self {
            bits_per_error: code.bits_per_error(candidate.errors),
            fixed,
            words,
            code,
            sites: Vec::new(),
            starts: Vec::with_capacity(words.len()),
            tally: Tally::new(sites, candidate.machine.choices),
            choices: vec![Choice::default(); sites],
            errors: 0,
            moves: Vec::new(),
            changed: (0..sites).map(|site| (site, Choice::default())).collect(),
            is_changed: vec![true; sites],
        }
    }

    #[inline]
    pub fn first_sighting(&mut self, index: usize) -> impl FnMut(Sighting) {
        self.starts.push(self.sites.len());
        let (observed, weight) = (self.words.observed(index), self.words.weight(index));
        move |at| {
            self.sites.push(at.site as u32);
            self.tally
                .add(at.site, observed[at.position], weight.into());
        }
    }

    pub fn make_room(&mut self, sites: usize) {
        self.tally.resize(sites);
        self.choices.resize(sites, Choice::default());
        self.is_changed.resize(sites, false);
    }

    /// Moves a word's observations to where the edited machine gives them.
    #[inline]
    pub fn rerun(&mut self, machine: &Machine, index: usize) {
        let (start, weight) = (self.starts[index], self.words.weight(index));
        machine.compare(
            self.words.word(index),
            self.words.observed(index),
            |at, output| {
                let observation = start + at.position;
                let from = self.sites[observation];
                if from as usize != at.site {
                    self.shift(observation, at.site as u32, output, weight);
                    self.moves.push(Moved {
                        observation,
                        from,
                        output,
                        weight,
                    });
                    for site in [from as usize, at.site] {
                        if !std::mem::replace(&mut self.is_changed[site], true) {
                            self.changed.push((site, self.choices[site]));
                        }
                    }
                }
            },
        );
    }

    #[inline]
    fn shift(&mut self, observation: usize, to: u32, output: Output, weight: u32) {
        let from = std::mem::replace(&mut self.sites[observation], to);
        self.tally
            .add(from as usize, Some(output), -i64::from(weight));
        self.tally.add(to as usize, Some(output), weight.into());
    }

    /// The open trial's work, in steps of a word, beyond what one label for each word takes.
    pub fn extra_steps(&self) -> u64 {
        const STEPS_PER_MOVE: usize = 4;
        let traces = self.words.traces();
        let moves = usize::from(traces.kind().is_stepwise()) * self.moves.len();
        (STEPS_PER_MOVE * moves + (traces.outputs().len() - 2) * self.changed.len()) as u64
    }

    /// Chooses outputs for the sites that changed, and returns the bits that the trial adds.
    pub fn settle(&mut self, code: &OutputCode) -> f64 {
        let (before, mut surcharges) = (self.errors, 0.0);
        for &(site, old) in &self.changed {
            let mut new = code.cheapest(site, self.tally.at(site), self.bits_per_error);
            if let Some(&output) = self.fixed.get(site) {
                new = Choice {
                    output,
                    errors: self.tally.errors_at(site, output),
                    surcharge: 0.0,
                };
            }
            self.errors = self.errors + new.errors - old.errors;
            surcharges += new.surcharge - old.surcharge;
            self.choices[site] = new;
        }
        self.code.bits(self.errors as f64) - self.code.bits(before as f64) + surcharges
    }

    pub fn keep(&mut self) {
        self.moves.clear();
        for (site, _) in self.changed.drain(..) {
            self.is_changed[site] = false;
        }
    }

    /// After [`Ledger::settle`].
    pub fn undo(&mut self) {
        while let Some(moved) = self.moves.pop() {
            self.shift(moved.observation, moved.from, moved.output, moved.weight);
        }
        for &(site, old) in &self.changed {
            self.errors = self.errors + old.errors - self.choices[site].errors;
            self.choices[site] = old;
        }
        self.keep();
    }
}
