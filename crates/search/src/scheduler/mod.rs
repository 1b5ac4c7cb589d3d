//! The one search. It shares work among the proposers in rounds, tries each reduction when that is due,
//! keeps the shortest description, and stops by one rule.

mod stopping;

use deepdfa_datasets::wording::count;
use deepdfa_learner::{LearnError, Progress};
use rayon::prelude::*;

use crate::Stop;
use crate::code::{Candidate, Statement};
use crate::context::{Context, Work};
use crate::emission::Machine;
use crate::proposers::{Claim, PROPOSERS, Proposer};
use crate::reductions::{REDUCTIONS, Reduction};
use crate::repair::{repaired, unrepaired};
use crate::standings::Standings;

/// The work that each attempt does in a round is a share of all so far, within these bounds.
const SLICE: (Work, Work) = (4_000_000, 400_000_000);
/// A view's answer holds if repair on all the traces changes it on under this many for each that one state gets wrong.
const HOLDS: f64 = 0.02;

/// Searches until it has a reason to stop, which may be that its work has reached `budget`. The `given`
/// machines are repaired and compete too.
pub(crate) fn search(
    context: &Context<'_>,
    given: impl IntoIterator<Item = Machine>,
    budget: Work,
) -> Result<(Standings, Stop), LearnError> {
    let mut search = Search::new(context, REDUCTIONS)?;
    for machine in given {
        let candidate = repaired(context, machine, f64::INFINITY, &mut search.standings.work);
        search.standings.consider(context, &candidate, None);
    }
    search.run(budget)
}

struct Search<'a> {
    context: &'a Context<'a>,
    standings: Standings,
    seats: Vec<Seat>,
    /// Those that have yet to be tried.
    reductions: &'static [Reduction],
}

struct Seat {
    proposer: Box<dyn Proposer>,
    lagging_one_in: Work,
    /// The shortest description that it has offered.
    bits: Option<f64>,
}

impl<'a> Search<'a> {
    fn new(context: &'a Context<'a>, reductions: &'static [Reduction]) -> Result<Self, LearnError> {
        context.run.check_memory(context.least_memory)?;
        let entries = PROPOSERS.iter().filter(|entry| context.uses(entry.part));
        let seats = entries.filter_map(|entry| {
            Some(Seat {
                proposer: (entry.begin)(context)?,
                lagging_one_in: entry.lagging_one_in,
                bits: None,
            })
        });
        Ok(Self {
            context,
            standings: Standings::new(context),
            seats: seats.collect(),
            reductions,
        })
    }

    fn run(mut self, budget: Work) -> Result<(Standings, Stop), LearnError> {
        let context = self.context;
        loop {
            if let Some(stop) = Stop::of_interruption(context.run.check().err()) {
                return Ok((self.standings, stop));
            }
            if self.standings.work >= budget {
                return Ok((self.standings, Stop::WorkLimit));
            }
            let (stop, standings) = (
                stopping::stop(context, &mut self.standings),
                &self.standings,
            );
            let is_due = |next: &Reduction| stop.is_none() && standings.work >= next.after;
            if self.reductions.first().is_some_and(is_due) {
                self.reduce()?;
                continue;
            }
            let claim = |seat: &Seat| match stop {
                None => seat.proposer.claim(context, standings),
                Some(Stop::WorkLimit) => Claim::Nothing,
                Some(_) if seat.proposer.objects_to_ending(context, standings) => Claim::Share,
                Some(_) => Claim::Nothing,
            };
            let claims = Vec::from_iter(self.seats.iter().map(claim));
            match claims.iter().max() {
                Some(&highest) if highest > Claim::Nothing => {
                    self.round(&Vec::from_iter(claims.iter().map(|&own| own == highest)))?
                }
                _ => return Ok((self.standings, stop.unwrap_or(Stop::Converged))),
            }
            self.report_progress();
        }
    }

