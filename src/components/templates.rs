//! What lets components that name entities be written in `bsn!`.

use bevy::{
    ecs::template::{EntityTemplate, FromTemplate, Template, TemplateContext},
    prelude::*,
};

use super::{filters::IgnoreCollisionsTemplate, *};

/// A link or a joint in `bsn!`, where its ends can be `#Names`. Its other fields are the component's.
#[derive(Clone, Debug, Default, Deref, DerefMut)]
pub struct EndsTemplate<T> {
    /// The component's `first`.
    pub first: EntityTemplate,
    /// The component's `second`.
    pub second: EntityTemplate,
    #[deref]
    pub(super) rest: T,
}

/// A joint that holds one body in `bsn!`, where that can be a `#Name`. Its other fields are the component's.
#[derive(Clone, Debug, Default, Deref, DerefMut)]
pub struct BodyTemplate<T> {
    /// The component's `body`.
    pub body: EntityTemplate,
    #[deref]
    pub(super) rest: T,
}

macro_rules! template {
    ($template:ident $ends:tt: $($component:ty),*) => {$(template!(@one $template $ends $component);)*};
    (@one $template:ident [$($end:ident),*] $component:ty) => {
        // Bevy makes each `Clone + Default + Unpin` type its own template. This is how its derive opts out.
        impl Unpin for $component where for<'a> [()]: bevy::ecs::template::SpecializeFromTemplate {}

        impl FromTemplate for $component {
            type Template = $template<Self>;
        }

        impl Template for $template<$component> {
            type Output = $component;

            fn build_template(&self, context: &mut TemplateContext) -> Result<$component> {
                let mut component = self.rest;
                $(component.$end = self.$end.build_template(context)?;)*
                Ok(component)
            }

            fn clone_template(&self) -> Self {
                self.clone()
            }
        }
    };
}

pub(super) use template;

template!(EndsTemplate [first, second]: Link);

/// Gives templates the constructors that their components have.
macro_rules! constructors {
    ($($component:ty { $($name:ident($($argument:ident: $kind:ty),*))* })*) => {$(
        impl EndsTemplate<$component> {$(
            /// As the component's own.
            pub fn $name(first: impl Into<EntityTemplate>, second: impl Into<EntityTemplate>, $($argument: $kind),*) -> Self {
                Self { first: first.into(), second: second.into(), rest: <$component>::$name(Entity::PLACEHOLDER, Entity::PLACEHOLDER, $($argument),*) }
            }
        )*}
    )*};
}

pub(super) use constructors;

constructors! {
    Link {
        rod(length: f32)
        rope(length: f32)
        spring(length: f32, frequency: f32, damping_ratio: f32)
        spring_with_stiffness(length: f32, stiffness: f32, damping: f32)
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
