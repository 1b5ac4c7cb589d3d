//! Keeps every number out of f32's subnormal range, below 2^-126. A sharp softmax would make many,
//! and some processors take a hundred cycles over each.

const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((127 + exponent) as u32) << 23)
}

/// The least probability. Each row of the passes is a weighted mean of such, so it is the least
/// there too, and a product of two is normal.
pub(super) const LEAST_PROBABILITY: f32 = power_of_two(-50);

/// A gradient has three such factors, so it is carried times this, which rounds nothing.
pub(super) const GRADIENT_SCALE: f32 = power_of_two(60);

/// Added to each gradient, so that Adam's means of it and of its square never decay further. It is
/// a billionth of Adam's epsilon.
pub(super) const LEAST_GRADIENT: f32 = power_of_two(-56);
