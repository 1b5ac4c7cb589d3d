//! Edits that are checked exactly, by rerunning only the words that they touch.

use super::ledger::Ledger;
use crate::code::Candidate;
use crate::code::MachineCode;
use crate::emission::Machine;
use crate::evidence::Words;

/// Fewer bits saved are rounding, and chasing them could cycle.
pub(super) const LEAST_SAVING: f64 = 1e-6;

/// One change to a machine. The way into the initial state counts as the edge past the last.
pub(super) enum Move {
    Redirect {
        edge: usize,
        target: u32,
    },
    /// Sends every edge into `state` to `target` instead.
    Merge {
        state: u32,
        target: u32,
    },
    /// Sends an edge to a new state with these targets.
    Split {
        edge: usize,
        row: Vec<u32>,
    },
}

pub(super) struct Editor<'a> {
    pub machine: Machine,
    pub code: MachineCode,
    /// The symbols run so far.
    pub steps: u64,
    pub ledger: Ledger<'a>,
    /// An edit costs the bits to name it, whatever it does to the machine's own.
    amends: bool,
    /// Every arrow that a drawing lacks leads to its rejecting sink, so amending leaves that as it is.
    sink: Option<u32>,
    words: Words<'a>,
    entry: usize,
    /// The words that take each edge. After an edit it may also list words that no longer do.
    users: Vec<Vec<u32>>,
    /// The edges into each state from other states.
    entrances: Vec<u32>,
    last_check: Vec<u32>,
    checks: u32,
}

impl<'a> Editor<'a> {
    /// Every state must be reachable.
    pub fn new(candidate: &Candidate, words: Words<'a>, amends: bool) -> Self {
        let machine = candidate.machine.clone();
        let code = MachineCode::fit(&machine, |_| true);
        let sink = machine.rejecting_sink().filter(|_| amends);
        let fixed = if amends {
            machine.outputs.clone()
        } else {
            Vec::new()
        };
        let mut editor = Self {
            ledger: Ledger::new(candidate, words, fixed),
            code,
            steps: 0,
            amends,
            sink,
            words,
            entry: machine.table.targets.len(),
            users: vec![Vec::new(); machine.table.targets.len()],
            entrances: vec![0; machine.states()],
            last_check: vec![0; words.len()],
            checks: 0,
            machine,
        };
        for index in 0..words.len() {
            let (observe, users) = (editor.ledger.first_sighting(index), &mut editor.users);
            editor.machine.observe(
                words.word(index),
                |edge| note_user(&mut users[edge], index),
                observe,
            );
        }
        editor.steps += 2 * words.steps() + 2 * words.len() as u64;
        editor.ledger.settle(&editor.code.outputs);
        editor.ledger.keep();
        for edge in editor.edges() {
            editor.count_entrance(editor.way(edge), 1);
        }
        editor
    }

    /// The edges that moves may name.
    pub fn edges(&self) -> std::ops::RangeInclusive<usize> {
        0..=self.entry
    }

    /// How many words take an edge.
    pub fn uses(&self, edge: usize) -> usize {
        self.way(edge)
            .map_or(self.words.len(), |edge| self.users[edge].len())
    }

    pub fn target(&self, edge: usize) -> u32 {
        self.way(edge).map_or(self.machine.table.initial, |edge| {
            self.machine.table.targets[edge]
        })
    }

    pub fn edge_bits(&self, edge: usize, target: u32) -> f64 {
        self.way(edge)
            .map_or(0.0, |edge| self.bits_at(edge, target))
    }

    pub fn state_bits(&self, state: u32) -> f64 {
        self.code.state_bits
            + self
                .row(state)
                .map(|edge| self.bits_at(edge, self.machine.table.targets[edge]))
                .sum::<f64>()
    }

    /// Makes the move if it shortens the description, and says whether it did.
    pub fn attempt(&mut self, change: &Move) -> bool {
        let states = self.machine.states();
        let (ways, target) = match *change {
            Move::Redirect { edge, target } => (vec![self.way(edge)], target),
            // It would also change what no trace asks for.
            Move::Merge { .. } if self.amends => return false,
            Move::Merge { state, target } => (self.ways_into(state), target),
            Move::Split { edge, ref row } => {
                let new = self.machine.push_state(row.iter().copied(), 0);
                (vec![self.way(edge)], new)
            }
        };
        let is_split = target as usize == states;
        let is_gone = |state: u32| self.entrances.get(state as usize) == Some(&0);
        let names_a_gone_state = is_gone(target)
            || ways
                .iter()
                .flatten()
                .any(|&edge| is_gone(self.source(edge)))
            || (is_split
                && self
                    .row(target)
                    .any(|edge| is_gone(self.machine.table.targets[edge])));

        let edits_the_sink = ways
            .iter()
            .flatten()
            .any(|&edge| Some(self.source(edge)) == self.sink);
        let kept = !names_a_gone_state
            && !edits_the_sink
            && !ways.is_empty()
            && self.redirect_if_shorter(&ways, target, is_split);
        if is_split && !kept {
            self.machine
                .table
                .targets
                .truncate(states * self.machine.table.symbols);
            self.machine
                .outputs
                .truncate(states * self.machine.sites_per_state());
            self.entrances.truncate(states);
        }
        kept
    }

