//! When two shapes that both move and turn come near each other, by Brian Mirtich's conservative advancement.

use bevy::math::Vec2;

use super::{
    Aabb, Nearest, Rotor, Shape, Turned,
    math::{max, min},
    nearest,
};

/// Only a shape that spins wildly beside another needs as many.
const MAX_ADVANCES: usize = 64;

/// A shape that turns steadily about a pivot which moves steadily. Times are multiples of that move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep<'a> {
    pub shape: &'a Shape,
    pub axis: Vec2,
    pub pivot: Vec2,
    /// From the pivot to the shape's origin.
    pub arm: Vec2,
    pub motion: Vec2,
    pub turn: f32,
}

impl<'a> Sweep<'a> {
    #[inline]
    pub fn straight((shape, axis): Turned<'a>, center: Vec2, motion: Vec2) -> Self {
        Self { shape, axis, pivot: center, arm: Vec2::ZERO, motion, turn: 0.0 }
    }

    #[inline]
    pub fn after(&self, time: f32) -> Self {
        let moved = Self { pivot: self.pivot + self.motion * time, ..*self };
        if self.turn * time == 0.0 {
            return moved;
        }
        let turned: Vec2 = Rotor::from_angle(self.turn * time).axis();
        Self { axis: turned.rotate(self.axis), arm: turned.rotate(self.arm), ..moved }
    }

    #[inline]
    pub fn center(&self) -> Vec2 {
        self.pivot + self.arm
    }

    #[inline]
    pub fn turned(&self) -> Turned<'a> {
        (self.shape, self.axis)
    }

    /// Of a point that is carried along.
    #[inline]
    pub fn velocity_at(&self, point: Vec2) -> Vec2 {
        self.motion + (point - self.pivot).perp() * self.turn
    }

    /// Bounds that hold the shape for `time`, if they move as its pivot does.
    pub fn cast_bounds(&self, time: f32) -> Aabb {
        let stray: f32 = self.radius() * min((self.turn * time).abs(), 2.0);
        self.shape.bounds(self.axis).shifted(self.center()).grown(stray)
    }

    /// All that it covers in `time`. An arc of angle `θ` bulges from its chord by at most `r·θ² / 8`.
    pub fn bounds(&self, time: f32) -> Aabb {
        let own = |sweep: &Self| sweep.shape.bounds(sweep.axis).shifted(sweep.center());
        let angle: f32 = self.turn * time;
        own(self).union(own(&self.after(time))).grown(self.radius() * min(0.125 * angle * angle, 2.0))
    }

    #[inline]
    fn radius(&self) -> f32 {
        self.arm.length() + self.shape.swing_radius()
    }

    /// The motion of `other` for the next `time`, as it is seen by someone who rides on this.
    #[inline]
    fn view_of(&self, other: &Self, time: f32) -> RelativeMotion {
        let center: Vec2 = other.center();
        let mut acceleration: f32 = 0.0;
        if self.turn != 0.0 || other.turn != 0.0 {
            // Its own centripetal acceleration, and the Coriolis and centrifugal ones of this frame.
            let orbit: f32 = other.arm.length() * other.turn.abs();
            let spin: f32 = self.turn.abs();
            let speed: f32 = (other.motion - self.motion).length() + orbit;
            let distance: f32 = (center - self.pivot).length() + speed * time;
            acceleration = orbit * other.turn.abs() + spin * (2.0 * speed + spin * distance);
        }
        RelativeMotion {
            velocity: other.velocity_at(center) - self.velocity_at(center),
            acceleration,
            swing: other.shape.swing_radius() * (other.turn - self.turn).abs(),
        }
    }

    /// A time for which `other` surely comes no nearer than by `room`. `normal` leads from this to it.
    #[inline]
    fn safe_time(&self, other: &Self, normal: Vec2, room: f32, limit: f32) -> f32 {
        let RelativeMotion { velocity, acceleration, swing } = self.view_of(other, limit);
        let closing: f32 = -normal.dot(velocity);
        let time: f32 = time_to_close(room, closing + swing, acceleration);
        if swing == 0.0 {
            return time;
        }
        // However it turns, it stays within a circle. That lets a many-sided wheel roll.
        let unused: f32 = other.shape.outer_radius() - other.shape.extent(other.axis, -normal);
        if room > unused { max(time, time_to_close(room - unused, closing, acceleration)) } else { time }
    }
}

