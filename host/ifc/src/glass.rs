//! Tells an element's glass from its frame.

use fanlight_prepare::panes;
use fanlight_schemas::{Mesh, Role};
use ifc_lite_core::{DecodedEntity, IfcType};

use crate::geometry::{Part, joined};
use crate::model::{Model, Topic};
use crate::roles::is_any;
use crate::step::words;

/// Anything thicker that is see-through, and is not a window, is a wall drawn as a ghost.
const THICKEST_PANE_M: f64 = 0.1;

/// How an element's glass was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    /// By styles or materials, or there is none.
    AsStated,
    ByShape,
    InEmptyFrame,
    InOpening,
    /// A window that is styled as opaque throughout.
    OpaqueWindow,
    /// A door of which nothing says what it is made.
    BareDoor,
}

pub struct Split {
    pub opaque: Mesh,
    pub glass: Mesh,
    pub found: Found,
}

/// Whether a style's or a material's name means clear glass.
pub fn names_glass(name: &str) -> bool {
    const GLASS: [&str; 13] = [
        "glas",
        "glaz",
        "verre",
        "vitr",
        "vidr",
        "vetro",
        "cristal",
        "szkło",
        "sklo",
        "стекл",
        "玻璃",
        "ガラス",
        "유리",
    ];
    const NOT: [&str; 26] = [
        "wool", "wol", "laine", "lana", "fib", "faser", "foam", "schaum", "brick", "tile", "douglas", "spandrel",
        "opaque", "opak", "frame", "rahmen", "bead", "leiste", "gasket", "seal", " bar", "spacer", "mirror", "lazur",
        "unglazed", "вата",
    ];
    let name = name.to_lowercase();
    GLASS.iter().any(|word| name.contains(word)) && !NOT.iter().any(|word| name.contains(word))
}

/// Whether the file styles this part as glass.
pub fn looks_like_glass(part: &Part) -> bool {
    part.style.as_ref().is_some_and(|style| style.is_transparent || names_glass(&style.name))
}

/// An element with what is known of it.
pub struct Element<'a> {
    pub model: &'a Model<'a>,
    pub entity: &'a DecodedEntity,
    pub role: Role,
    pub parts: &'a [Part],
    /// The wall or roof that it is set in.
    pub host: &'a [Part],
    /// The solid that cuts its opening.
    pub opening: &'a [Part],
    /// Whether any window or panel of the file is styled as glass, so that one which is not may be meant as opaque.
    pub file_styles_glass: bool,
}

impl Element<'_> {
    pub fn split(&self) -> Split {
        use IfcType::*;
        let is = |classes: &[IfcType]| is_any(self.entity, classes);
        if self.parts.is_empty() {
            return self.fill_opening();
        }
        // Mullions and beams often share the glass's style.
        if is(&[IfcMember, IfcBeam, IfcColumn, IfcFooting, IfcPile]) || self.role == Role::Terrain {
            return Split { opaque: joined(self.parts), glass: Mesh::default(), found: Found::AsStated };
        }
        let materials = self.model.materials(self.entity.id);
        let glass_materials = materials.iter().filter(|material| words(material, 0).is_some_and(names_glass)).count();
        let is_all_glass = glass_materials > 0 && glass_materials == materials.len();
        let is_glazed_class = is(&[IfcWindow, IfcDoor, IfcPlate, IfcCurtainWall]);
        let has_frame = is(&[IfcWindow, IfcDoor, IfcCurtainWall]);
        let is_glass = |part: &&Part| {
            let by_material = is_all_glass && !has_frame && part.style.as_ref().is_none_or(|s| s.name.is_empty());
            (looks_like_glass(part) || by_material)
                && (is_glazed_class || panes::thickness_m(&joined([*part])) < THICKEST_PANE_M)
        };
        let (glass, opaque): (Vec<&Part>, Vec<&Part>) = self.parts.iter().partition(is_glass);
        let mut split = Split { opaque: joined(opaque), glass: joined(glass), found: Found::AsStated };
        if !split.glass.triangles.is_empty() || !is_glazed_class {
            return split;
        }

        let is_styled = self.parts.iter().all(|part| part.style.is_some());
        let is_meant_opaque = is_styled && self.file_styles_glass && glass_materials == 0;
        let should_have_glass = if is(&[IfcDoor]) {
            let share = self.model.properties(self.entity.id, Topic::GlazedShare).find_map(|p| p.share());
            !is_styled && (glass_materials > 0 || share.is_some_and(|share| share >= 0.5))
        } else if is(&[IfcPlate]) {
            let name = words(self.entity, 2).unwrap_or_default();
            glass_materials > 0 || materials.is_empty() && (self.role == Role::Wall || names_glass(name))
        } else {
            true
        };
        let host = self.host_mesh();
        if should_have_glass && !is_meant_opaque {
            split.glass.add_triangles(panes::take_panes(&mut split.opaque, host.as_ref()));
        }
        let has_panes = !split.glass.triangles.is_empty();
        if is(&[IfcWindow]) {
            split.glass.add_triangles(panes::across_frame(&joined(self.parts), host.as_ref()));
        }
        split.found = match (has_panes, split.glass.triangles.is_empty()) {
            (true, _) => Found::ByShape,
            (false, false) => Found::InEmptyFrame,
            (false, true) if is(&[IfcWindow]) => Found::OpaqueWindow,
            (false, true) if is(&[IfcDoor]) && !is_styled && materials.is_empty() => Found::BareDoor,
            (false, true) => Found::AsStated,
        };
        split
    }

    fn host_mesh(&self) -> Option<Mesh> {
        (!self.host.is_empty()).then(|| joined(self.host))
    }

    /// A window or door without a shape still closes its opening.
    fn fill_opening(&self) -> Split {
        let mut split = Split { opaque: Mesh::default(), glass: Mesh::default(), found: Found::AsStated };
        let sheet = panes::across_opening(&joined(self.opening), self.host_mesh().as_ref());
        if !sheet.is_empty() {
            let is_glazed = is_any(self.entity, &[IfcType::IfcWindow, IfcType::IfcCurtainWall]);
            if is_glazed { &mut split.glass } else { &mut split.opaque }.add_triangles(sheet);
            split.found = Found::InOpening;
        }
        split
    }
}
