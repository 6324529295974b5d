//! A bounding volume hierarchy, split by the surface area heuristic over bins.

use glam::{Vec3, Vec3A};

const BINS: usize = 12;
/// What it costs to visit a node's two children, in tests of a facet.
const VISIT_COST: f32 = 3.0;
const MAX_LEAF: usize = 12;
/// Deeper nodes are halved instead, so that no tree is deeper than [`MAX_DEPTH`].
const HEURISTIC_DEPTH: usize = 48;
pub(crate) const MAX_DEPTH: usize = HEURISTIC_DEPTH + 32;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub low: [f32; 3],
    pub high: [f32; 3],
    /// A leaf's first facet, or else the first of two adjacent children.
    pub first: u32,
    /// 0 unless it is a leaf.
    pub count: u16,
    pub axis: u16,
    /// Where along `axis` the second child takes over from the first.
    pub split_m: f32,
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3A,
    high: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec3A::MAX, high: Vec3A::MIN };

    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn middle(self) -> Vec3A {
        (self.low + self.high) * 0.5
    }

    fn half_area(self) -> f32 {
        let size = (self.high - self.low).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    index: u32,
}

/// The nodes, root first, and the order in which the leaves hold the boxes. No boxes give no nodes.
pub(crate) fn build(boxes: impl Iterator<Item = [Vec3; 2]>) -> (Vec<Node>, Vec<u32>) {
    let item =
        |([low, high], index): ([Vec3; 2], u32)| Item { bounds: Bounds { low: low.into(), high: high.into() }, index };
    let mut items: Vec<Item> = boxes.zip(0..).map(item).collect();
    let mut nodes = Vec::with_capacity(items.len());
    if !items.is_empty() {
        nodes.push(Node::default());
        divide(&mut nodes, 0, &mut items, 0, 0);
    }
    (nodes, items.iter().map(|item| item.index).collect())
}

fn divide(nodes: &mut Vec<Node>, at: usize, items: &mut [Item], first: usize, depth: usize) {
    let (bounds, middles) = items.iter().fold((Bounds::EMPTY, Bounds::EMPTY), |(bounds, middles), item| {
        let middle = item.bounds.middle();
        (bounds.with(item.bounds), middles.with(Bounds { low: middle, high: middle }))
    });
    let node = Node { low: bounds.low.into(), high: bounds.high.into(), ..Node::default() };
    let worth_trying = items.len() as f32 > VISIT_COST + 1.0 && depth < HEURISTIC_DEPTH;
    let cut = worth_trying.then(|| best_cut(items, middles)).flatten();
    let leaf_cost = (items.len() as f32 - VISIT_COST) * bounds.half_area();
    if items.len() <= MAX_LEAF && cut.is_none_or(|cut| cut.cost >= leaf_cost) {
        nodes[at] = Node { first: first as u32, count: items.len() as u16, ..node };
        return;
    }
    let (axis, split_m) = cut.map_or((0, 0.0), |cut| (cut.axis, cut.at_m));
    let mut count = cut.map_or(0, |_| partition(items, axis, split_m));
    if count == 0 || count == items.len() {
        count = items.len() / 2;
    }
    let child = nodes.len();
    nodes[at] = Node { first: child as u32, axis: axis as u16, split_m, ..node };
    nodes.extend([Node::default(); 2]);
    let (near, far) = items.split_at_mut(count);
    divide(nodes, child, near, first, depth + 1);
    divide(nodes, child + 1, far, first + count, depth + 1);
}

/// Moves the items whose middles lie before the cut to the front, without a branch, and counts them.
fn partition(items: &mut [Item], axis: usize, at_m: f32) -> usize {
    let mut count = 0;
    for index in 0..items.len() {
        let is_before = items[index].bounds.middle()[axis] < at_m;
        items.swap(index, count);
        count += usize::from(is_before);
    }
    count
}

#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    at_m: f32,
    cost: f32,
}

fn best_cut(items: &[Item], middles: Bounds) -> Option<Cut> {
    let width = ((middles.high - middles.low) / (BINS as f32 - 0.01)).max(Vec3A::splat(1e-12));
    let (scale, mut bins) = (width.recip(), [[(Bounds::EMPTY, 0u32); BINS]; 3]);
    for item in items {
        let position = ((item.bounds.middle() - middles.low) * scale).to_array();
        for (bins, position) in bins.iter_mut().zip(position) {
            let bin = &mut bins[(position as u8 as usize).min(BINS - 1)];
            *bin = (bin.0.with(item.bounds), bin.1 + 1);
        }
    }
    let mut best: Option<Cut> = None;
    for (axis, bins) in bins.iter().enumerate() {
        let (mut costs_after, mut sum) = ([0.0; BINS], (Bounds::EMPTY, 0));
        for (bin, cost) in bins.iter().zip(&mut costs_after).rev() {
            sum = (sum.0.with(bin.0), sum.1 + bin.1);
            *cost = sum.0.half_area() * sum.1 as f32;
        }
        sum = (Bounds::EMPTY, 0);
        for (index, bin) in bins[..BINS - 1].iter().enumerate() {
            sum = (sum.0.with(bin.0), sum.1 + bin.1);
            let cost = sum.0.half_area() * sum.1 as f32 + costs_after[index + 1];
            if sum.1 > 0 && (sum.1 as usize) < items.len() && best.is_none_or(|best| cost < best.cost) {
                best = Some(Cut { axis, at_m: middles.low[axis] + width[axis] * (index + 1) as f32, cost });
            }
        }
    }
    best
}