struct RelativeMotion {
    /// Of the shape's origin, and the most that it can change in a unit of time.
    velocity: Vec2,
    acceleration: f32,
    /// The most speed that turning adds to its outline.
    swing: f32,
}

#[inline]
fn time_to_close(room: f32, speed: f32, acceleration: f32) -> f32 {
    let end_speed: f32 = if acceleration == 0.0 { speed } else { (speed * speed + 2.0 * acceleration * room).sqrt() };
    let mean_speed: f32 = 0.5 * (speed + end_speed);
    if mean_speed > 0.0 { room / mean_speed } else { f32::INFINITY }
}

/// The most that the distance between the shapes can change in `time`.
#[inline]
pub(crate) fn relative_travel([first, second]: &[Sweep; 2], time: f32) -> f32 {
    let travel = |it: RelativeMotion| (it.velocity.length() + it.swing + 0.5 * it.acceleration * time) * time;
    min(travel(first.view_of(second, time)), travel(second.view_of(first, time)))
}

#[inline]
pub(crate) fn nearest_now([first, second]: &[Sweep; 2]) -> Nearest {
    nearest(first.turned(), second.turned(), second.center() - first.center())
}

/// The first time, up to `limit`, at which the shapes are as near as `target`, give or take `tolerance`. If that takes
/// too long to find, the time is an earlier one. `near` is how near they are now.
pub(crate) fn time_of_approach(
    sweeps: &[Sweep; 2],
    mut near: Nearest,
    (target, tolerance): (f32, f32),
    limit: f32,
) -> Option<(f32, Nearest)> {
    let mut time: f32 = 0.0;
    let mut now: [Sweep; 2] = *sweeps;
    for _ in 0..MAX_ADVANCES {
        let [first, second] = &now;
        let room = near.distance - target;
        let left = limit - time;
        if room < tolerance {
            break;
        }
        let advance: f32 =
            max(first.safe_time(second, near.normal, room, left), second.safe_time(first, -near.normal, room, left));
        // Rounding may leave no time between this one and the next.
        if time + advance == time {
            break;
        }
        time += advance;
        if time.is_nan() || time > limit {
            return None;
        }
        now = sweeps.map(|sweep| sweep.after(time));
        near = nearest_now(&now);
    }
    Some((time, near))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_touch_is_the_one_that_small_steps_find() {
        let mut random = fastrand::Rng::with_seed(1);
        let shapes: [Shape; 3] = [
            Shape::Circle { radius: 0.2 },
            Shape::Box { half_size: Vec2::new(0.8, 0.05) },
            Shape::Capsule { half_length: 0.5, radius: 0.1 },
        ];
        let mut touches: usize = 0;
        for _ in 0..1000 {
            let sweeps: [Sweep; 2] = [0, 1].map(|_| {
                let shape: &Shape = &shapes[random.usize(..3)];
                let mut vector = |most: f32| Vec2::new(random.f32() - 0.5, random.f32() - 0.5) * (2.0 * most);
                let axis = vector(1.0).normalize();
                let turn = vector(1.5).x;
                Sweep { shape, axis, pivot: vector(1.5), arm: vector(0.7), motion: vector(3.0), turn }
            });
            let distance_at = |time: f32| nearest_now(&sweeps.map(|sweep| sweep.after(time))).distance;
            let times = (0..=500).map(|step| step as f32 / 500.0);
            let stepped: Option<f32> = times.clone().find(|&time| distance_at(time) < 0.0);
            match time_of_approach(&sweeps, nearest_now(&sweeps), (0.0, 1e-4), 1.0) {
                Some((time, near)) => {
                    assert!(stepped.is_none_or(|stepped| time <= stepped) && near.distance < 0.01, "{sweeps:?}");
                    touches += 1;
                }
                None => assert_eq!(stepped, None, "{sweeps:?}"),
            }
            for time in times.step_by(50) {
                let later: Sweep = sweeps[0].after(time);
                assert!(sweeps[0].bounds(1.0).grown(1e-5).contains(later.bounds(0.0)));
                assert!((distance_at(time) - distance_at(0.0)).abs() <= relative_travel(&sweeps, 1.0) + 1e-4);
            }
        }
        assert!(touches > 200);
    }
}
