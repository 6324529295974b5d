//! The host's extensions. Ask `FlHost.extension` for each by its id, and pass it `FlHost.context`.

use std::ffi::c_void;

use abi_stable::StableAbi;
use bytemuck::{Pod, Zeroable};

use crate::FlText;

/// cbindgen:ignore
pub const FL_LIGHT_EXTENSION: &str = "fanlight.light/1";
/// cbindgen:ignore
pub const FL_RAYS_EXTENSION: &str = "fanlight.rays/1";
/// cbindgen:ignore
pub const FL_ROOMS_EXTENSION: &str = "fanlight.rooms/1";

/// The ground, then Tregenza's 145 sky patches: row by row from the horizon up, each row starting
/// at true north and turning east.
pub const FL_PATCH_COUNT: usize = 146;

/// The solar beam on one sensor in one hour, through glass but with no bounce.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlSunHit {
    /// An index into the study's hours.
    pub hour: u32,
    /// Illuminance over the hour's `direct_normal_lux`.
    pub fraction: f32,
}

/// All the light of some sensors, as daylight coefficients: lux at the sensor for each cd/m2 of a patch.
///
/// A sensor's light is the sum of one row for each window group; row `s * group_count + g` is that of
/// `sensors[s]` through `groups[g]`.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlLight {
    /// Indices into the study's sensors.
    pub sensors: *const u32,
    pub sensor_count: usize,
    /// Window groups, with `FL_NONE` for all other light. Just `FL_NONE` unless `FL_BY_WINDOW_GROUP` is set.
    pub groups: *const u32,
    pub group_count: usize,
    /// `FL_PATCH_COUNT` values a row: light that arrives with no bounce. The host multiplies it by the sky alone.
    pub direct: *const f32,
    /// `FL_PATCH_COUNT` values a row: all other light. The host multiplies it by the sky with the sun in it.
    pub reflected: *const f32,
    /// For each row, the index in `sun` after its last hit.
    pub sun_ends: *const u32,
    /// Each row's hits, in order of hour.
    pub sun: *const FlSunHit,
    pub sun_count: usize,
    /// For each sensor, the standard error of its light from the coefficients, as a share of that light.
    pub relative_errors: *const f32,
}

/// `fanlight.light/1`: answer with light, from which the host derives every metric.
#[repr(C)]
#[derive(StableAbi)]
pub struct FlLightExtension {
    /// Gives some sensors' light, replacing any given before. Thread: any. The arrays stay the caller's.
    pub put_light: unsafe extern "C" fn(context: *const c_void, light: *const FlLight) -> i32,
    /// Says that what was put so far is worth showing. Thread: any.
    pub publish: unsafe extern "C" fn(context: *const c_void),
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlRay {
    pub origin_m: [f32; 3],
    /// A unit vector.
    pub direction: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlHit {
    /// The nearest triangle, glass included, or `FL_NONE` if the ray leaves the scene.
    pub triangle: u32,
    /// Infinite if the ray leaves the scene.
    pub distance_m: f32,
    /// The share of light that passes along the whole ray, out of the scene: 0 if anything opaque is in the way.
    pub transmittance: f32,
}

/// `fanlight.rays/1`: ray queries against the study being analysed.
#[repr(C)]
#[derive(StableAbi)]
pub struct FlRaysExtension {
    /// Fills one hit for each ray. Fails outside `analyze`. Thread: any. Both arrays stay the caller's.
    pub cast: unsafe extern "C" fn(context: *const c_void, rays: *const FlRay, hits: *mut FlHit, count: usize) -> i32,
}

/// `fanlight.rooms/1`: a predictor's way to say that it does not know.
#[repr(C)]
#[derive(StableAbi)]
pub struct FlRoomsExtension {
    /// Asks the host to have a room (or, with `FL_NONE`, the sensors in no room) simulated instead. Answer
    /// its sensors all the same: the user may have turned that off. Thread: any. The text stays the caller's.
    pub decline: unsafe extern "C" fn(context: *const c_void, room: u32, reason: FlText) -> i32,
}
