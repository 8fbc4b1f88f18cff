//! What happens at an impact within a step.
//!
//! A trajectory leads steadily from where a body began to where the substeps took it, and the velocity is the one that
//! they left it. The two differ if it has been struck already. So the velocities get the impulse that they call for,
//! which can't add energy, and the trajectories get whatever keeps the shapes apart.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{
    bodies::{Rank, SweptBodies, SweptBody},
    time_of_impact::{SweptCollider, TimeOfImpact, origin_of},
};
use crate::{
    engine::{
        body::{Body, BodyId},
        collider::Trajectory,
        contact::{Contact, ContactPoint, ContactReport, SweptTouch},
        solver::{Impact, least_bounce, solve_together},
        time_step::OPPOSED,
    },
    geometry::{
        self, ManifoldPoint, Nearest, Sweep,
        math::{max, min},
    },
};

/// A body that has had this many impacts in one step is jammed.
const MAX_IMPACTS: u32 = 32;

/// Two points land together if their gaps differ by less than this share of the skin.
const FLUSH: f32 = 0.05;

/// An impact at the very end of a step counts as having this share of it left.
const LEAST_TIME_LEFT: f32 = 1e-3;

/// A contact at its moment, with levers about the bodies' pivots.
struct ImpactContact {
    contact: Contact,
    point_count: usize,
    /// From the second collider's base.
    point: Vec2,
}

impl ImpactContact {
    fn new(sweeps: &[Sweep; 2], sides: &[SweptCollider; 2], skin: f32) -> Self {
        let [first, second]: &[Sweep; 2] = sweeps;
        let near: Nearest = geometry::nearest_now(sweeps);
        let shapes = [first.turned(), second.turned()];
        let offset = second.center() - first.center();
        let flush = geometry::resting_manifold(shapes, offset, max(near.distance, 0.0), skin)
            .filter(|it| it.count == 2 && (it.points[0].separation - it.points[1].separation).abs() < FLUSH * skin);
        let single = ManifoldPoint { on_second: near.on_second, separation: near.distance };
        let (normal, points, point_count) = flush.map_or((near.normal, [single; 2], 1), |it| (it.normal, it.points, 2));

        let arms = |point: Vec2| sweeps.map(|sweep| point - sweep.pivot);
        let point: Vec2 = second.center() + 0.5 * (points[0].on_second + points[1].on_second);
        let materials = sides.map(|side| side.placed.spec.material);
        let (friction, restitution) = materials[0].blended(&materials[1]);
        let contact = Contact {
            normal,
            friction,
            restitution,
            friction_levers: arms(point).map(|arm| arm.dot(normal)),
            points: points.map(|point| ContactPoint {
                levers: arms(second.center() + point.on_second).map(|arm| arm.perp_dot(normal)),
                separation: point.separation,
                impulse: 0.0,
            }),
            surface_speed: materials[0].surface_speed + materials[1].surface_speed,
            ..Contact::default()
        };
        Self { contact, point_count, point }
    }

    /// Of the point that closes faster.
    fn closing(&self, rates: [Vec3; 2]) -> f32 {
        -min(self.contact.parting(0, rates), self.contact.parting(1, rates))
    }

    /// Returns the changes to `rates`, and the impulse along the normal. `bias` is added to the speed of parting.
    fn solve(&self, contact: &Contact, rates: [Vec3; 2], inverse_masses: [Vec3; 2], bias: f32) -> ([Vec3; 2], f32) {
        let biases: [Option<f32>; 2] = [Some(bias), (self.point_count == 2).then_some(bias)];
        let mut impacts: [Impact; 1] = [Impact::new([0, 1], contact, inverse_masses, biases)];
        solve_together(&mut impacts, &mut rates.map(|rate| Vec4::from((rate, 0.0))));
        (impacts[0].changes, impacts[0].impulse())
    }
}

