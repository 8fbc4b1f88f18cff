//! Lays joints side by side in lanes. What a joint remembers stays there between steps.

use core::{f32::consts::PI, ops::Range};
use std::sync::Arc;

use bevy::math::Vec2;
use macro_rules_attribute::macro_rules_derive;

use super::axis::{Axis, HOLD, SLOTS, Slots};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        constraint::{
            coloring::{Coloring, append_colors},
            link::{JointPlace, Link, Place},
            mechanisms::Mechanisms,
            spec::{End, LinkLoad, LinkSpec, LinkType},
        },
        parallel::{RowIndices, RowUse, are_disjoint},
        simd::{LANES, LaneSet, Lanes, Vector},
    },
    geometry::{
        Rotor,
        math::{clamp, min},
    },
    joint_def::{AxisDef, JointDef, JointKind},
    state::{Slab, impl_plain_value, impl_value},
};

/// A new hinge that is this little outside its limits, in radians, is not taken as a whole turn further on.
const WINDING_MARGIN: f32 = 0.1;

/// Up to eight joints of one kind that move no body in common.
#[derive(Clone, Default)]
pub(crate) struct JointBatch {
    pub kind: JointKind,
    pub filled: LaneSet,
    /// Those with a fixed anchor.
    pub anchored: LaneSet,
    /// The rows that any of them has on each axis, and the lanes that have each.
    pub slots: [Slots; 3],
    pub users: [[LaneSet; SLOTS]; 3],
    pub bodies: [RowIndices; 2],
    /// The same, less those that are pinned.
    pub movers: [RowIndices; 2],
    pub links: [u32; LANES],
    /// These three are in the bodies' frames. A fixed anchor is its own frame.
    pub anchors: [Vector<Lanes>; 2],
    pub axis: Vector<Lanes>,
    /// The second body's rotor in the first's frame, at an angle of 0.
    pub rest: Vector<Lanes>,
    pub ratio: Lanes,
    pub sheaves: [Vector<Lanes>; 2],
    /// The size of each one's mechanism, which a bend in the joint moves by that much.
    pub extent: Lanes,
    pub axes: [Axis<Lanes>; 3],
}

/// What joints carry from step to step.
#[derive(Clone, Copy, Default)]
pub(crate) struct JointState {
    /// Counted on past a whole turn.
    pub angle: Lanes,
    /// How far the teeth of a gear or a rack are out of mesh.
    pub slip: Lanes,
    /// The mean force and torque on the second end, and the tension of a pulley's rope.
    pub load: [Lanes; 4],
    /// Of each row, in the last substep.
    pub forces: [[Lanes; SLOTS]; 3],
}

impl JointState {
    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        let copy = |(to, from): (&mut Lanes, &Lanes)| to.0[lane] = from.0[from_lane];
        for item in [(&mut self.angle, &from.angle), (&mut self.slip, &from.slip)] {
            copy(item);
        }
        for item in self.load.iter_mut().zip(&from.load) {
            copy(item);
        }
        self.forces.as_flattened_mut().iter_mut().zip(from.forces.as_flattened()).for_each(copy);
    }

    pub fn load(&self, lane: usize) -> LinkLoad {
        let [x, y, torque, tension] = self.load.map(|lanes| lanes.0[lane]);
        LinkLoad { force: Vec2::new(x, y), torque, tension }
    }
}

#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Joints {
    /// Snapshots share these, since steps don't change them.
    pub batches: Arc<Vec<JointBatch>>,
    pub states: Vec<JointState>,
    /// The batches of each colour, which move no body in common either.
    pub colors: Vec<Range<usize>>,
}

impl Joints {
    /// Gives each of the joints in `slots` a new place, and carries its state there.
    pub fn rearranged(&self, slots: &[u32], links: &mut Slab<Option<Link>>, bodies: &Bodies) -> Self {
        let mut coloring = Coloring::new(bodies);
        let mut colored: Vec<(usize, JointKind, u32)> = Vec::with_capacity(slots.len());
        for &slot in slots {
            if let Some(link @ Link { spec: LinkSpec { rule: LinkType::Joint(rule), .. }, .. }) = &links[slot] {
                colored.push((coloring.take(link.bodies()), rule.kind, slot));
            }
        }
        colored.sort_by_key(|&(color, kind, _)| (color, kind));

        let mut joints = Self::default();
        let mut batches = Vec::new();
        for same_color in colored.chunk_by(|a, b| a.0 == b.0) {
            let start: usize = batches.len();
            for members in same_color.chunk_by(|a, b| a.1 == b.1).flat_map(|same_kind| same_kind.chunks(LANES)) {
                let mut batch = JointBatch::default();
                let mut state = JointState::default();
                for (lane, &(.., slot)) in members.iter().enumerate() {
                    let Some(link) = &mut links[slot] else { continue };
                    match link.place {
                        Place::Joint(old) => state.copy_lane(lane, &self.states[old.batch as usize], old.lane.into()),
                        _ => state.angle.0[lane] = first_angle(&link.spec),
                    }
                    link.place = Place::Joint(JointPlace { batch: batches.len() as u32, lane: lane as u8 });
                    batch.links[lane] = slot;
                    batch.set(lane, link, bodies, &mut state);
                }
                batches.push(batch);
                joints.states.push(state);
            }
            debug_assert!(are_disjoint(
                batches[start..]
                    .iter()
                    .enumerate()
                    .flat_map(|(part, batch)| { RowUse::all(part, &batch.bodies, &batch.movers) })
            ));
            joints.colors.push(start..batches.len());
        }
        Self { batches: Arc::new(batches), ..joints }
    }

