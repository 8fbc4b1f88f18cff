//! Gives an entity the collider that was made from its picture.

use bevy::{
    asset::{AsAssetId, AssetEventSystems, AssetLoadError, LoadState, UntypedAssetId},
    ecs::{lifecycle::HookContext, system::ScheduleSystem, world::DeferredWorld},
    platform::collections::HashSet,
    prelude::*,
    reflect::GetTypeRegistration,
};

use crate::{
    bridge::{AddToSnapshots, LoadingGround, PhysicsRemoved},
    components::{AwaitsShape, PolygonCollider, PriorPosition, Sensor, TerrainCollider},
    geometry::outline::ShapeError,
    validation::describe,
};

/// A component that makes a collider from a picture.
pub(super) trait Fitter: Component + Clone + GetTypeRegistration + TypePath {
    type Picture: Component + TypePath + AsAssetId;
    /// All that the collider depends on, but the picture's contents.
    type Key: Clone + PartialEq + Send + Sync;
}

/// What the collider was last made from. Snapshots have it, so that a restore makes none anew.
#[derive(Component, Clone)]
pub(super) struct Fitted<F: Fitter>(pub F::Key);

pub(super) fn install<F: Fitter, M>(app: &mut App, system: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    app.register_type::<F>().add_to_snapshots::<F>().add_to_snapshots::<Fitted<F>>();
    app.add_systems(PostUpdate, (system, report_the_bare::<F>, wait_for_ground::<F>).after(AssetEventSystems));
    app.add_observer(|removed: On<PhysicsRemoved>, mut commands: Commands| {
        commands.entity(removed.entity).try_remove::<F>();
    });
}

type Unshaped<F> = (With<F>, With<AwaitsShape>, Without<PriorPosition>, Without<PolygonCollider>, Without<Sensor>);

fn wait_for_ground<F: Fitter>(
    unshaped: Query<&F::Picture, Unshaped<F>>,
    server: Option<Res<AssetServer>>,
    mut loading: ResMut<LoadingGround>,
) {
    let is_loading =
        |picture: &F::Picture| server.as_ref().is_some_and(|it| it.load_state(picture.as_asset_id()).is_loading());
    loading.set(F::type_path(), unshaped.iter().any(is_loading));
}

fn report_the_bare<F: Fitter>(bare: Query<Entity, (Added<F>, Without<F::Picture>)>, mut commands: Commands) {
    for entity in &bare {
        commands.queue(move |world: &mut World| {
            let [fitter, picture] = [F::short_type_path(), F::Picture::short_type_path()];
            warn!(
                "{}: a {fitter} takes the shape of a {picture}, and this has none. Add one.",
                describe(world, entity)
            );
        });
    }
}

/// The collider stays as it is.
pub(super) fn stop_following<F: Fitter>(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<(AwaitsShape, Fitted<F>)>();
}

/// Those that were changed or removed since the last call.
pub(super) fn renewed<A: Asset>(events: Option<MessageReader<AssetEvent<A>>>) -> HashSet<AssetId<A>> {
    let id = |event: &AssetEvent<A>| match *event {
        AssetEvent::Modified { id } | AssetEvent::Removed { id } => Some(id),
        _ => None,
    };
    events.map(|mut events| events.read().filter_map(id).collect()).unwrap_or_default()
}

/// Why an asset that is not there never will be.
pub(super) fn failure(server: Option<&AssetServer>, id: impl Into<UntypedAssetId>) -> Option<String> {
    let LoadState::Failed(error) = server?.get_load_state(id)? else { return None };
    Some(format!("its picture did not load: {}", AssetLoadError::to_string(&error)))
}

pub(super) enum Outcome {
    Shape(PolygonCollider),
    /// Nothing is drawn, so nothing collides.
    Blank,
    Fault(String),
}

impl From<Result<PolygonCollider, ShapeError>> for Outcome {
    fn from(result: Result<PolygonCollider, ShapeError>) -> Self {
        match result {
            Ok(polygon) => Self::Shape(polygon),
            Err(ShapeError::NoPixels) => Self::Blank,
            Err(error) => Self::Fault(error.to_string()),
        }
    }
}

pub(super) fn fit<F: Fitter>(key: F::Key, outcome: Outcome) -> impl FnOnce(EntityWorldMut) {
    move |mut entity: EntityWorldMut| {
        entity.insert(Fitted::<F>(key));
        match outcome {
            Outcome::Fault(cause) => {
                if entity.get::<Reported>().is_none_or(|known| known.0 != cause) {
                    let name: String = describe(entity.world(), entity.id());
                    warn!("{name}: in its {}, {cause}. It gets no collider from it.", F::short_type_path());
                    entity.insert(Reported(cause));
                }
                return;
            }
            Outcome::Shape(polygon) if entity.contains::<TerrainCollider>() => {
                entity.insert(TerrainCollider::try_from(&polygon).unwrap_or_default())
            }
            Outcome::Blank if entity.contains::<TerrainCollider>() => entity.insert(TerrainCollider::default()),
            Outcome::Shape(polygon) if entity.get() == Some(&polygon) => &mut entity,
            Outcome::Shape(polygon) => entity.insert(polygon),
            Outcome::Blank => entity.remove::<PolygonCollider>(),
        };
        entity.remove::<(AwaitsShape, Reported)>();
    }
}

/// The fault that was last reported, since each frame of an animation would have it again.
#[derive(Component)]
struct Reported(String);