impl<'a> SweptBodies<'a> {
    /// Returns the impact, if it changed a velocity.
    pub fn collide(&mut self, hit: &TimeOfImpact<'a>) -> Option<SweptTouch> {
        let bodies: [BodyId; 2] = hit.sides.map(|side| side.body());
        let mut movers = bodies.map(|body| self.get(body));
        let sweeps = self.sweeps(&hit.sides, hit.time);
        for mover in movers.iter_mut() {
            (mover.trajectory, mover.impacts) = (mover.trajectory.at(hit.time), mover.impacts + 1);
        }
        let touch = ImpactContact::new(&sweeps, &hit.sides, self.filter.step.skin());
        let lower = usize::from(movers[1].rank < movers[0].rank);
        let left = max(1.0 - hit.time, LEAST_TIME_LEFT);

        // A hook can't be asked now. It is in the next step, which then has the impact.
        let is_hooked: bool = hit.sides.iter().any(|side| side.placed.spec.roles.hooked);
        let is_steered: bool = hit.sides.iter().any(|side| side.collider.is_some_and(|it| it.steer.is_some()));
        let has_own_pivots: bool =
            (0..2).all(|side| !movers[side].is_held || self.filter.view.is_immovable(bodies[side]));
        let before: [Vec3; 2] = movers.map(|mover| mover.trajectory.rates);
        let mut rates: [Vec3; 2] = before;
        let mut swept_touch: Option<SweptTouch> = None;
        // An impulse on one part of a mechanism would only tear at its joints. That impact waits for the next step too.
        let limbs: [bool; 2] = [0, 1].map(|side| self.is_tied(bodies[side]) && !movers[side].is_hinged());
        if !(is_hooked || is_steered || limbs[0] || limbs[1]) {
            let (changes, report) = self.exchange_momentum(hit, &touch, &mut movers, left);
            if has_own_pivots {
                rates = [rates[0] + changes[0], rates[1] + changes[1]];
            }
            swept_touch = report
                .map(|report| SweptTouch::new(hit.sides.map(|side| side.placed), report, hit.time, self.filter.step));
        }

        // A jam of lighter bodies goes along with a limb. To stop the limb instead would open its joints.
        let sweeps_a_jam: bool = movers[lower].is_held && limbs[1 - lower] && !movers[1 - lower].is_held;
        let inverse_masses: [Vec3; 2] = self.yielding(bodies, &movers, |mover| mover.is_held || sweeps_a_jam);
        let smooth = Contact { friction: 0.0, restitution: 0.0, ..touch.contact.clone() };
        // Shapes that are parting at this moment are brought back together by a turn, and must part faster.
        let parting: f32 = hit.recovery / left + max(-touch.closing(before), 0.0);
        let (changes, _) = touch.solve(&smooth, rates, inverse_masses, -parting);
        for (side, mover) in movers.iter_mut().enumerate().filter(|(_, mover)| !mover.is_held) {
            let new: Vec3 = rates[side] + changes[side];
            let change: Vec3 = (new - before[side]).abs();
            let reach: f32 = self.body(bodies[side]).max_extent + mover.trajectory.lever().length();
            let trajectory: Trajectory = mover.trajectory.continued(mover.trajectory.lever(), new);
            mover.change_trajectory(trajectory, (change.x + change.y + change.z * reach) * left);
        }

        let cannot_yield: bool =
            touch.closing(movers.map(|mover| mover.trajectory.rates)) > 0.5 * touch.closing(before).abs();
        let is_wedged: bool =
            bodies[0] == BodyId::WORLD && is_wedged(&mut movers[1], hit.time, &touch.contact, is_steered);
        if is_hooked
            || sweeps_a_jam
            || hit.is_jammed
            || is_wedged
            || cannot_yield
            || movers[lower].impacts > MAX_IMPACTS
        {
            if is_hooked {
                for side in 0..2 {
                    movers[side].trajectory.rates = before[side];
                }
            }
            self.hold(lower, bodies, &mut movers, touch.point - sweeps[1 - lower].pivot);
        }
        for side in 0..2 {
            movers[side].is_stopped |= !self.is_tied(bodies[1 - side]);
        }
        self.load.work += usize::from(!bodies.iter().any(|&body| self.filter.view.is_immovable(body)));
        // The lighter one is the one that may have been pushed into a wall.
        movers[lower].insist_on_search();
        for side in 0..2 {
            self.set(bodies[side], movers[side]);
        }
        swept_touch
    }

    /// The inverse masses, with none for a body that `is_fixed` or that dominates one which can yield.
    fn yielding(
        &self,
        bodies: [BodyId; 2],
        movers: &[SweptBody; 2],
        is_fixed: impl Fn(&SweptBody) -> bool,
    ) -> [Vec3; 2] {
        let yields = |side: usize| !is_fixed(&movers[side]) && movers[side].inverse_masses != Vec3::ZERO;
        [0, 1].map(|side| {
            let dominates: bool = self.body(bodies[side]).dominance > self.body(bodies[1 - side]).dominance;
            if yields(side) && !(dominates && yields(1 - side)) { movers[side].inverse_masses } else { Vec3::ZERO }
        })
    }

