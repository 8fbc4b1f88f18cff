//! Trades momentum between particles and bodies.
//!
//! The fluid takes each substep before the bodies do, against stand-ins for them. Its impulses then go to the bodies,
//! whose own contacts and links answer. That answer is given to the stand-in in the next substep, as a warm start, so a
//! light bucket on a rope holds heavy water as firmly as the rope does.

use std::sync::Arc;

use bevy::math::{Vec2, Vec3, Vec4Swizzles};

use super::{
    particle::{FluidSpec, Particle},
    scale::Tick,
    solid_links::{Bearing, LinkHalf},
    wedges::{Jaw, for_each_pair_in_line, solve_jaws},
};
use crate::{
    engine::{
        body::{Bodies, BodyId, BodyRows},
        collider::SortKey,
        constraint::Mechanisms,
        time_step::Step,
    },
    geometry::{
        Rotor,
        math::{max, min},
    },
    state::impl_plain_value,
};

const SWEEPS: usize = 2;

/// A support may be this many times the load that it resists. At rest the two are equal, so a bound of 1 would clip every
/// tremor on one side only, and the stand-in would creep.
const MAX_SUPPORT: f32 = 2.0;

/// A wall drags a particle along at this rate, plus the second times the viscosity, in units of the speed of sound
/// over the size.
const WALL_DRAG: [f32; 2] = [0.0005, 0.2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    /// The second has a share only on a solid link.
    pub bearings: [Bearing; 2],
    /// Out of the solid.
    pub normal: Vec2,
    pub gap: f32,
    /// Clockwise around the solid.
    pub surface_speed: f32,
    /// What it pushed with in the last tick.
    pub force: f32,
}

impl Contact {
    /// The one that has the collider.
    #[inline]
    pub fn body(&self) -> BodyId {
        self.bearings[0].body
    }

    /// The bearings that can be pushed.
    #[inline]
    pub fn awake_bearings<'a>(&'a self, bodies: &'a Bodies) -> impl Iterator<Item = &'a Bearing> {
        self.bearings.iter().filter(|bearing| bodies.is_awake(bearing.body))
    }
}

/// A body as the fluid sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct StandIn {
    /// Its move and turn in this step, as the particles last met it and as they are about to.
    pub travels: [Vec3; 2],
    /// How much of the way between those is the body's answer to the last substep, and no motion of the stand-in's.
    pub correction: Vec3,
    velocity: Vec3,
    inverse_mass: Vec3,
    acceleration: Vec3,
    /// The velocity that the fluid has added in this substep.
    pushed: Vec3,
}

impl StandIn {
    pub fn linear_velocity(&self) -> Vec2 {
        (self.velocity + self.pushed).truncate()
    }
}

/// A body that the fluid pushed in the last substep.
#[derive(Clone, Copy)]
pub(super) struct WetBody {
    pub id: BodyId,
    /// The acceleration with which its contacts and links resisted.
    pub support: Vec3,
}

#[derive(Default)]
pub(super) struct StandIns {
    /// By slot. Only those of awake bodies mean anything.
    slots: Vec<StandIn>,
    /// How far any part of a body may be from its intended way, which its proxies cover.
    pub stray: f32,
    /// Of the bodies that have ballast, in order.
    pub true_masses: Vec<(BodyId, f32)>,
    /// Those that are awake, in the order of their keys.
    pub link_halves: Vec<LinkHalf>,
    /// Only within a step, or an edit to the links would have to copy them.
    pub mechanisms: Option<Arc<Mechanisms>>,
    /// Of each wet body: its velocity if nothing resisted, and the change that led to that.
    expected: Vec<[Vec3; 2]>,
}

/// How far the point at `arm` from a body's centre of mass goes with its `travel`.
#[inline]
pub(super) fn move_of_point(arm: Vec2, travel: Vec3) -> Vec2 {
    travel.truncate() + (Rotor::from_angle(travel.z).rotate(arm) - arm)
}

fn awake(bodies: &Bodies) -> impl Iterator<Item = usize> {
    bodies.awake_spans().within(0..bodies.slot_count()).flatten()
}

impl StandIns {
    #[inline]
    pub fn of(&self, body: BodyId, bodies: &Bodies) -> StandIn {
        if bodies.is_awake(body) { self.slots[body.0 as usize] } else { StandIn::default() }
    }

    #[inline]
    pub fn link_half(&self, key: SortKey) -> Option<&LinkHalf> {
        self.link_halves.binary_search_by_key(&key, |half| half.key).ok().map(|place| &self.link_halves[place])
    }

    /// A body and itself are, too.
    pub fn are_one_mechanism(&self, pair: [BodyId; 2]) -> bool {
        pair[0] == pair[1] || self.mechanisms.as_ref().is_some_and(|mechanisms| mechanisms.holds_both(pair))
    }

    /// How fast the surface comes at the particle.
    pub fn advance_at(&self, contact: &Contact, bodies: &Bodies) -> f32 {
        self.response(contact, contact.normal, bodies).0
    }