    /// All the ways lead to one state.
    fn redirect_if_shorter(&mut self, ways: &[Option<usize>], target: u32, is_new: bool) -> bool {
        let old = ways[0].map_or(self.machine.table.initial, |edge| {
            self.machine.table.targets[edge]
        });
        self.ledger.make_room(self.machine.outputs.len());
        self.entrances.resize(self.machine.states(), 0);
        let mut extra_bits: f64 = ways
            .iter()
            .flatten()
            .map(|&edge| self.bits_at(edge, target) - self.bits_at(edge, old))
            .sum();
        self.point(ways, target);
        let own_edges = if is_new { self.row(target) } else { 0..0 };
        own_edges
            .clone()
            .for_each(|edge| self.count_entrance(Some(edge), 1));
        if is_new {
            extra_bits += self.state_bits(target);
        }
        let drops_old = self.entrances[old as usize] == 0;
        if drops_old {
            extra_bits -= self.state_bits(old);
        }

        if self.amends {
            let name_bits =
                ((self.entry + 1) as f64).log2() + (self.machine.states() as f64).log2();
            extra_bits = (ways.len() + usize::from(is_new)) as f64 * name_bits;
        }

        let touched = self.users_of(ways);
        for &index in &touched {
            self.ledger.rerun(&self.machine, index as usize);
            self.steps += self.words.word(index as usize).len() as u64 + 4;
        }
        self.steps += self.machine.states() as u64 + self.ledger.extra_steps();
        extra_bits += self.ledger.settle(&self.code.outputs);

        if extra_bits > -LEAST_SAVING {
            own_edges.for_each(|edge| self.count_entrance(Some(edge), -1));
            self.point(ways, old);
            self.ledger.undo();
            return false;
        }
        self.users
            .resize(self.machine.table.targets.len(), Vec::new());
        self.ledger.keep();
        for index in touched {
            self.record_path(index as usize);
        }
        if drops_old {
            self.drop_state(old);
        }
        true
    }

    /// Forgets the edges out of a state that nothing leads to, and so on from there.
    fn drop_state(&mut self, state: u32) {
        let mut gone = vec![state];
        while let Some(state) = gone.pop() {
            for edge in self.row(state) {
                let target = self.machine.table.targets[edge];
                self.point(&[Some(edge)], state);
                if target != state && self.entrances[target as usize] == 0 {
                    gone.push(target);
                }
            }
        }
    }

    fn point(&mut self, ways: &[Option<usize>], target: u32) {
        for &way in ways {
            self.count_entrance(way, -1);
            *way.map_or(&mut self.machine.table.initial, |edge| {
                &mut self.machine.table.targets[edge]
            }) = target;
            self.count_entrance(way, 1);
        }
    }

    fn count_entrance(&mut self, way: Option<usize>, change: i32) {
        let target = way.map_or(self.machine.table.initial, |edge| {
            self.machine.table.targets[edge]
        });
        if way.is_none_or(|edge| self.source(edge) != target) {
            self.entrances[target as usize] =
                self.entrances[target as usize].strict_add_signed(change);
        }
    }

    fn ways_into(&mut self, state: u32) -> Vec<Option<usize>> {
        self.steps += self.machine.table.targets.len() as u64 / 2;
        let edges = (0..self.machine.table.targets.len()).filter(|&edge| {
            self.machine.table.targets[edge] == state && self.source(edge) != state
        });
        edges
            .map(Some)
            .chain((self.machine.table.initial == state).then_some(None))
            .collect()
    }

    fn users_of(&mut self, ways: &[Option<usize>]) -> Vec<u32> {
        if ways.contains(&None) {
            return (0..self.words.len() as u32).collect();
        }
        self.checks += 1;
        let listed = ways
            .iter()
            .flatten()
            .flat_map(|&edge| &self.users[edge])
            .copied();
        listed
            .filter(|&index| {
                std::mem::replace(&mut self.last_check[index as usize], self.checks) != self.checks
            })
            .collect()
    }

    fn record_path(&mut self, index: usize) {
        let word = self.words.word(index);
        self.steps += 2 * word.len() as u64 + 4;
        self.machine
            .table
            .walk(word, |edge| note_user(&mut self.users[edge], index));
    }

    /// Where an edge's target is stored: in the table, or as the initial state.
    fn way(&self, edge: usize) -> Option<usize> {
        (edge != self.entry).then_some(edge)
    }

    fn source(&self, edge: usize) -> u32 {
        self.machine.table.source(edge)
    }

    fn row(&self, state: u32) -> std::ops::Range<usize> {
        self.machine.table.edges_from(state)
    }

    fn bits_at(&self, edge: usize, target: u32) -> f64 {
        self.code
            .edge_bits(self.source(edge), edge % self.machine.table.symbols, target)
    }
}

#[inline]
fn note_user(users: &mut Vec<u32>, word: usize) {
    if users.last() != Some(&(word as u32)) {
        users.push(word as u32);
    }
}