    /// Returns what that does to the rates of the trajectories, and the impact if there was one.
    fn exchange_momentum(
        &self,
        hit: &TimeOfImpact<'a>,
        touch: &ImpactContact,
        movers: &mut [SweptBody; 2],
        left: f32,
    ) -> ([Vec3; 2], Option<ContactReport>) {
        let bodies = hit.sides.map(|side| side.body());
        let step = self.filter.step;
        let fall_of = |side: usize| self.body(bodies[side]).acceleration.with_z(0.0) * f32::from(movers[side].is_free);
        let velocities: [Vec3; 2] = movers.map(|mover| mover.velocity);
        let falls: [Vec3; 2] = [0, 1].map(fall_of);
        // A body that is carried along in a jam has a velocity about another point than its trajectory has.
        let mut contact: Contact = touch.contact.clone();
        for (side, mover) in movers.iter().enumerate().filter(|(_, mover)| !mover.is_hinged()) {
            let lever: Vec2 = mover.trajectory.lever();
            for point in contact.points.iter_mut() {
                point.levers[side] -= lever.perp_dot(contact.normal);
            }
            contact.friction_levers[side] -= lever.dot(contact.normal);
        }
        let own = ImpactContact { contact, ..*touch };
        let closing: f32 = own.closing(velocities);
        if closing <= 0.0 {
            return ([Vec3::ZERO; 2], None);
        }
        // How long ago the impact was, for a body at that velocity which is as deep as its trajectory ends.
        let trajectory_closing: f32 = max(touch.closing(movers.map(|mover| mover.trajectory.rates)), 0.0);
        let seconds: f32 = left * min(trajectory_closing / closing, step.seconds);
        // A free body's velocity runs half a substep behind.
        let bias: f32 = own.contact.parting(0, falls) * (0.5 * step.substep_seconds - seconds);
        let mut contact: Contact = own.contact.clone();
        if f64::from(closing - bias) <= least_bounce(f64::from(max(falls[0].length(), falls[1].length())), step) {
            contact.restitution = 0.0;
        }
        let (changes, impulse) = own.solve(&contact, velocities, self.yielding(bodies, movers, |_| false), bias);
        for side in 0..2 {
            movers[side].velocity += changes[side];
        }
        let report = ContactReport {
            point: origin_of(&hit.sides) + touch.point,
            normal: contact.normal,
            distance: contact.gap(touch.point_count as u8),
            approach_speed: closing - bias,
            impulse,
        };
        (changes.map(|change| change * (seconds / left)), (impulse > 0.0).then_some(report))
    }

    /// Settles a jam for the rest of the step: the body on side `lower` goes along with the other, and takes its rank.
    /// Ranks only rise, so this ends. The velocities stay, for the next step's contacts to settle.
    /// `arm` leads from the leader's pivot to the contact.
    fn hold(&self, lower: usize, bodies: [BodyId; 2], movers: &mut [SweptBody; 2], arm: Vec2) {
        let follower: SweptBody = movers[lower];
        let body: &Body = self.body(bodies[lower]);
        let is_free: bool = !follower.is_hinged() && body.mobility().xy() == Vec2::ONE;
        let leader: &mut SweptBody = &mut movers[1 - lower];
        if matches!(leader.rank, Rank::Movable(..)) && (!is_free || !(leader.is_held || leader.is_hinged())) {
            // A loose jam that spun would fling its members about. One with a member that can't follow stops.
            let rates: Vec3 = if is_free { leader.trajectory.rates.with_z(0.0) } else { Vec3::ZERO };
            leader.change_trajectory(leader.trajectory.continued(leader.trajectory.lever(), rates), f32::INFINITY);
            leader.rank = if is_free { leader.rank } else { Rank::Static };
        }
        let lead: Trajectory = leader.trajectory;
        let own: Trajectory = follower.trajectory;
        let rank: Rank = leader.rank;
        let trajectory: Trajectory = if lead.rates.z == 0.0 && (is_free || lead.rates == Vec3::ZERO) {
            own.continued(own.lever(), lead.rates)
        } else if is_free && body.mobility().z > 0.0 {
            let between: Vec2 = body.center_of_mass() - self.body(bodies[1 - lower]).center_of_mass();
            own.continued(between + (own.travel() - lead.travel()).xy() + lead.lever(), lead.rates)
        } else if is_free {
            // It can't turn, so it goes where the point that it touches does.
            let point: Trajectory = own.continued(arm, lead.rates);
            let way: Vec3 = (point.at(1.0).travel() - point.travel()).with_z(0.0);
            own.continued(Vec2::ZERO, way / max(1.0 - self.now, LEAST_TIME_LEFT))
        } else {
            // It has given way as far as its hinge or its locks let it.
            own
        };
        movers[lower].change_trajectory(trajectory, f32::INFINITY);
        movers[lower].rank = rank;
        for mover in movers.iter_mut() {
            mover.is_held = true;
        }
    }
}

/// Whether `contact`, with something static, faces another that the body has met at the same `time`. Impacts with the
/// two in turn would take for ever to stop it, so this turns it back at once.
fn is_wedged(mover: &mut SweptBody, time: f32, contact: &Contact, is_steered: bool) -> bool {
    let last: Option<(f32, Vec2)> = mover.last_wall.replace((time, contact.normal));
    let Some((_, other)) = last.filter(|&(then, other)| then == time && other.dot(contact.normal) < OPPOSED) else {
        return false;
    };
    let out: Vec2 = (other + contact.normal).normalize_or_zero();
    let speed: f32 = -mover.velocity.xy().dot(out);
    if speed > 0.0 && !is_steered && !mover.is_hinged() {
        let is_free: Vec2 = Vec2::select(mover.inverse_masses.xy().cmpgt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO);
        mover.velocity = (out * is_free * (speed * contact.restitution)).extend(mover.velocity.z);
    }
    true
}
