//! What lets components that name entities be written in `bsn!`.

use bevy::{
    ecs::template::{EntityTemplate, FromTemplate, Template, TemplateContext},
    prelude::*,
};

use super::{HingeJoint, Link, SliderJoint, WeldJoint, WheelJoint, filters::IgnoreCollisionsTemplate};

/// A link or a joint in `bsn!`, where its ends can be `#Names`. Its other fields are the component's.
#[derive(Clone, Debug, Default, Deref, DerefMut)]
pub struct EndsTemplate<T> {
    /// The component's `first`.
    pub first: EntityTemplate,
    /// The component's `second`.
    pub second: EntityTemplate,
    #[deref]
    rest: T,
}

impl<T> EndsTemplate<T> {
    fn between(first: impl Into<EntityTemplate>, second: impl Into<EntityTemplate>, rest: T) -> Self {
        Self { first: first.into(), second: second.into(), rest }
    }
}

macro_rules! ends_template {
    ($($component:ty),*) => {$(
        // Bevy makes each `Clone + Default + Unpin` type its own template. This is how its derive opts out.
        impl Unpin for $component where for<'a> [()]: bevy::ecs::template::SpecializeFromTemplate {}

        impl FromTemplate for $component {
            type Template = EndsTemplate<Self>;
        }

        impl Template for EndsTemplate<$component> {
            type Output = $component;

            fn build_template(&self, context: &mut TemplateContext) -> Result<$component> {
                let mut component = self.rest;
                (component.first, component.second) =
                    (self.first.build_template(context)?, self.second.build_template(context)?);
                Ok(component)
            }

            fn clone_template(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

ends_template!(Link, HingeJoint, WeldJoint, SliderJoint, WheelJoint);

macro_rules! joint_constructor {
    ($($joint:ty),*) => {$(
        impl EndsTemplate<$joint> {
            /// As the joint's own.
            pub fn new(first: impl Into<EntityTemplate>, second: impl Into<EntityTemplate>) -> Self {
                Self::between(first, second, default())
            }
        }
    )*};
}

joint_constructor!(HingeJoint, WeldJoint, SliderJoint, WheelJoint);

const NOBODY: Entity = Entity::PLACEHOLDER;

impl EndsTemplate<Link> {
    /// As [`Link::rod`].
    pub fn rod(first: impl Into<EntityTemplate>, second: impl Into<EntityTemplate>, length: f32) -> Self {
        Self::between(first, second, Link::rod(NOBODY, NOBODY, length))
    }

    /// As [`Link::rope`].
    pub fn rope(first: impl Into<EntityTemplate>, second: impl Into<EntityTemplate>, length: f32) -> Self {
        Self::between(first, second, Link::rope(NOBODY, NOBODY, length))
    }

    /// As [`Link::spring`].
    pub fn spring(
        first: impl Into<EntityTemplate>,
        second: impl Into<EntityTemplate>,
        length: f32,
        frequency: f32,
        damping_ratio: f32,
    ) -> Self {
        Self::between(first, second, Link::spring(NOBODY, NOBODY, length, frequency, damping_ratio))
    }
}

/// A list of entities in `bsn!`: a `Vec` of entities or their templates.
#[derive(Debug, Default)]
pub struct EntitiesTemplate(Vec<EntityTemplate>);

impl IgnoreCollisionsTemplate {
    /// As [`IgnoreCollisions::with`](super::IgnoreCollisions::with).
    pub fn with(other: impl Into<EntityTemplate>) -> Self {
        Self(EntitiesTemplate(vec![other.into()]))
    }
}

impl<T: Into<EntityTemplate>> From<Vec<T>> for EntitiesTemplate {
    fn from(entities: Vec<T>) -> Self {
        Self(entities.into_iter().map(Into::into).collect())
    }
}

impl Template for EntitiesTemplate {
    type Output = Vec<Entity>;

    fn build_template(&self, context: &mut TemplateContext) -> Result<Vec<Entity>> {
        self.0.iter().map(|entity| entity.build_template(context)).collect()
    }

    fn clone_template(&self) -> Self {
        Self(self.0.clone())
    }
}
