//! What the joints that have a [`Pivot`](super::Pivot) have in common.

macro_rules! joint {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty = $default:expr,)* } $($extra:ident)*) => {
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
        #[reflect(Component, Clone, Debug, Default, PartialEq)]
        #[type_path = "bevy_verlet2d"]
        #[require(Tracked)]
        #[non_exhaustive]
        pub struct $name {
            /// The end that angles and slides are measured from. Ends are as for a [`Link`](crate::Link).
            #[entities]
            pub first: Entity,
            /// The other.
            #[entities]
            pub second: Entity,
            /// Where it holds them.
            pub pivot: Pivot,
            /// Whether the two ends' colliders meet. By default they don't.
            pub ends_collide: bool,
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        /// It waits for its ends.
        impl Default for $name {
            fn default() -> Self {
                Self::new(Entity::PLACEHOLDER, Entity::PLACEHOLDER)
            }
        }

        impl $name {
            /// Joins the two as they lie, at the second's origin.
            pub const fn new(first: Entity, second: Entity) -> Self {
                Self { first, second, pivot: Pivot::Second, ends_collide: false, $($field: $default,)* }
            }

            /// Joins them as they lie, at this point in the world.
            #[must_use]
            pub const fn at(self, point: Vec2) -> Self {
                Self { pivot: Pivot::World(point), ..self }
            }

            /// Joins these points of the first and the second end. The angle is 0 when both are turned alike.
            #[must_use]
            pub const fn with_anchors(self, first: Vec2, second: Vec2) -> Self {
                Self { pivot: Pivot::Local { anchors: [first, second], rest_angle: 0.0 }, ..self }
            }

            /// Lets the two ends' colliders meet.
            #[must_use]
            pub const fn with_ends_colliding(self) -> Self {
                Self { ends_collide: true, ..self }
            }

            /// Sets the [`spring`](Self::spring), in place of any other.
            #[must_use]
            pub const fn with_spring(self, frequency: f32, damping_ratio: f32) -> Self {
                Self { spring: Some(Spring::new(frequency, damping_ratio)), spring_rate: None, ..self }
            }

            /// Sets the [`spring_rate`](Self::spring_rate), in place of any other spring.
            #[must_use]
            pub const fn with_stiffness(self, stiffness: f32, damping: f32) -> Self {
                Self { spring: None, spring_rate: Some(SpringRate { stiffness, damping }), ..self }
            }

            $(joint!(@$extra);)*
        }
    };
    (@freedom) => {
        /// Sets [`limits`](Self::limits).
        #[must_use]
        pub const fn with_limits(self, min: f32, max: f32) -> Self {
            Self { limits: Some(Limits { min, max }), ..self }
        }

        /// Sets the [`motor`](Self::motor).
        #[must_use]
        pub const fn with_motor(self, speed: f32, strength: f32) -> Self {
            Self { motor: Some(Motor { speed, strength }), ..self }
        }
    };
    (@servo) => {
        /// Sets the [`servo`](Self::servo).
        #[must_use]
        pub const fn with_servo(self, target: f32, strength: f32) -> Self {
            Self { servo: Some(Servo::new(target, strength)), ..self }
        }
    };
    (@axis) => {
        /// Sets the [`axis`](Self::axis).
        #[must_use]
        pub const fn along(self, axis: Vec2) -> Self {
            Self { axis, ..self }
        }
    };
}

pub(super) use joint;
