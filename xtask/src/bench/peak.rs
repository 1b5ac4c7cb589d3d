//! One core's rate of multiply-adds, with nothing else to do.

use std::hint::black_box;
use std::time::Instant;

use pulp::{Simd, WithSimd};

use super::{Measure, Probe, Reading, Subject};

/// Enough independent sums to hide the latency of two units, and few enough for 16 registers.
const SUMS: usize = 12;
const PASSES: usize = 20_000_000;

pub(super) fn probes() -> Vec<Probe> {
    let probe = |subject, read: fn() -> Reading| Probe {
        measure: Measure::Arithmetic,
        subject,
        workload: None,
        take: Box::new(move || Ok(read())),
    };
    vec![
        probe(Subject::PeakAvx2, with_avx2),
        probe(Subject::Peak, || pulp::Arch::new().dispatch(MultiplyAdds)),
    ]
}

fn with_avx2() -> Reading {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return Simd::vectorize(simd, MultiplyAdds);
    }
    Reading::not_run("this processor has no AVX2")
}

struct MultiplyAdds;

impl WithSimd for MultiplyAdds {
    type Output = Reading;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Reading {
        let factor = simd.splat_f32s(black_box(0.999));
        let term = simd.splat_f32s(black_box(0.001));
        let mut sums = black_box([factor; SUMS]);
        let started = Instant::now();
        for _ in 0..PASSES {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, factor, term);
            }
        }
        black_box(sums);
        let operations = 2 * PASSES * SUMS * S::F32_LANES;
        Reading::of(operations as f64 / started.elapsed().as_secs_f64() / 1e9)
    }
}
