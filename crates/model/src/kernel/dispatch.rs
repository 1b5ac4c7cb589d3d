use pulp::{Simd, WithSimd};

/// Vector instructions that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet(Token);

/// Holding one of pulp's tokens proves that its instructions exist.
#[derive(Debug, Clone, Copy)]
enum Token {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable,
}

impl InstructionSet {
    /// Every set that this processor has, fastest first. The last is the portable fallback.
    pub fn available() -> Vec<Self> {
        let tokens = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Token::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Token::Avx2),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Token::Neon),
            Some(Token::Portable),
        ];
        tokens.into_iter().flatten().map(Self).collect()
    }

    /// The fastest set that this processor has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// The set's usual name.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Token::Neon(_) => "NEON",
            Token::Portable => "portable",
        }
    }

    /// Runs `work` compiled for these instructions.
    pub(super) fn run<Work: WithSimd>(self, work: Work) -> Work::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Token::Avx512(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "x86_64")]
            Token::Avx2(simd) => Simd::vectorize(simd, work),
            #[cfg(target_arch = "aarch64")]
            Token::Neon(simd) => Simd::vectorize(simd, work),
            Token::Portable => Simd::vectorize(pulp::Scalar128b, work),
        }
    }
}
