use crate::automaton::Support;
use crate::emission::rows_of;
use crate::{Automaton, StateId, Table};

impl Automaton {
    /// The smallest automaton that behaves the same, with states in breadth-first order. Equal
    /// behaviour over one alphabet gives equal tables.
    ///
    /// States stay apart unless the same transitions of theirs are untaken, and the counts of endings
    /// and uses are dropped.
    pub fn minimized(&self) -> Self {
        let sites = self.kind().sites_per_state(self.table.symbols);
        let outputs = Vec::from_iter(self.site_outputs());
        let looks = |state: u32| {
            let chances = self.probabilities(StateId(state)).iter();
            let marks = self.support.untaken.as_ref();
            (
                &outputs[state as usize * sites..][..sites],
                marks.map(|marks| &marks[self.table.edges_from(state)]),
                Vec::from_iter(chances.map(|chance| chance.to_bits())),
            )
        };
        self.with_only(self.table.minimized(looks))
    }

    /// Only the states that can be reached, in breadth-first order. None are joined.
    pub fn trimmed(&self) -> Self {
        self.with_only(self.table.trimmed())
    }

    fn with_only(&self, (table, kept): (Table, Vec<u32>)) -> Self {
        let marks = self.support.untaken.as_ref();
        Self {
            alphabet: self.alphabet.clone(),
            emission: self.emission.of_states(&kept, table.symbols),
            support: Support {
                untaken: marks.map(|marks| rows_of(marks, table.symbols, &kept)),
                // Alarms go by them.
                uses: (self.alarms().and(self.support.uses.as_ref()))
                    .map(|uses| rows_of(uses, table.symbols, &kept)),
                ..Support::default()
            },
            table,
        }
    }
}

impl Table {
    /// The smallest table whose states have the same `looks` after every word, in breadth-first order,
    /// and one of the old states for each new one.
    ///
    /// This is Hopcroft's algorithm, which takes O(k n log n) for n states and k symbols.
    pub fn minimized<Looks: Ord>(&self, looks: impl Fn(u32) -> Looks) -> (Self, Vec<u32>) {
        let predecessors = Predecessors::of(self);
        let (mut partition, mut splitters) = (Partition::whole(self.states()), Vec::new());
        let mut states =
            Vec::from_iter((0..self.states()).map(|state| (looks(state as u32), state)));
        states.sort_unstable();
        for alike in states.chunk_by(|a, b| a.0 == b.0) {
            partition.split(alike.iter().map(|(_, state)| *state), &mut splitters);
        }
        while let Some(splitter) = splitters.pop() {
            let targets = partition.members(splitter).to_vec();
            for symbol in 0..self.symbols {
                let sources = targets
                    .iter()
                    .flat_map(|&target| predecessors.on(symbol, target));
                partition.split(sources.copied(), &mut splitters);
            }
        }
        self.by_blocks(|state| partition.block_of[state as usize])
    }

    /// The same with only the unreachable states left out.
    pub fn trimmed(&self) -> (Self, Vec<u32>) {
        self.by_blocks(|state| state as usize)
    }

    fn by_blocks(&self, block_of: impl Fn(u32) -> usize) -> (Self, Vec<u32>) {
        let mut numbers = vec![None; self.states()];
        numbers[block_of(self.initial)] = Some(0);
        let (mut kept, mut targets, mut visited) = (vec![self.initial], Vec::new(), 0);
        while let Some(&state) = kept.get(visited) {
            visited += 1;
            for &target in self.row(state) {
                targets.push(*numbers[block_of(target)].get_or_insert_with(|| {
                    kept.push(target);
                    kept.len() - 1
                }));
            }
        }
        (Self::new(self.symbols, targets), kept)
    }
}

/// The transition table reversed, in compressed rows.
struct Predecessors {
    states: usize,
    starts: Vec<usize>,
    sources: Vec<usize>,
}

impl Predecessors {
    fn of(table: &Table) -> Self {
        let states = table.states();
        let edges = (0..states).flat_map(|source| {
            let targets = table.row(source as u32).iter().enumerate();
            targets.map(move |(symbol, &target)| (symbol * states + target as usize, source))
        });
        let mut starts = vec![0; table.targets.len() + 1];
        for (row, _) in edges.clone() {
            starts[row] += 1;
        }
        for row in 1..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut sources = vec![0; starts.len() - 1];
        for (row, source) in edges {
            starts[row] -= 1;
            sources[starts[row]] = source;
        }
        Self {
            states,
            starts,
            sources,
        }
    }

    fn on(&self, symbol: usize, target: usize) -> &[usize] {
        let row = symbol * self.states + target;
        &self.sources[self.starts[row]..self.starts[row + 1]]
    }
}

/// States arranged so that each block is one range, with its marked states first.
struct Partition {
    states: Vec<usize>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    marked_end: usize,
    end: usize,
}

impl Block {
    fn unmarked(start: usize, end: usize) -> Self {
        Self {
            start,
            marked_end: start,
            end,
        }
    }
}

impl Partition {
    fn whole(states: usize) -> Self {
        Self {
            states: (0..states).collect(),
            position: (0..states).collect(),
            block_of: vec![0; states],
            blocks: vec![Block::unmarked(0, states)],
        }
    }

    fn members(&self, block: usize) -> &[usize] {
        &self.states[self.blocks[block].start..self.blocks[block].end]
    }

    /// Separates these distinct states from the rest of their blocks.
    ///
    /// The smaller half always becomes the new block. That bounds the work, and a block that was
    /// waiting to be a splitter stays so.
    fn split(&mut self, marked: impl Iterator<Item = usize>, new_blocks: &mut Vec<usize>) {
        let mut touched = Vec::new();
        for state in marked {
            let block = &mut self.blocks[self.block_of[state]];
            if block.marked_end == block.start {
                touched.push(self.block_of[state]);
            }
            let displaced = self.states[block.marked_end];
            self.states.swap(self.position[state], block.marked_end);
            self.position.swap(state, displaced);
            block.marked_end += 1;
        }
        for old in touched {
            let Block {
                start,
                marked_end,
                end,
            } = self.blocks[old];
            let mut halves = [
                Block::unmarked(start, marked_end),
                Block::unmarked(marked_end, end),
            ];
            halves.sort_by_key(|half| half.end - half.start);
            let [smaller, larger] = halves;
            self.blocks[old] = larger;
            if smaller.start < smaller.end {
                for &state in &self.states[smaller.start..smaller.end] {
                    self.block_of[state] = self.blocks.len();
                }
                new_blocks.push(self.blocks.len());
                self.blocks.push(smaller);
            }
        }
    }
}
