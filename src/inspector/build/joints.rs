//! The links and joints on the palette and in the Join menu. Each starts out holding its ends as they lie.

use bevy::{prelude::*, reflect::Typed};

use super::{
    sketch::{Sketch, Tie},
    things::Made,
};
use crate::{
    bridge::frame_of,
    geometry::{Frame, frame::mirrored},
    inspector::{extent, scene::prefab::settle},
    prelude::*,
    tuning::{TunableType, settings_of},
};

/// Forces start in terms of the ends' weight at this gravity, in m/s².
const EARTH: f32 = 9.8;
/// A new motor's speed in rad/s, and a driven wheel's in m/s. Both turn clockwise, which drives to the right.
const MOTOR_SPEED: f32 = 2.0;
const DRIVING_SPEED: f32 = 1.5;

/// How its ends are pointed out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::inspector) enum Reach {
    /// A click where they overlap, or a drag from the first to the second.
    Pivot,
    Span,
    OneBody,
}

pub(in crate::inspector) struct Offer {
    pub name: &'static str,
    pub reach: Reach,
    pub make: fn(&Site) -> (TunableType, Box<dyn Reflect>),
}

pub(in crate::inspector) static JOINTS: [Offer; 14] = [
    Offer { name: "Hinge", reach: Reach::Pivot, make: |site| boxed(site.hinge()) },
    Offer {
        name: "Motor",
        reach: Reach::Pivot,
        make: |site| boxed(site.hinge().with_motor(-MOTOR_SPEED, 4.0 * site.weight * site.size)),
    },
    Offer {
        name: "Weld",
        reach: Reach::Pivot,
        make: |site| boxed(WeldJoint { pivot: site.pivot, ..WeldJoint::new(site.ends[0], site.ends[1]) }),
    },
    Offer { name: "Slider", reach: Reach::Pivot, make: |site| boxed(site.slider()) },
    Offer { name: "Wheel", reach: Reach::Pivot, make: |site| boxed(site.wheel()) },
    Offer {
        name: "Driven wheel",
        reach: Reach::Pivot,
        make: |site| {
            boxed(site.wheel().with_motor(-DRIVING_SPEED * site.meter / site.size, 0.5 * site.weight * site.size))
        },
    },
    Offer { name: "Rod", reach: Reach::Span, make: |site| boxed(site.link(LinkKind::Rod)) },
    Offer { name: "Cord", reach: Reach::Span, make: |site| boxed(site.link(LinkKind::Rope)) },
    Offer {
        name: "Spring",
        reach: Reach::Span,
        make: |site| boxed(site.link(LinkKind::Spring(Spring::new(2.0, 0.2)))),
    },
    Offer {
        name: "Gear",
        reach: Reach::Span,
        make: |site| boxed(GearJoint::meshing(site.ends[0], site.ends[1], site.first_size, site.size)),
    },
    Offer {
        name: "Rack",
        reach: Reach::Span,
        make: |site| boxed(RackJoint::new(site.ends[0], site.ends[1], site.size)),
    },
    Offer { name: "Pulley", reach: Reach::Span, make: |site| boxed(site.pulley()) },
    Offer {
        name: "Drag",
        reach: Reach::OneBody,
        make: |site| {
            boxed(DragJoint::new(site.ends[1], site.points[1], 10.0 * site.weight).with_anchor(site.anchors[1]))
        },
    },
    Offer {
        name: "Friction",
        reach: Reach::OneBody,
        make: |site| {
            boxed(
                FrictionJoint::new(site.ends[1], 0.5 * site.weight, 0.1 * site.weight * site.meter)
                    .with_anchor(site.anchors[1]),
            )
        },
    },
];

pub(in crate::inspector) fn boxed<T: Component + FromReflect + Typed + Default>(
    link: T,
) -> (TunableType, Box<dyn Reflect>) {
    (TunableType::of::<T>(), Box::new(link))
}

/// What a new joint is made to fit. A joint with one end has it twice.
pub(in crate::inspector) struct Site {
    ends: [Entity; 2],
    /// Where it holds each, in the world and in that one's frame.
    points: [Vec2; 2],
    anchors: [Vec2; 2],
    pivot: Pivot,
    /// The world's x, or the way of the stroke, and the world's y. Both are in the first end's frame.
    along: Vec2,
    up: Vec2,
    /// The radius of the first end, and of the second.
    first_size: f32,
    size: f32,
    weight: f32,
    meter: f32,
}

