//! The bodies' trajectories and velocities, as impacts change them.

use bevy::{
    math::{Vec2, Vec3},
    platform::collections::HashMap,
};

use super::{budget::Workload, time_of_impact::TimeOfImpact};
use crate::{
    engine::{
        body::{Body, BodyId, BodyKind, BodyRows},
        collider::Trajectory,
        constraint::Mechanisms,
        contact::ContactFilter,
    },
    geometry::math::{max, min},
    joint_def::MotorDef,
};

/// The heavier of two bodies searches again once impacts have changed its trajectory by this share of its min extent.
const SEARCH_DRIFT: f32 = 0.1;

/// A motor counts for at most this many times its body's inertia, so that even the strongest gives way to a wall.
const MAX_MOTOR_RATIO: f32 = 1e4;

/// A limb that is moved takes along its neighbours, up to about this many bodies in all. So it counts as that much heavier.
const MAX_TAKEN_ALONG: usize = 16;

/// Of two bodies that are jammed, the one with the lower rank goes along with the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// By its dominance, and then by the bits of its mass.
    Movable(i8, u32, BodyId),
    Kinematic(BodyId),
    Static,
}

#[derive(Clone, Copy)]
pub(super) struct SweptBody {
    pub trajectory: Trajectory,
    /// Of its pivot, as the step ends.
    pub velocity: Vec3,
    /// About its pivot.
    pub inverse_masses: Vec3,
    pub rank: Rank,
    /// Whether impacts no longer change its trajectory, since it is jammed.
    pub is_held: bool,
    /// Whether it falls freely between its impacts.
    pub is_free: bool,
    pub impacts: u32,
    /// As in [`CorrectedMotion`].
    pub is_stopped: bool,
    /// The time and the normal of its last impact with something static.
    pub last_wall: Option<(f32, Vec2)>,
    /// It counts the changes of trajectory. The second is what it was at the last search.
    version: u32,
    searched_version: u32,
    /// How far those since the last search have moved the body.
    drift: f32,
    /// From its hinge to its centre of mass, as the step begins.
    hinge_lever: Option<Vec2>,
}

impl SweptBody {
    pub fn is_hinged(&self) -> bool {
        self.hinge_lever.is_some()
    }

    /// Has any change of trajectory lead to a search.
    pub fn insist_on_search(&mut self) {
        self.drift = if self.drift > 0.0 { f32::INFINITY } else { 0.0 };
    }

    /// `drift` is how far that moves the body by the end of the step.
    pub fn change_trajectory(&mut self, trajectory: Trajectory, drift: f32) {
        self.trajectory = trajectory;
        self.version += 1;
        self.drift += drift;
    }
}

pub(super) struct CorrectedMotion {
    pub body: BodyId,
    pub travel: Vec3,
    pub velocity: Vec3,
    pub is_free: bool,
    /// Whether it met anything but parts of mechanisms.
    pub is_stopped: bool,
}

pub(super) struct SweptBodies<'a> {
    pub rows: &'a BodyRows,
    pub filter: &'a ContactFilter<'a>,
    /// The time of the last impact.
    pub now: f32,
    pub load: Workload,
    /// Only those that have had an impact.
    struck: HashMap<BodyId, SweptBody>,
}

impl<'a> SweptBodies<'a> {
    pub fn new(rows: &'a BodyRows, filter: &'a ContactFilter<'a>, load: Workload) -> Self {
        Self { rows, filter, now: 0.0, load, struck: HashMap::default() }
    }