    /// Gives a slice to each seat that takes part, and a smaller one to those that have not paid.
    fn round(&mut self, takes_part: &[bool]) -> Result<(), LearnError> {
        let (context, standings) = (self.context, &mut self.standings);
        let steps = context.evidence.all().steps();
        let slice = (standings.work / 64)
            .max(50 * steps)
            .clamp(SLICE.0, SLICE.1);
        let lags = |bits: f64| standings.is_ahead_of(context, bits);
        let seats = self.seats.iter_mut().zip(takes_part);
        let mut seats = Vec::from_iter(seats.filter(|seat| *seat.1).map(|seat| seat.0));
        let turns = seats.par_iter_mut().with_max_len(1).map(|seat| {
            let one_in = seat
                .bits
                .filter(|&bits| lags(bits))
                .map_or(1, |_| seat.lagging_one_in);
            seat.proposer.advance(context, standings, slice / one_in)
        });
        let turns = turns.collect::<Result<Vec<_>, _>>()?;
        let work = turns.iter().map(|turn| turn.work).sum::<Work>();
        standings.work += work;
        standings.shared_work += if turns.len() > 1 { work } else { 0 };
        for (seat, turn) in seats.into_iter().zip(turns) {
            standings.starts += turn.starts;
            for offer in turn.offers {
                let bits = offer.candidate.bits;
                seat.bits = Some(seat.bits.map_or(bits, |least| least.min(bits)));
                standings.consider(context, &offer.candidate, offer.finder);
            }
        }
        Ok(())
    }

    /// Searches the next reduction's view, and offers its answer. That work does not count as waiting here.
    fn reduce(&mut self) -> Result<(), LearnError> {
        let (context, standings, reductions) = (self.context, &mut self.standings, self.reductions);
        self.reductions = &reductions[1..];
        // Once the bits are halved, the traces are easy enough as they are.
        let is_open = 2.0 * standings.best.bits > context.baseline.bits;
        let reduction = Some(&reductions[0]).filter(|next| is_open && context.uses(next.part));
        let Some(view) = reduction.and_then(|reduction| (reduction.view)(context, standings))
        else {
            return Ok(());
        };
        let smaller = context.with_evidence(view.evidence);
        let (found, stop) =
            Search::new(&smaller, &reductions[usize::from(!reductions[0].repeats)..])?
                .run(view.budget)?;
        standings.starts += found.starts;

        let (words, best) = (context.evidence.all(), &found.best);
        let (rules, bits) = (
            best.rules.as_ref().map(|own| view.way_back.lift_rules(own)),
            best.machine_bits + view.way_back.bits(),
        );
        if !best.machine.has_table() {
            // Their own proposer edits them from here.
            standings.has_reduced = true;
            let lifted = rules.map(|rules| Candidate::of_rules(rules, bits, words));
            lifted.inspect(|lifted| standings.consider(context, lifted, None));
            return Ok(());
        }
        let lifted = view.way_back.lift(&best.machine);
        if best.statement == Statement::Factors && !words.traces().has_beliefs() {
            let mut stated = Candidate::as_it_is(&lifted, words).stated_as(best.statement, bits);
            stated.rules = rules.map(Into::into);
            standings.consider(context, &stated, None);
        }
        // A sample's sketch takes longer to repair than to find anew, and one that barely paid is no guide at all.
        if found.is_confirmed(&smaller) || !reductions[0].repeats {
            let goal = standings.best_table.bits;
            let answer = repaired(context, lifted.clone(), goal, &mut standings.work);
            standings.consider(context, &answer, None);
        } else if smaller.baseline.bits - best.bits > best.machine_bits
            || context.run.check().is_err()
        {
            standings.consider(context, &unrepaired(context, lifted.clone()), None);
        }
        let change = standings.best.machine.disagreement(&lifted, words);
        let rare_share = context.baseline.errors / context.labels();
        if stop == Stop::Agreement
            && change < HOLDS * rare_share
            && standings.best.errors < context.baseline.errors
        {
            standings.finders = standings.finders.max(found.finders);
            standings.has_waited = true;
        }
        Ok(())
    }

    fn report_progress(&self) {
        let best = &self.standings.best;
        let disputed = 100.0 * best.errors / self.context.labels();
        let (size, what) = (
            (best.rules.as_ref()).map_or(count(best.machine.states(), "state"), |own| {
                count(own.each.len(), "rule")
            }),
            best.machine.kind.observation(),
        );
        let detail = format!("best so far: {size}, {disputed:.1}% of {what}s disputed");
        let progress = Progress::new("start", self.standings.starts, None, detail);
        self.context.run.report(progress);
    }
}
