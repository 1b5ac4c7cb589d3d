//! Hashes that stay the same on every machine and in every release: XXH3 of JSON.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

pub(crate) fn of(identity: &impl Serialize) -> u64 {
    xxh3_64(&serde_json::to_vec(identity).expect("identities are plain values"))
}

pub(crate) fn hex(identity: &impl Serialize) -> String {
    format!("{:016x}", of(identity))
}

pub(crate) fn rng(identity: &impl Serialize) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(of(identity))
}
