//! Elementary functions on 16 numbers at once.

use std::f32::consts::{LN_2, LOG2_E, PI};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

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
    let series = [0.001_333_355_8, 0.009_618_129, 0.055_504_11, 0.240_226_5, LN_2, 1.0];
    power * polynomial(simd, twos - whole, &series)
}

/// Of positive numbers, within 0.00001.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let bits: u32x16<S> = x.bitcast();
    let (twos, rest) = ((bits >> 23).to_float::<f32x16<S>>() - 127.0, (bits & 0x7F_FFFF) | 0x3F80_0000);
    let rest: f32x16<S> = rest.bitcast();
    // Twice the inverse hyperbolic tangent of this is the logarithm of the rest.
    let ratio = (rest - 1.0) / (rest + 1.0);
    twos.mul_add(LN_2, ratio * polynomial(simd, ratio * ratio, &[2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0, 2.0]))
}

/// Within 0.0001 radians: Abramowitz and Stegun, 4.4.45.
#[inline(always)]
pub fn acos<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let size = x.abs().min(1.0);
    let angle = (-size + 1.0).sqrt() * polynomial(simd, size, &[-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8]);
    x.simd_lt(0.0).select(-angle + PI, angle)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn logarithms_are_as_close_as_stated() {
        for first in (-400..400).step_by(16) {
            let x: [f32; 16] = std::array::from_fn(|lane| 1.09f32.powi(first + lane as i32));
            let found = dispatch!(Level::new(), simd => ln(simd, f32x16::load_array(simd, x)).to_array());
            assert!(x.iter().zip(found).all(|(x, found)| (x.ln() - found).abs() < 1e-5), "{x:?} gave {found:?}");
        }
    }
}
