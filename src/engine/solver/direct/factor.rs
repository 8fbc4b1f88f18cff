//! A sparse Cholesky factorization in blocks of 3 × 3, with one block row for each body.

use core::cmp::Reverse;
use std::collections::BinaryHeap;

use bevy::math::DVec3;

/// The rows of a block.
pub(super) type Block = [DVec3; 3];

/// Where the blocks are. It depends on nothing but the edges, so it is kept for as long as they stay the same.
#[derive(Default)]
pub(super) struct Pattern {
    edges: Vec<[u32; 2]>,
    /// The nodes in the order of their elimination, and each node's place in that.
    order: Vec<u32>,
    ranks: Vec<u32>,
    /// For each place: where its column starts in `below`, which holds the later nodes that it has blocks with.
    starts: Vec<u32>,
    below: Vec<u32>,
    /// The block that each pair of blocks in a column updates, column after column.
    updates: Vec<u32>,
    is_too_dense: bool,
}

impl Pattern {
    /// `edges` are sorted pairs, in order, with none twice. Returns whether a factorization takes at most `max_work`
    /// products of blocks.
    pub fn analyze(&mut self, nodes: usize, edges: &[[u32; 2]], max_work: usize) -> bool {
        if self.ranks.len() != nodes || self.edges != edges {
            edges.clone_into(&mut self.edges);
            self.is_too_dense = !self.eliminate(nodes, max_work);
            if !self.is_too_dense {
                self.plan_updates();
            }
        }
        !self.is_too_dense
    }

    /// Orders the nodes by minimum degree (Tinney and Walker, 1967), which fills in nothing for a tree. Of equals, the one
    /// that has waited longest is first. So a chain goes from both ends in turn, and the processor can overlap the two.
    fn eliminate(&mut self, nodes: usize, max_work: usize) -> bool {
        let mut neighbors: Vec<smallvec::SmallVec<[u32; 12]>> = vec![Default::default(); nodes];
        for &[first, second] in &self.edges {
            neighbors[first as usize].push(second);
            neighbors[second as usize].push(first);
        }
        let mut queue: BinaryHeap<Reverse<(usize, u32, u32)>> =
            (0..).zip(&neighbors).map(|(node, own)| Reverse((own.len(), 0, node))).collect();
        self.ranks.clear();
        self.ranks.resize(nodes, u32::MAX);
        self.order.clear();
        self.starts.clear();
        self.below.clear();
        let mut work: usize = 0;
        while let Some(Reverse((degree, _, node))) = queue.pop() {
            if self.ranks[node as usize] != u32::MAX || degree != neighbors[node as usize].len() {
                continue;
            }
            work += degree * (degree + 1) / 2;
            if work > max_work {
                return false;
            }
            self.ranks[node as usize] = self.order.len() as u32;
            self.order.push(node);
            self.starts.push(self.below.len() as u32);
            let clique = core::mem::take(&mut neighbors[node as usize]);
            self.below.extend(&clique);
            for &member in &clique {
                let own = &mut neighbors[member as usize];
                own.retain(|other| *other != node);
                for &other in clique.iter().filter(|&&other| other != member) {
                    if !own.contains(&other) {
                        own.push(other);
                    }
                }
                queue.push(Reverse((own.len(), self.order.len() as u32, member)));
            }
        }
        self.starts.push(self.below.len() as u32);
        true
    }

    fn plan_updates(&mut self) {
        for rank in 0..self.order.len() {
            let column = self.column(rank);
            self.below[column].sort_unstable_by_key(|&node| self.ranks[node as usize]);
        }
        self.updates.clear();
        for rank in 0..self.order.len() {
            let column = self.column(rank);
            for earlier in column.clone() {
                // Both columns are in order, and the later holds all that is left of this one.
                let mut block: usize = self.starts[self.ranks[self.below[earlier] as usize] as usize] as usize;
                for later in earlier + 1..column.end {
                    while self.below[block] != self.below[later] {
                        block += 1;
                    }
                    self.updates.push(block as u32);
                }
            }
        }
    }

    #[inline(always)]
    fn column(&self, rank: usize) -> core::ops::Range<usize> {
        self.starts[rank] as usize..self.starts[rank + 1] as usize
    }

    /// The block between the two nodes of an edge, and which of them its rows belong to.
    pub fn block_of(&self, nodes: [u32; 2]) -> (u32, usize) {
        let ranks: [u32; 2] = nodes.map(|node| self.ranks[node as usize]);
        let later = usize::from(ranks[1] > ranks[0]);
        let block = self.column(ranks[1 - later] as usize).find(|&block| self.below[block] == nodes[later]);
        (block.expect("every edge has a block") as u32, later)
    }

    /// The products of blocks in one factorization.
    pub fn work(&self) -> usize {
        self.order.len() + 2 * self.below.len() + self.updates.len()
    }
}

/// A symmetric matrix, and then its factor `L`.
#[derive(Default)]
pub(super) struct Factor {
    /// Those of the factor are lower triangles, with their diagonals inverted.
    pub diagonal: Vec<Block>,
    pub blocks: Vec<Block>,
}

/// Adds `left · rightᵀ`.
#[inline(always)]
pub(super) fn add_outer(block: &mut Block, left: DVec3, right: DVec3) {
    block[0] += right * left.x;
    block[1] += right * left.y;
    block[2] += right * left.z;
}

#[inline(always)]
fn times(block: &Block, vector: DVec3) -> DVec3 {
    DVec3::new(block[0].dot(vector), block[1].dot(vector), block[2].dot(vector))
}