    /// The speed of the surface along `direction`, and what an impulse of 1 on it adds to that.
    #[inline]
    fn response(&self, contact: &Contact, direction: Vec2, bodies: &Bodies) -> (f32, f32) {
        let (mut speed, mut yielding): (f32, f32) = (0.0, 0.0);
        for bearing in contact.awake_bearings(bodies) {
            let stand_in: &StandIn = &self.slots[bearing.body.0 as usize];
            let jacobian: Vec3 = bearing.jacobian(direction);
            speed += jacobian.dot(stand_in.velocity + stand_in.pushed);
            yielding += jacobian.dot(jacobian * stand_in.inverse_mass);
        }
        (speed, yielding)
    }

    /// Gives the surface the reaction to an `impulse` on the particle.
    #[inline]
    fn recoil(&mut self, contact: &Contact, impulse: Vec2, bodies: &Bodies) {
        for bearing in contact.awake_bearings(bodies) {
            let stand_in: &mut StandIn = &mut self.slots[bearing.body.0 as usize];
            stand_in.pushed -= bearing.jacobian(impulse) * stand_in.inverse_mass;
        }
    }

    pub fn true_mass_of(&self, body: BodyId, bodies: &Bodies) -> f32 {
        let place = self.true_masses.binary_search_by_key(&body, |&(id, _)| id);
        place.map_or(bodies[body].mass(), |place| self.true_masses[place].1)
    }

    pub fn begin_step(&mut self, wet: &mut Vec<WetBody>, bodies: &Bodies, rows: &mut BodyRows, step: &Step) {
        self.slots.resize(bodies.slot_count(), StandIn::default());
        self.stray = 0.0;
        for slot in awake(bodies) {
            let body = &bodies.slots()[slot];
            self.slots[slot] = StandIn { inverse_mass: body.inverse_mass, ..StandIn::default() };
        }
        wet.retain(|body| bodies.is_awake(body.id));
        for body in wet.iter().filter(|body| !bodies[body.id].free) {
            rows.support(body.id, step);
        }
    }

    pub fn begin_substep(&mut self, wet: &[WetBody], bodies: &Bodies, rows: &BodyRows) {
        for slot in awake(bodies) {
            let stand_in: &mut StandIn = &mut self.slots[slot];
            stand_in.travels[1] = rows.moves[slot].xyz();
            stand_in.correction = stand_in.travels[1] - stand_in.travels[0];
            stand_in.velocity = rows.velocities[slot].xyz();
            stand_in.acceleration = rows.accelerations[slot].xyz();
            stand_in.pushed = Vec3::ZERO;
        }
        for body in wet {
            self.slots[body.id.0 as usize].acceleration += body.support;
        }
    }

    /// `point` is where it was on the body as the step began.
    pub fn push(&mut self, body: BodyId, impulse: Vec2, point: Vec2, bodies: &Bodies) {
        if bodies.is_awake(body) {
            let stand_in: &mut StandIn = &mut self.slots[body.0 as usize];
            stand_in.pushed +=
                impulse.extend((point - bodies[body].center_of_mass()).perp_dot(impulse)) * stand_in.inverse_mass;
        }
    }

    /// Takes a tick's contacts by sequential impulses. `touching` are the particles that have any.
    pub fn solve(
        &mut self,
        (particles, touching): (&mut [Particle], &[u32]),
        contacts: &mut [Contact],
        (specs, bodies): (&[FluidSpec], &Bodies),
        tick: &Tick,
    ) {
        for slot in awake(bodies) {
            let stand_in: &mut StandIn = &mut self.slots[slot];
            stand_in.velocity += stand_in.acceleration * tick.seconds;
        }
        let rate: f32 = tick.scale.sound_speed / tick.scale.size;
        // The first pass is the warm start, and the last one drags.
        for pass in 0..SWEEPS + 2 {
            for &index in touching {
                let particle: &mut Particle = &mut particles[index as usize];
                let spec: &FluidSpec = &specs[usize::from(particle.fluid.0)];
                let inverse_mass: f32 = 1.0 / (spec.density * tick.scale.size * tick.scale.size);
                if (1..=SWEEPS).contains(&pass) {
                    for_each_pair_in_line(&mut contacts[particle.contacts()], |pair| {
                        self.solve_pair(pair, (&mut particle.velocity, inverse_mass), bodies, tick.seconds);
                    });
                }
                for contact in &mut contacts[particle.contacts()] {
                    let direction: Vec2 = if pass > SWEEPS { -contact.normal.perp() } else { contact.normal };
                    let (advance, yielding): (f32, f32) = self.response(contact, direction, bodies);
                    let speed: f32 = direction.dot(particle.velocity) - advance;
                    let held: f32 = contact.force * tick.seconds;
                    let impulse: f32 = if pass == 0 {
                        held
                    } else if pass <= SWEEPS {
                        let total: f32 =
                            max(held - (speed + contact.gap / tick.seconds) / (inverse_mass + yielding), 0.0);
                        contact.force = total / tick.seconds;
                        total - held
                    } else {
                        let share: f32 = min((WALL_DRAG[0] + WALL_DRAG[1] * spec.viscosity) * rate * tick.seconds, 1.0);
                        f32::from(held > 0.0) * share * (contact.surface_speed - speed) / (inverse_mass + yielding)
                    };
                    particle.velocity += direction * (impulse * inverse_mass);
                    self.recoil(contact, direction * impulse, bodies);
                }
            }
        }
    }