impl Site {
    /// With no `points`, it holds them at their origins.
    pub fn new(world: &World, ends: [Entity; 2], points: Option<[Vec2; 2]>) -> Self {
        let meter: f32 = settings_of(world).units_per_meter;
        let frames: [Frame; 2] = ends.map(|end| frame_of(world, end).unwrap_or(Frame::IDENTITY));
        let pivot: Pivot = points.map_or(Pivot::Second, |[_, second]| Pivot::World(second));
        let points: [Vec2; 2] = points.unwrap_or(frames.map(|frame| frame.position));
        let [first_size, size] = [0, 1].map(|side| {
            let radius: f32 = (extent::own(world, ends[side]).half_size() * frames[side].scale.abs()).max_element();
            if radius > 0.0 { radius } else { 0.25 * meter }
        });
        let held: &[Entity] = if ends[0] == ends[1] { &ends[1..] } else { &ends };
        let mass: f32 = held.iter().filter_map(|&end| world.get(end).map(ComputedMass::mass)).sum();
        let stroke: Option<Vec2> = (points[1] - points[0]).try_normalize().filter(|_| pivot != Pivot::Second);
        let [along, up] = [stroke.unwrap_or(Vec2::X), Vec2::Y]
            .map(|it| mirrored(frames[0].rotor.inverse().rotate(it), frames[0].scale));
        let anchors: [Vec2; 2] = [0, 1].map(|side| frames[side].local_point(points[side]));
        let weight: f32 = if mass.is_normal() { mass } else { 1.0 } * EARTH * meter;
        Self { ends, points, anchors, pivot, along, up, first_size, size, weight, meter }
    }

    fn hinge(&self) -> HingeJoint {
        HingeJoint { pivot: self.pivot, ..HingeJoint::new(self.ends[0], self.ends[1]) }
    }

    fn slider(&self) -> SliderJoint {
        SliderJoint { pivot: self.pivot, ..SliderJoint::new(self.ends[0], self.ends[1]).along(self.along) }
    }

    /// It turns about its own middle, wherever it was clicked.
    fn wheel(&self) -> WheelJoint {
        WheelJoint::new(self.ends[0], self.ends[1]).along(self.up)
    }

    fn link(&self, kind: LinkKind) -> Link {
        let rod: Link = Link::rod(self.ends[0], self.ends[1], self.points[0].distance(self.points[1]));
        Link { kind, anchors: self.anchors, ..rod }
    }

    fn pulley(&self) -> PulleyJoint {
        let top: f32 = self.points[0].y.max(self.points[1].y) + 2.0 * self.meter;
        let [first, second] = self.points.map(|point| point.with_y(top));
        PulleyJoint { anchors: self.anchors, ..PulleyJoint::new(self.ends[0], self.ends[1], first, second) }
    }
}

impl Offer {
    pub fn hint(&self) -> &'static str {
        match self.reach {
            Reach::Pivot => {
                "Click where two shapes overlap, or drag from one to the other. A body alone is joined to the world."
            }
            Reach::Span => "Drag from one end to the other. An end on nothing is fixed to the world.",
            Reach::OneBody => "Click a body.",
        }
    }

    pub(super) fn make_from(&self, world: &mut World, sketch: &Sketch) -> Made {
        let ties: [Tie; 2] = match self.reach {
            Reach::Span => sketch.ties(world)?,
            Reach::Pivot => pivot_ties(world, sketch)?,
            Reach::OneBody => {
                let body: Option<Entity> =
                    sketch.solids_at(world, 1).into_iter().find(|&it| is_a_body(world, Some(it)));
                [sketch.tie(world, 1, body); 2]
            }
        };
        if !ties.iter().any(|tie| is_a_body(world, tie.holder)) {
            return Err("there is no body there to hold".into());
        }
        let ends: [Entity; 2] = ties.map(|tie| tie.end(world));
        let (kind, mut joint) = (self.make)(&Site::new(world, ends, Some(ties.map(|tie| tie.point))));
        settle(world, &mut *joint);
        Ok(vec![spawn(world, &kind, &*joint)])
    }
}

pub(in crate::inspector) fn spawn(world: &mut World, kind: &TunableType, joint: &dyn Reflect) -> Entity {
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let mut entity: EntityWorldMut = world.spawn_empty();
    kind.reflect.insert(&mut entity, joint.as_partial_reflect(), &registry.read());
    entity.id()
}

fn is_a_body(world: &World, entity: Option<Entity>) -> bool {
    entity.is_some_and(|entity| world.get::<PriorPosition>(entity).is_some())
}

/// The second is what turns or slides: a body, and of two a round one, or else the smaller.
fn pivot_ties(world: &mut World, sketch: &Sketch) -> Result<[Tie; 2], String> {
    let rank = |world: &World, it: Option<Entity>| {
        (is_a_body(world, it), it.is_some_and(|it| world.get::<CircleCollider>(it).is_some()))
    };
    if !sketch.is_a_click() {
        let [first, second] = sketch.ties(world)?;
        // A stroke within one body gives a slider its way.
        let first = Tie { holder: first.holder.filter(|_| first.holder != second.holder), ..first };
        return Ok(if rank(world, first.holder) > rank(world, second.holder) {
            [second, first]
        } else {
            [first, second]
        });
    }
    let mut solids: Vec<Entity> = sketch.solids_at(world, 1);
    solids.sort_by_key(|&it| core::cmp::Reverse(rank(world, Some(it))));
    let second: Tie = sketch.tie(world, 1, solids.first().copied());
    Ok([Tie { holder: solids.get(1).copied(), ..second }, second])
}
