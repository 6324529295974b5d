//! A building and its climate as flat arrays. Lengths are metres from a point near the sensors; Z is up.

use abi_stable::StableAbi;
use bytemuck::{Pod, Zeroable};

/// The index of nothing: no room, no window group.
pub const FL_NONE: u32 = 0xFFFF_FFFF;

pub const FL_ROLE_OTHER: u32 = 0;
pub const FL_ROLE_WALL: u32 = 1;
pub const FL_ROLE_FLOOR: u32 = 2;
pub const FL_ROLE_CEILING: u32 = 3;
pub const FL_ROLE_ROOF: u32 = 4;
pub const FL_ROLE_GLAZING: u32 = 5;
pub const FL_ROLE_FRAME: u32 = 6;
pub const FL_ROLE_DOOR: u32 = 7;
pub const FL_ROLE_SHADE: u32 = 8;
pub const FL_ROLE_CONTEXT: u32 = 9;
pub const FL_ROLE_TERRAIN: u32 = 10;
pub const FL_ROLE_TREE: u32 = 11;
pub const FL_ROLE_MASS: u32 = 12;
pub const FL_ROLE_FURNITURE: u32 = 13;

/// Passes no light.
pub const FL_OPAQUE: u32 = 0;
/// A thin pane of refractive index 1.52 that stands for a whole glazing unit. Only `direct_transmittance` is set.
pub const FL_GLASS: u32 = 1;
/// Reflects and transmits the same shares at every angle.
pub const FL_TRANSLUCENT: u32 = 2;

/// The role and material of one object. Each share is of the arriving light, from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlSurface {
    /// An `FL_ROLE_` value. Take an unknown one as `FL_ROLE_OTHER`.
    pub role: u32,
    /// `FL_OPAQUE`, `FL_GLASS` or `FL_TRANSLUCENT`.
    pub kind: u32,
    /// Diffuse reflectance of a side that faces up, within 45 degrees.
    pub reflectance_up: f32,
    /// Diffuse reflectance of a side that faces down, within 45 degrees.
    pub reflectance_down: f32,
    /// Diffuse reflectance of any other side.
    pub reflectance_side: f32,
    pub specular_reflectance: f32,
    /// The share that passes straight through, at normal incidence.
    pub direct_transmittance: f32,
    pub diffuse_transmittance: f32,
    /// The blind that covers it, or `FL_NONE`.
    pub window_group: u32,
}

/// Light meets both sides, whatever the winding.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlTriangle {
    pub vertices: [u32; 3],
    pub surface: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlRoom {
    pub first_ring: u32,
    pub ring_count: u32,
    /// The level of its lowest floor.
    pub floor_z_m: f32,
    pub height_m: f32,
    pub area_m2: f32,
}

/// A closed loop of a room's footprint: counter-clockwise for a boundary, clockwise for a hole.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlRing {
    pub first_point: u32,
    pub point_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlSensor {
    pub position_m: [f32; 3],
    /// A unit vector.
    pub direction: [f32; 3],
    /// Its room's index, or `FL_NONE`.
    pub room: u32,
}

/// One moment for which the host wants an answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlHour {
    /// Standard time from the start of 1 January: 8.5 is the middle of the hour from 08:00 to 09:00.
    pub hour_of_year: f32,
    /// A unit vector towards the sun, in the scene's axes: north is already applied.
    pub sun_direction: [f32; 3],
    /// 0 while the sun is down.
    pub direct_normal_lux: f32,
    pub diffuse_horizontal_lux: f32,
    pub direct_normal_w_m2: f32,
    pub diffuse_horizontal_w_m2: f32,
}

/// The user is watching: publish rough answers before the final one.
pub const FL_PROGRESSIVE: u32 = 1;
/// Keep the light of each window group apart, so that the host can operate blinds.
pub const FL_BY_WINDOW_GROUP: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, StableAbi, Pod, Zeroable)]
pub struct FlConditions {
    /// The same study and seed must give the same answer, on any number of threads.
    pub seed: u64,
    /// Between calls on one instance, it differs whenever vertices, triangles or surfaces do.
    pub geometry_revision: u64,
    /// Degrees counter-clockwise from +Y to true north.
    pub north_deg: f32,
    /// Of the unshaded ground that a ray meets when it leaves the scene downwards.
    pub ground_reflectance: f32,
    /// The sampling error wanted, as a multiple of the plugin's usual one: 0.5 asks for half.
    pub error_scale: f32,
    /// `FL_PROGRESSIVE` and `FL_BY_WINDOW_GROUP`. Ignore unknown bits.
    pub flags: u32,
    /// The user's threshold for DA and cDA. It and the next three matter only to a plugin that gives finished metrics.
    pub da_lux: f32,
    pub udi_min_lux: f32,
    pub udi_max_lux: f32,
    /// The direct sun that counts in `sun_hours`.
    pub ase_lux: f32,
}

/// What a scene plugin is asked. Every index is in range and every number is finite.
#[repr(C)]
#[derive(Clone, Copy, StableAbi)]
pub struct FlStudy {
    pub conditions: FlConditions,
    pub vertices_m: *const [f32; 3],
    pub vertex_count: usize,
    pub triangles: *const FlTriangle,
    pub triangle_count: usize,
    /// Each glazing unit is one sheet, however it was drawn.
    pub surfaces: *const FlSurface,
    pub surface_count: usize,
    pub rooms: *const FlRoom,
    pub room_count: usize,
    pub rings: *const FlRing,
    pub ring_count: usize,
    pub ring_points_m: *const [f32; 3],
    pub ring_point_count: usize,
    /// The sensors to answer. After an edit they may be those of a few rooms only.
    pub sensors: *const FlSensor,
    pub sensor_count: usize,
    /// None without weather.
    pub hours: *const FlHour,
    pub hour_count: usize,
}

impl FlSurface {
    /// The diffuse reflectance of the side whose unit normal has this Z.
    #[inline]
    pub fn reflectance(&self, normal_z: f32) -> f32 {
        // A roof pitched at exactly 45 degrees counts as facing up, whatever the rounding.
        const LEVEL: f32 = std::f32::consts::FRAC_1_SQRT_2 - 1e-4;
        match normal_z {
            z if z >= LEVEL => self.reflectance_up,
            z if z <= -LEVEL => self.reflectance_down,
            _ => self.reflectance_side,
        }
    }
}