    fn solve_pair(
        &mut self,
        pair: [&mut Contact; 2],
        (velocity, inverse_mass): (&mut Vec2, f32),
        bodies: &Bodies,
        seconds: f32,
    ) {
        let jaws: [Jaw; 2] = [0, 1].map(|side| {
            let contact: &Contact = pair[side];
            let (advance, yielding): (f32, f32) = self.response(contact, contact.normal, bodies);
            Jaw {
                held: contact.force * seconds,
                speed: contact.normal.dot(*velocity) - advance + contact.gap / seconds,
                inverse_mass: inverse_mass + yielding,
            }
        });
        let mut coupling: f32 = inverse_mass * pair[0].normal.dot(pair[1].normal);
        for first in pair[0].awake_bearings(bodies) {
            let change: Vec3 = first.jacobian(pair[0].normal) * self.slots[first.body.0 as usize].inverse_mass;
            for second in pair[1].bearings.iter().filter(|second| second.body == first.body) {
                coupling += second.jacobian(pair[1].normal).dot(change);
            }
        }
        for ((contact, jaw), total) in pair.into_iter().zip(jaws).zip(solve_jaws(jaws, coupling)) {
            let impulse: Vec2 = contact.normal * (total - jaw.held);
            contact.force = total / seconds;
            *velocity += impulse * inverse_mass;
            self.recoil(contact, impulse, bodies);
        }
    }

    pub fn advance(&mut self, bodies: &Bodies, rows: &BodyRows, seconds: f32) {
        self.move_each(bodies, rows, |_, it| it.travels[1] + (it.velocity + it.pushed) * seconds);
    }

    /// Takes the stand-ins to where the bodies have ended the step. Returns whether there are any.
    pub fn catch_up(&mut self, bodies: &Bodies, rows: &BodyRows) -> bool {
        self.move_each(bodies, rows, |id, _| rows.travel_of(id));
        for slot in awake(bodies) {
            self.slots[slot].correction = self.slots[slot].travels[1] - self.slots[slot].travels[0];
        }
        bodies.awake_count() > 0
    }

    fn move_each(&mut self, bodies: &Bodies, rows: &BodyRows, travel_of: impl Fn(BodyId, &StandIn) -> Vec3) {
        for slot in awake(bodies) {
            let stand_in: &mut StandIn = &mut self.slots[slot];
            let travel: Vec3 = travel_of(BodyId(slot as u32), stand_in);
            stand_in.travels[1] = if travel.is_finite() { travel } else { stand_in.travels[0] };
            self.stray = max(self.stray, rows.stray_of(slot, stand_in.travels[1]));
        }
        // A half's proxy follows only its own end.
        for half in &self.link_halves {
            let [own, other]: [Vec2; 2] = half.moves(half.ends.map(|end| self.of(end.body, bodies).travels[1]));
            self.stray = max(self.stray, 2.0 * half.ends[1].share * (other - own).abs().max_element());
        }
    }

    /// Follows each move, once the particles have met it.
    pub fn settle(&mut self, bodies: &Bodies) {
        for slot in awake(bodies) {
            self.slots[slot].travels[0] = self.slots[slot].travels[1];
            self.slots[slot].correction = Vec3::ZERO;
        }
    }

    /// Gives the bodies what the fluid has done to their stand-ins.
    pub fn push_bodies(&mut self, wet: &mut Vec<WetBody>, bodies: &Bodies, rows: &mut BodyRows, step: &Step) {
        wet.clear();
        self.expected.clear();
        for slot in awake(bodies) {
            let pushed: Vec3 = self.slots[slot].pushed;
            if pushed != Vec3::ZERO && pushed.is_finite() {
                let change: Vec3 = pushed + rows.accelerations[slot].xyz() * step.substep_seconds;
                wet.push(WetBody { id: BodyId(slot as u32), support: Vec3::ZERO });
                self.expected.push([rows.velocities[slot].xyz() + change, change]);
                rows.velocities[slot] += pushed.extend(0.0);
                // Or the next substep would repeat it, as it does the contacts' impulses.
                rows.without_contacts[slot] += pushed.extend(0.0);
            }
        }
    }

    /// Only what resists the fluid and gravity counts as support. A blow would not come again.
    pub fn measure_supports(&self, wet: &mut [WetBody], rows: &BodyRows, step: &Step) {
        for (body, &[velocity, change]) in wet.iter_mut().zip(&self.expected) {
            let answer: Vec3 = rows.velocity_of(body.id) - velocity;
            let most: Vec3 = change * -MAX_SUPPORT;
            let resisting = |way: usize| max(min(answer[way], max(most[way], 0.0)), min(most[way], 0.0));
            body.support = Vec3::new(resisting(0), resisting(1), resisting(2)) / step.substep_seconds;
        }
    }
}

impl_plain_value!(Contact, WetBody);