    #[inline]
    pub fn body(&self, id: BodyId) -> &'a Body {
        &self.filter.view.bodies[id]
    }

    #[inline]
    pub fn trajectory(&self, id: BodyId, time: f32) -> Trajectory {
        let unchanged =
            || Trajectory::ending_at(self.rows.travel_of(id), self.filter.hinge_lever(id).unwrap_or_default());
        self.struck.get(&id).map_or_else(unchanged, |mover| mover.trajectory).at(time)
    }

    #[inline]
    pub fn version(&self, id: BodyId) -> u32 {
        self.struck.get(&id).map_or(0, |mover| mover.version)
    }

    pub fn get(&self, id: BodyId) -> SweptBody {
        self.struck.get(&id).copied().unwrap_or_else(|| self.unstruck(id))
    }

    pub fn set(&mut self, id: BodyId, mover: SweptBody) {
        if !self.filter.view.is_immovable(id) {
            self.struck.insert(id, mover);
        }
    }

    fn unstruck(&self, id: BodyId) -> SweptBody {
        let body: &Body = self.body(id);
        let hinge_lever: Option<Vec2> = self.filter.hinge_lever(id);
        let trajectory = Trajectory::ending_at(self.rows.travel_of(id), hinge_lever.unwrap_or_default());
        let mut inverse_masses: Vec3 = body.inverse_mass;
        let mut mass: f32 = body.mass();
        if let Some(lever) = hinge_lever {
            inverse_masses =
                Vec3::Z / (1.0 / inverse_masses.z + body.mass() * lever.length_squared() + self.motor_inertia(id));
        } else if self.is_tied(id) {
            // Its neighbours can be shifted along with it, but not turned.
            let mechanisms: &Mechanisms = &self.filter.links.mechanisms;
            let count: usize =
                mechanisms.role_of(id).mechanism.map_or(1, |it| mechanisms.all[it as usize].bodies.len());
            let taken_along = count.min(MAX_TAKEN_ALONG) as f32;
            inverse_masses = inverse_masses.with_z(0.0) / taken_along;
            mass *= taken_along;
        }
        let rank: Rank = match body.kind() {
            _ if id == BodyId::WORLD => Rank::Static,
            BodyKind::Kinematic => Rank::Kinematic(id),
            _ => Rank::Movable(body.dominance, mass.to_bits(), id),
        };
        let velocity: Vec3 = self.rows.velocity_of(id);
        SweptBody {
            trajectory,
            velocity: velocity - (trajectory.at(1.0).lever().perp() * velocity.z).extend(0.0),
            inverse_masses,
            rank,
            is_held: self.filter.view.is_immovable(id),
            is_free: self.filter.view.bodies.is_awake(id) && self.rows.is_free(id),
            impacts: 0,
            is_stopped: false,
            last_wall: None,
            version: 0,
            searched_version: 0,
            drift: 0.0,
            hinge_lever,
        }
    }

    /// Whether a link ties it to another body or to the world.
    #[inline]
    pub fn is_tied(&self, id: BodyId) -> bool {
        self.body(id).links > 0 && !self.filter.links.mechanisms.role_of(id).is_untied
    }

    /// A motor that drives a body carries it through an impact, as would the inertia that it can bring up to speed in a step.
    fn motor_inertia(&self, id: BodyId) -> f32 {
        let spin: f32 = self.rows.velocity_of(id).z;
        let motor: Option<MotorDef> = self.filter.links.hinge_of(id).and_then(|(_, motor)| motor);
        let driving: Option<MotorDef> = motor.filter(|it| it.target.is_none() && it.speed * spin > 0.0);
        let most: f32 = MAX_MOTOR_RATIO / self.body(id).inverse_mass.z;
        driving.map_or(0.0, |it| min(it.strength * self.filter.step.seconds / max(it.speed.abs(), spin.abs()), most))
    }

    /// Whether a jam has been settled between the two, or neither of them can give way.
    #[inline]
    pub fn are_settled(&self, bodies: [BodyId; 2]) -> bool {
        let held_rank = |id: BodyId| match self.struck.get(&id) {
            Some(mover) => mover.is_held.then_some(mover.rank),
            None => self.filter.view.is_immovable(id).then(|| self.unstruck(id).rank),
        };
        let [Some(first), Some(second)] = bodies.map(held_rank) else { return false };
        first == second || self.filter.view.is_immovable(bodies[usize::from(second < first)])
    }

    pub fn is_current(&self, hit: &TimeOfImpact) -> bool {
        hit.sides.map(|side| self.version(side.body())) == hit.versions
    }

    /// Whether a later search has looked at the pair again.
    pub fn has_searched_since(&self, hit: &TimeOfImpact) -> bool {
        let searched = |side: usize| self.struck.get(&hit.sides[side].body()).map_or(0, |it| it.searched_version);
        (0..2).any(|side| searched(side) > hit.versions[side])
    }

    /// Whether the body's trajectory has changed enough to need a search, which must then follow. A heavy drum that
    /// hundreds of boxes strike needs few.
    pub fn starts_search(&mut self, id: BodyId) -> bool {
        let enough: f32 = SEARCH_DRIFT * self.body(id).min_extent;
        let Some(mover) = self.struck.get_mut(&id).filter(|mover| mover.drift > enough) else { return false };
        mover.drift = 0.0;
        mover.searched_version = mover.version;
        true
    }

    /// In the order of the bodies' slots.
    pub fn outcomes(self) -> Vec<CorrectedMotion> {
        let outcome = |(body, mover): (BodyId, SweptBody)| {
            let travel: Vec3 = mover.trajectory.at(1.0).travel();
            let lever: Vec2 =
                Trajectory::new(mover.hinge_lever.unwrap_or_default(), Vec3::Z * travel.z).at(1.0).lever();
            let velocity: Vec3 = mover.velocity + (lever.perp() * mover.velocity.z).extend(0.0);
            CorrectedMotion { body, travel, velocity, is_free: mover.is_free, is_stopped: mover.is_stopped }
        };
        let mut outcomes: Vec<CorrectedMotion> = self.struck.into_iter().map(outcome).collect();
        outcomes.sort_unstable_by_key(|outcome| outcome.body);
        outcomes
    }
}
