//! CaDiCaL within a run's budget.

use deepdfa_learner::{Interruption, LearnError, Pacer, Run};

// The solver does not tell its memory, so these are fitted to the peak size of the process. A
// clause has two watches, and a long search adds copies and occurrence lists.
const BYTES_PER_VARIABLE: usize = 150;
const BYTES_PER_CLAUSE: usize = 88;
const BYTES_PER_LITERAL: usize = 8;

/// The solver thins its learnt clauses at intervals of about 25 √n after n of them, without
/// telling which go. This many times √n, or eight intervals' worth, are taken to be alive.
const LEARNT_CLAUSES_ALIVE: usize = 200;

/// Learnt clauses this short have a glue of 2 at most, and the solver keeps those for ever.
const LONGEST_PERMANENT_CLAUSE: usize = 3;

/// A variable's number, negated for its negation.
pub(super) type Literal = i32;

/// Consecutive variables, read as a table.
#[derive(Debug, Clone, Copy)]
pub(super) struct Grid {
    first: Literal,
    columns: usize,
}

impl Grid {
    #[inline]
    pub(super) fn at(self, row: usize, column: usize) -> Literal {
        self.first + (row * self.columns + column) as Literal
    }
}

/// A solver to which each part of a formula is announced before it is built.
pub(super) struct Solver<'a> {
    inner: cadical::Solver<Watchdog<'a>>,
    pacer: Pacer<'a>,
    run: Run<'a>,
    variables: usize,
    clauses: usize,
    planned_bytes: usize,
    learnt: Learnt,
}

impl<'a> Solver<'a> {
    /// `other_bytes` are in use outside the solver.
    pub(super) fn new(run: &Run<'a>, other_bytes: usize) -> Self {
        Self {
            inner: cadical::Solver::new(),
            pacer: Pacer::new(run),
            run: *run,
            variables: 0,
            clauses: 0,
            planned_bytes: other_bytes,
            learnt: Learnt::default(),
        }
    }

    /// Fails if so many more clauses, most of three literals or fewer, would pass the budget.
    pub(super) fn plan_clauses(&mut self, clauses: usize) -> Result<(), Interruption> {
        self.plan(clauses.saturating_mul(BYTES_PER_CLAUSE + 3 * BYTES_PER_LITERAL))
    }

    /// New variables, if they are within the budget.
    pub(super) fn grid(&mut self, rows: usize, columns: usize) -> Result<Grid, Interruption> {
        let (first, count) = (self.variables + 1, rows.saturating_mul(columns));
        self.plan(count.saturating_mul(BYTES_PER_VARIABLE))?;
        self.variables += count;
        if self.variables >= Literal::MAX as usize {
            return Err(Interruption::OutOfMemory {
                needed: self.planned_bytes,
                limit: Literal::MAX as usize * BYTES_PER_VARIABLE,
            });
        }
        Ok(Grid {
            first: first as Literal,
            columns,
        })
    }

    pub(super) fn add(
        &mut self,
        clause: impl IntoIterator<Item = Literal>,
    ) -> Result<(), Interruption> {
        self.inner.add_clause(clause);
        self.clauses += 1;
        self.pacer.spend(100)
    }

    /// Whether the clauses so far can be satisfied.
    pub(super) fn solve(&mut self) -> Result<bool, LearnError> {
        self.inner.set_callbacks(Some(Watchdog {
            run: self.run,
            planned_bytes: self.planned_bytes,
            learnt: self.learnt,
            interruption: None,
        }));
        let answer = self.inner.solve();
        let watchdog = self.inner.get_callbacks().expect("it was just set");
        self.learnt = watchdog.learnt;
        // Only the watchdog stops the solver without an answer.
        answer.ok_or(
            watchdog
                .interruption
                .unwrap_or(Interruption::Cancelled)
                .into(),
        )
    }

    /// A variable's value in the last solution.
    pub(super) fn is_true(&self, variable: Literal) -> bool {
        self.inner.value(variable) == Some(true)
    }

    pub(super) fn variables_and_clauses(&self) -> (usize, usize) {
        (self.variables, self.clauses)
    }

    fn plan(&mut self, bytes: usize) -> Result<(), Interruption> {
        self.planned_bytes = self.planned_bytes.saturating_add(bytes);
        self.run
            .check_memory(self.planned_bytes.saturating_add(self.learnt.bytes()))
    }
}

/// Stops a solve at the run's one deadline, or when learnt clauses pass the memory budget.
struct Watchdog<'a> {
    run: Run<'a>,
    planned_bytes: usize,
    learnt: Learnt,
    interruption: Option<Interruption>,
}

impl cadical::Callbacks for Watchdog<'_> {
    fn terminate(&mut self) -> bool {
        let bytes = self.planned_bytes + self.learnt.bytes();
        let verdict = self.run.check().and(self.run.check_memory(bytes));
        self.interruption = self.interruption.or(verdict.err());
        self.interruption.is_some()
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, clause: &[Literal]) {
        let bytes = BYTES_PER_CLAUSE + clause.len() * BYTES_PER_LITERAL;
        if clause.len() <= LONGEST_PERMANENT_CLAUSE {
            self.learnt.permanent_bytes += bytes;
        } else {
            self.learnt.passing_clauses += 1;
            self.learnt.passing_bytes += bytes;
        }
    }
}

/// Every clause that the solver has learnt.
#[derive(Clone, Copy, Default)]
struct Learnt {
    permanent_bytes: usize,
    passing_clauses: usize,
    passing_bytes: usize,
}

impl Learnt {
    /// An estimate of what those that are still alive take.
    fn bytes(self) -> usize {
        let clauses = self.passing_clauses;
        let alive = clauses.min(LEARNT_CLAUSES_ALIVE * clauses.isqrt());
        self.permanent_bytes + alive * (self.passing_bytes / clauses.max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn learnt_clauses_count_against_the_memory_budget() {
        let (pigeons, holes) = (13, 12);
        let mut solver = Solver::new(&Run::new(0).with_memory_limit(500_000), 0);
        solver.plan_clauses(pigeons * pigeons * holes / 2).unwrap();
        let sits = solver.grid(pigeons, holes).unwrap();
        for pigeon in 0..pigeons {
            solver
                .add((0..holes).map(|hole| sits.at(pigeon, hole)))
                .unwrap();
            for (other, hole) in (0..pigeon).flat_map(|o| (0..holes).map(move |h| (o, h))) {
                solver
                    .add([-sits.at(pigeon, hole), -sits.at(other, hole)])
                    .unwrap();
            }
        }
        assert!(matches!(
            solver.solve(),
            Err(LearnError::Interrupted(Interruption::OutOfMemory { .. }))
        ));
    }
}