/// Subtracts `left · rightᵀ`.
#[inline(always)]
fn subtract_product(block: &mut Block, left: &Block, right: &Block) {
    for (row, &left) in block.iter_mut().zip(left) {
        *row -= times(right, left);
    }
}

/// `L⁻¹ · vector`.
#[inline(always)]
fn forward([a, b, c]: &Block, vector: DVec3) -> DVec3 {
    let x: f64 = vector.x * a.x;
    let y: f64 = (vector.y - b.x * x) * b.y;
    DVec3::new(x, y, (vector.z - c.x * x - c.y * y) * c.z)
}

/// `L⁻ᵀ · vector`.
#[inline(always)]
fn backward([a, b, c]: &Block, vector: DVec3) -> DVec3 {
    let z: f64 = vector.z * c.z;
    let y: f64 = (vector.y - c.y * z) * b.y;
    DVec3::new((vector.x - b.x * y - c.x * z) * a.x, y, z)
}

/// No true pivot is below the body's own `mass`, so that is where rounding is cut off.
#[inline(always)]
fn cholesky([a, b, c]: &mut Block, mass: DVec3) {
    let inverse_root = |pivot: f64, least: f64| 1.0 / if pivot > least { pivot } else { least }.sqrt();
    a.x = inverse_root(a.x, mass.x);
    b.x *= a.x;
    c.x *= a.x;
    b.y = inverse_root(b.y - b.x * b.x, mass.y);
    c.y = (c.y - c.x * b.x) * b.y;
    c.z = inverse_root(c.z - c.x * c.x - c.y * c.y, mass.z);
}

impl Factor {
    /// Starts the matrix as the diagonal one of `masses`.
    pub fn reset(&mut self, pattern: &Pattern, masses: &[DVec3]) {
        self.diagonal.clear();
        self.diagonal.extend(masses.iter().map(|mass| [DVec3::X * mass.x, DVec3::Y * mass.y, DVec3::Z * mass.z]));
        self.blocks.clear();
        self.blocks.resize(pattern.below.len(), [DVec3::ZERO; 3]);
    }

    pub fn factorize(&mut self, pattern: &Pattern, masses: &[DVec3]) {
        let mut updates = pattern.updates.iter();
        for (rank, &node) in pattern.order.iter().enumerate() {
            let column = pattern.column(rank);
            let pivot = &mut self.diagonal[node as usize];
            cholesky(pivot, masses[node as usize]);
            let (done, rest) = self.blocks.split_at_mut(column.end);
            let own: &mut [Block] = &mut done[column.start..];
            own.as_flattened_mut().iter_mut().for_each(|row| *row = forward(pivot, *row));
            for (index, (earlier, &other)) in own.iter().zip(&pattern.below[column.clone()]).enumerate() {
                subtract_product(&mut self.diagonal[other as usize], earlier, earlier);
                for (later, &target) in own[index + 1..].iter().zip(&mut updates) {
                    subtract_product(&mut rest[target as usize - column.end], later, earlier);
                }
            }
        }
    }

    /// Replaces the right-hand side in `values` with the solution.
    pub fn solve(&self, pattern: &Pattern, values: &mut [DVec3]) {
        for (rank, &node) in pattern.order.iter().enumerate() {
            let column = pattern.column(rank);
            let value = forward(&self.diagonal[node as usize], values[node as usize]);
            values[node as usize] = value;
            for (block, &other) in self.blocks[column.clone()].iter().zip(&pattern.below[column]) {
                values[other as usize] -= times(block, value);
            }
        }
        for (rank, &node) in pattern.order.iter().enumerate().rev() {
            let column = pattern.column(rank);
            let mut value = values[node as usize];
            for (block, &other) in self.blocks[column.clone()].iter().zip(&pattern.below[column]) {
                let known: DVec3 = values[other as usize];
                value -= block[0] * known.x + block[1] * known.y + block[2] * known.z;
            }
            values[node as usize] = backward(&self.diagonal[node as usize], value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_meets_the_equations_of_any_graph() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let nodes: u32 = random.u32(2..40);
            let mut edges: Vec<[u32; 2]> = (0..3 * nodes).map(|_| [random.u32(..nodes), random.u32(..nodes)]).collect();
            edges.retain(|edge| edge[0] < edge[1]);
            edges.sort_unstable();
            edges.dedup();
            let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64()) + 0.1;
            let masses: Vec<DVec3> = (0..nodes).map(|_| vector()).collect();
            let expected: Vec<DVec3> = (0..nodes).map(|_| vector()).collect();

            let mut pattern = Pattern::default();
            let mut factor = Factor::default();
            assert!(pattern.analyze(nodes as usize, &edges, usize::MAX));
            factor.reset(&pattern, &masses);
            let mut values: Vec<DVec3> = masses.iter().zip(&expected).map(|(mass, value)| mass * value).collect();
            for edge in edges {
                let sides = [vector(), -vector()];
                let ends = edge.map(|it| it as usize);
                let (block, later) = pattern.block_of(edge);
                add_outer(&mut factor.blocks[block as usize], sides[later], sides[1 - later]);
                for side in 0..2 {
                    add_outer(&mut factor.diagonal[ends[side]], sides[side], sides[side]);
                    values[ends[side]] +=
                        sides[side] * (sides[0].dot(expected[ends[0]]) + sides[1].dot(expected[ends[1]]));
                }
            }
            factor.factorize(&pattern, &masses);
            factor.solve(&pattern, &mut values);
            assert!(values.iter().zip(&expected).all(|(value, expected)| value.distance(*expected) < 1e-9), "{seed}");
        }
    }
}