    /// Empties the lane of a joint.
    pub fn vacate(&mut self, place: JointPlace) {
        let batch: &mut JointBatch = &mut Arc::make_mut(&mut self.batches)[place.batch as usize];
        let lane = usize::from(place.lane);
        for indices in batch.bodies.iter_mut().chain(&mut batch.movers) {
            indices.0[lane] = BodyId::WORLD.0;
        }
        for set in batch.users.as_flattened_mut().iter_mut().chain([&mut batch.filled, &mut batch.anchored]) {
            set.set(lane, false);
        }
        self.states[place.batch as usize].copy_lane(lane, &JointState::default(), 0);
    }

    /// Puts `more` after the last batch that is in use, and returns where they start.
    pub fn append(&mut self, mut more: Self) -> u32 {
        let count: usize = self.batches.iter().rposition(|batch| batch.filled.any()).map_or(0, |last| last + 1);
        if count < self.batches.len() || !more.batches.is_empty() {
            let batches: &mut Vec<JointBatch> = Arc::make_mut(&mut self.batches);
            batches.truncate(count);
            batches.extend_from_slice(&more.batches);
        }
        self.states.truncate(count);
        self.states.append(&mut more.states);
        append_colors(&mut self.colors, count, &more.colors);
        count as u32
    }

    /// From the mechanisms from `first` on.
    pub fn take_extents(&mut self, mechanisms: &Mechanisms, first: usize, links: &Slab<Option<Link>>) {
        for mechanism in &mechanisms.all[first..] {
            for link in mechanisms.links[mechanism.links.clone()].iter().flat_map(|&slot| &links[slot]) {
                if let Place::Joint(place) = link.place {
                    Arc::make_mut(&mut self.batches)[place.batch as usize].extent.0[usize::from(place.lane)] =
                        mechanism.extent;
                }
            }
        }
    }

    /// Takes in a change to a joint that keeps its kind and its bodies.
    pub fn update(&mut self, place: JointPlace, link: &Link, bodies: &Bodies) {
        let index = place.batch as usize;
        Arc::make_mut(&mut self.batches)[index].set(place.lane.into(), link, bodies, &mut self.states[index]);
    }

    /// For a joint that has been flipped over.
    pub fn mirror(&mut self, place: JointPlace) {
        let state = &mut self.states[place.batch as usize];
        let lane = usize::from(place.lane);
        let angle: f32 = state.angle.0[lane];
        state.copy_lane(lane, &JointState::default(), 0);
        state.angle.0[lane] = -angle;
    }
}

impl JointBatch {
    fn set(&mut self, lane: usize, link: &Link, bodies: &Bodies, state: &mut JointState) {
        let LinkType::Joint(rule) = &link.spec.rule else { return };
        let local = |end: &End| {
            if end.body == BodyId::WORLD { (Vec2::ZERO, Rotor::IDENTITY) } else { (end.position, end.rotor) }
        };
        let frames: [(Vec2, Rotor); 2] = [local(&link.spec.ends[0]), local(&link.spec.ends[1])];
        for (side, end) in link.spec.ends.iter().enumerate() {
            self.bodies[side].0[lane] = end.body.0;
            self.movers[side].0[lane] = if bodies[end.body].is_pinned() { BodyId::WORLD.0 } else { end.body.0 };
            self.anchors[side].set(lane, frames[side].0);
            self.sheaves[side].set(lane, rule.sheaves[side]);
        }
        self.kind = rule.kind;
        self.filled.set(lane, true);
        self.anchored.set(lane, link.spec.ends.iter().any(|end| end.body == BodyId::WORLD));
        self.axis.set(lane, frames[usize::from(rule.kind == JointKind::Friction)].1.rotate(rule.axis));
        self.rest.set(lane, (frames[0].1 * rule.rest * frames[1].1.inverse()).0);
        self.ratio.0[lane] = rule.ratio;

        for axis in 0..rule.kind.axes() {
            let freedom = rule.freedom(axis, link.sprung_mass);
            let mut slots: Slots = freedom.slots();
            slots[HOLD] |= axis < rule.kind.locks();
            self.axes[axis].set(lane, &freedom);
            for (slot, is_used) in slots.into_iter().enumerate() {
                self.users[axis][slot].set(lane, is_used);
                self.slots[axis][slot] = self.users[axis][slot].any();
                if !is_used {
                    state.forces[axis][slot].0[lane] = 0.0;
                }
            }
        }
    }
}

impl JointDef {
    /// A suspension's frequency is that of the mass that rides on it, where there is one.
    fn freedom(&self, axis: usize, sprung_mass: f32) -> AxisDef {
        let mut freedom = self.freedoms[axis];
        if let Some(spring) = freedom.spring.as_mut().filter(|spring| spring.is_per_mass && sprung_mass > 0.0) {
            spring.stiffness *= sprung_mass;
            spring.damping *= sprung_mass;
            spring.is_per_mass = false;
        }
        freedom
    }
}

/// Poses give an angle only up to whole turns. A new joint takes the one nearest to this, which suits its limits.
fn first_angle(spec: &LinkSpec) -> f32 {
    let LinkType::Joint(rule) = &spec.rule else { return 0.0 };
    let Some([low, high]) = rule.kind.angular_axis().and_then(|axis| rule.freedoms[axis].limits) else { return 0.0 };
    let half_range: f32 = min(0.5 * (high - low), PI - WINDING_MARGIN);
    clamp(0.0, low + half_range, high - half_range)
}

impl_plain_value!(JointBatch, JointState);
