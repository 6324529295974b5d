//! Flat faces in space: their own two dimensions, and their triangles.

use fanlight_schemas::{Outline, Point, vector_area};
use glam::{DVec2, DVec3};

/// A plane with axes. `u`, `v` and `normal` are right-handed, and `u` is level.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub origin: DVec3,
    pub normal: DVec3,
    u: DVec3,
    v: DVec3,
}

impl Plane {
    /// `normal` has unit length.
    pub fn new(origin: DVec3, normal: DVec3) -> Self {
        let u = if normal.z.abs() > 1.0 - 1e-12 { DVec3::X } else { DVec3::Z.cross(normal).normalize() };
        Self { origin, normal, u, v: normal.cross(u) }
    }

    /// The plane of a ring, unless it encloses nothing.
    pub fn of(ring: &[Point]) -> Option<Self> {
        let normal = DVec3::from(vector_area(ring)).try_normalize()?;
        Some(Self::new(ring[0].into(), normal))
    }

    pub fn flatten(&self, point: DVec3) -> DVec2 {
        DVec2::new((point - self.origin).dot(self.u), (point - self.origin).dot(self.v))
    }

    /// The plane's height over a point of the plan.
    pub fn z_at(&self, point: DVec2) -> f64 {
        self.origin.z - (point - self.origin.truncate()).dot(self.normal.truncate()) / self.normal.z
    }
}

/// The vertices and triangles of a flat face at any angle, with its holes left open. The vertices are
/// the rings' points in order, and the triangles wind as the boundary does.
pub fn triangulate(face: &Outline) -> (Vec<Point>, Vec<[u32; 3]>) {
    let vertices: Vec<Point> = face.rings().flatten().copied().collect();
    let Some(plane) = Plane::of(&face.boundary_m) else {
        return (vertices, Vec::new());
    };
    let mut hole_starts = Vec::new();
    let mut start = face.boundary_m.len();
    for hole in face.holes_m.iter().filter(|hole| !hole.is_empty()) {
        hole_starts.push(start as u32);
        start += hole.len();
    }
    let mut indices = Vec::new();
    let flat = vertices.iter().map(|point| plane.flatten((*point).into()).to_array());
    earcut::Earcut::new().earcut(flat, &hole_starts, &mut indices);
    let wound = |&[a, b, c]: &[u32; 3]| {
        let normal = DVec3::from(vector_area(&[a, b, c].map(|index| vertices[index as usize])));
        if normal.dot(plane.normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    let triangles = indices.as_chunks().0.iter().map(wound).collect();
    (vertices, triangles)
}
