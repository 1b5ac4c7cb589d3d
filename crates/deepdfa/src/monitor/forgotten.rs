//! The ids of cases that were forgotten, in little memory: a Bloom filter that is renewed by halves.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Each half holds this many ids, at 16 bits for each. Of other ids, about one in 500 passes for one of them when both are full.
const IDS: usize = 1 << 22;
const WORDS: usize = IDS / 4;
const PROBES: u32 = 5;

#[derive(Default)]
pub(super) struct Forgotten {
    /// The newer half first. One that has had no id is empty.
    halves: [Vec<u64>; 2],
    count: usize,
}

/// All the bits of an id are in one word, so that it costs one visit to memory.
fn place(id: &str) -> (usize, u64) {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(id);
    let bits = (0..PROBES).fold(0, |bits, probe| bits | 1 << (hash >> (6 * probe) & 63));
    ((hash >> 32) as usize % WORDS, bits)
}

impl Forgotten {
    pub fn insert(&mut self, id: &str) {
        if self.count.is_multiple_of(IDS) {
            self.halves[1] = std::mem::replace(&mut self.halves[0], vec![0; WORDS]);
        }
        let (word, bits) = place(id);
        self.halves[0][word] |= bits;
        self.count += 1;
    }

    #[inline]
    pub fn contains(&self, id: &str) -> bool {
        let has = |(word, bits): (usize, u64)| {
            self.halves
                .iter()
                .any(|half| half.get(word).is_some_and(|own| own & bits == bits))
        };
        self.count > 0 && has(place(id))
    }
}
