//! Elementary functions on 16 numbers at once.

use std::f32::consts::{LOG2_E, PI};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

#[inline(always)]
fn polynomial<S: Simd>(simd: S, x: f32x16<S>, highest_first: &[f32]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, highest_first[0]);
    for coefficient in &highest_first[1..] {
        sum = sum.mul_add(x, *coefficient);
    }
    sum
}

/// Within 4 parts in a million. It levels off beyond 2 to the power of 40 either way, so that products stay normal.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let twos = (x * LOG2_E).max(-40.0).min(40.0);
    let whole = twos.round_ties_even();
    let power: f32x16<S> = ((whole.to_int::<i32x16<S>>() + 127) << 23).bitcast();
    let series = [0.001_333_355_8, 0.009_618_129, 0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    power * polynomial(simd, twos - whole, &series)
}

/// Within 0.0001 radians: Abramowitz and Stegun, 4.4.45.
#[inline(always)]
pub fn acos<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let size = x.abs().min(1.0);
    let angle = (-size + 1.0).sqrt() * polynomial(simd, size, &[-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8]);
    x.simd_lt(0.0).select(-angle + PI, angle)
}
