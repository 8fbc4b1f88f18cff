//! Loads a preset as an asset, and keeps it applied.

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    ecs::world::DeferredWorld,
    prelude::*,
};

use super::{PresetError, UnmatchedNames, VerletPreset};
use crate::{VerletSystems, bridge, plugin::stepping_schedules, tuning::apply_all};

/// Applies a [`VerletPreset`] from the assets folder once it has loaded, to each entity that gets one of its
/// names later, and again whenever it is reloaded. It needs the feature `presets`, and no inspector.
///
/// Hot reloading needs Bevy's feature `file_watcher`. A bad file is logged, and changes nothing.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// App::new().add_plugins((DefaultPlugins, VerletPlugin::default(), VerletPresetPlugin::new("tuning.verlet.ron"))).run();
/// ```
#[derive(Clone, Debug)]
pub struct VerletPresetPlugin {
    path: String,
}

impl VerletPresetPlugin {
    /// `path` is within the assets folder.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into() }
    }
}

/// The preset of [`VerletPresetPlugin`] has been loaded or reloaded, and applied. Observe it to start a rollback
/// session, or to capture the start of a level: restoring a snapshot from before it undoes the preset.
#[derive(Event, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PresetApplied;

#[derive(Resource)]
pub(crate) struct ActivePreset {
    pub handle: Handle<VerletPreset>,
    /// The entities that have got a name since it was last applied.
    newcomers: Vec<Entity>,
    applied: Option<VerletPreset>,
    unmatched: UnmatchedNames,
    path: String,
}

/// The asset has been applied to the whole world.
#[cfg(feature = "inspector")]
#[derive(Event)]
pub(crate) struct Applied {
    pub preset: VerletPreset,
    pub records: Vec<crate::tuning::Record>,
}

impl Plugin for VerletPresetPlugin {
    fn build(&self, _: &mut App) {}

    // Only now is it known which plugins the app has.
    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<AssetServer>() {
            return warn!("VerletPresetPlugin can't load {}. Add AssetPlugin, or DefaultPlugins.", self.path);
        }
        let loader = Loader(app.world().resource::<AppTypeRegistry>().clone());
        app.init_asset::<VerletPreset>().register_asset_loader(loader);
        let handle = match AssetPath::try_parse(&self.path) {
            Ok(path) => app.world().resource::<AssetServer>().load(path.into_owned()),
            Err(error) => return warn!("VerletPresetPlugin can't load {}: {error}.", self.path),
        };
        let path: String = self.path.clone();
        app.insert_resource(ActivePreset { handle, newcomers: Vec::new(), applied: None, unmatched: default(), path });
        app.add_observer(note_name).add_observer(|_: On<bridge::BeforeCapture>, mut commands: Commands| {
            commands.queue(apply_to_newcomers);
        });
        let any_newcomers = |active: Res<ActivePreset>| !active.newcomers.is_empty();
        app.add_systems(PreUpdate, (apply_to_all.run_if(has_loaded), apply_to_newcomers.run_if(any_newcomers)).chain());
        for schedule in stepping_schedules(app.world()) {
            let in_time = apply_to_newcomers.in_set(VerletSystems::Prepare).before(bridge::prepare);
            app.add_systems(schedule, in_time.run_if(any_newcomers));
        }
    }
}

fn has_loaded(mut events: MessageReader<AssetEvent<VerletPreset>>, active: Res<ActivePreset>) -> bool {
    events.read().filter(|event| event.is_added(&active.handle) || event.is_modified(&active.handle)).count() > 0
}

fn note_name(named: On<Insert, Name>, mut world: DeferredWorld) {
    let Some(name) = &world.get::<Name>(named.entity).cloned() else { return };
    let active: &mut ActivePreset = world.resource_mut::<ActivePreset>().into_inner();
    let ActivePreset { applied: Some(preset), newcomers, unmatched, path, .. } = active else { return };
    newcomers.extend(preset.entities.contains_key(name.as_str()).then_some(named.entity));
    if let Some(slip) = unmatched.meet(preset, name) {
        warn!("{path}: {slip}.");
    }
}

fn apply_to_all(world: &mut World) {
    let handle = &world.resource::<ActivePreset>().handle;
    let Some(preset) = world.resource::<Assets<VerletPreset>>().get(handle).cloned() else { return };
    let changes = preset.changes(world);
    match apply_all(world, &changes) {
        Ok(_records) => {
            #[cfg(feature = "inspector")]
            world.trigger(Applied { preset: preset.clone(), records: _records });
            let (unmatched, slips) = UnmatchedNames::of(&preset, world);
            let active = world.resource_mut::<ActivePreset>().into_inner();
            active.applied = Some(preset);
            active.unmatched = unmatched;
            for slip in slips {
                warn!("{}: {slip}.", active.path);
            }
            world.trigger(PresetApplied);
        }
        Err(refusal) => warn!("{} was not applied. {refusal}.", world.resource::<ActivePreset>().path),
    }
}

fn apply_to_newcomers(world: &mut World) {
    for entity in core::mem::take(&mut world.resource_mut::<ActivePreset>().newcomers) {
        // One that a snapshot has brought back has its values already.
        let preset = world.resource::<ActivePreset>().applied.as_ref().filter(|_| !bridge::is_reborn(world, entity));
        let Some((preset, name)) = preset.zip(world.get::<Name>(entity)) else { continue };
        if let Err(refusal) = apply_all(world, &preset.changes_for(entity, name).collect::<Vec<_>>()) {
            warn!("{refusal}. {} was not applied to it.", world.resource::<ActivePreset>().path);
        }
    }
}

#[derive(TypePath)]
struct Loader(AppTypeRegistry);

impl AssetLoader for Loader {
    type Asset = VerletPreset;
    type Settings = ();
    type Error = PresetError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> Result<VerletPreset, PresetError> {
        let mut contents = Vec::new();
        reader.take(VerletPreset::MAX_BYTES as u64 + 1).read_to_end(&mut contents).await?;
        VerletPreset::from_ron(contents, &self.0.read())
    }

    fn extensions(&self) -> &[&str] {
        &["verlet.ron"]
    }
}
