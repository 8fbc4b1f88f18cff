//! Cuts a static collider, and lets what comes loose fall.

use bevy::{
    ecs::entity::EntityCloner,
    math::{DAffine2, DVec2},
    prelude::*,
};

#[cfg(feature = "mesh")]
use super::picture;
use super::{
    anchors::{Heir, hand_on_children, hand_on_links},
    blade::Blade,
    pieces::{self, Motion, Weight},
    solid::{Target, stop_following_art, strip},
};
use crate::{
    components::*,
    geometry::outline::{Footing, Lattice, Region, Ring, Terrain},
    validation::finite_vector,
};

/// The lowest edge that is the default bedrock is this share of the collider's height deep.
const LOWEST_EDGE: f32 = 1e-3;

/// `None` if the blade changes nothing.
pub(super) fn cut(world: &mut World, target: &Target, blade: &Blade) -> Result<Option<Fractured>, String> {
    let density: f64 = target.density_of(world, target.entity)?;
    let blade: Blade = blade.moved(target.scaling().inverse());
    let before: Terrain = terrain_of(world, target, &blade)?;
    let crumbles: Option<Crumbles> = world.get::<Crumbles>(target.entity).map(|it| with_bedrock(*it, &before, target));
    let footing: Footing = footing_of(crumbles, target)?;

    let tool: Region = if let Blade::Slice(line) = blade { before.slit(line) } else { blade.shape(before.lattice()) };
    let is_added: bool = matches!(blade, Blade::Add(..));
    let mut after: Terrain = if is_added { before.with(&tool) } else { before.without(&tool) };
    let loose: Vec<Region> = if is_added { Vec::new() } else { after.shed(&before, &tool, footing) };
    // A slit stays in what crumbles, since a second one may set something free.
    if after.is(&before) || (matches!(blade, Blade::Slice(_)) && crumbles.is_none()) {
        return Ok(None);
    }

    let motion = Motion::of(world, target, Weight::default())?;
    let mut loose: Vec<Region> = loose.iter().map(|region| in_plane(region, target)).collect();
    loose.sort_by(|a, b| b.measure().area.total_cmp(&a.measure().area));
    let mut slivers: Vec<Sliver> = Vec::new();
    let mut fallen: Vec<(Entity, DVec2, Region)> = Vec::new();
    let mut heritage: Option<EntityCloner> = None;
    for region in loose {
        let weight = Weight::of(region.measure(), density);
        let to_own: DAffine2 = target.scaling().inverse() * DAffine2::from_translation(-weight.center);
        let is_kept: bool = crumbles.is_some() && region.measure().thickness() >= target.sliver;
        let Some(polygon) = is_kept.then(|| PolygonCollider::of_region(&region, to_own).ok()).flatten() else {
            slivers.push(motion.sliver(target, weight));
            continue;
        };
        let heritage: &mut EntityCloner = heritage.get_or_insert_with(|| pieces::heritage(world));
        let piece: Entity = pieces::spawn(world, target, &motion, weight, heritage);
        pieces::set_free(world.entity_mut(piece).insert(polygon).remove::<(Mass, CenterOfMass)>());
        fallen.push((piece, weight.center, region));
    }

    let heir_of = |point: DVec2| {
        let holder = fallen.iter().find(|(.., region)| region.distance_to(point) <= target.sliver);
        holder.map_or(Heir::Parent, |&(piece, origin, _)| Heir::Piece(piece, origin))
    };
    let is_cut_away = |point: DVec2| {
        let own: DVec2 = target.scaling().inverse().transform_point2(point);
        let is_near = |terrain: &Terrain| terrain.is_within(own, footing.sliver);
        is_near(&before) && !is_near(&after)
    };
    hand_on_links(world, target.entity, target.scaling(), |point| match heir_of(point) {
        Heir::Parent if is_cut_away(point) => Heir::Nobody,
        heir => heir,
    });
    if !fallen.is_empty() {
        hand_on_children(world, target, &[], heir_of);
    }
    #[cfg(feature = "mesh")]
    {
        let of_pieces =
            fallen.iter().map(|(piece, origin, region)| (*piece, Some(region), target.drawn_scaling(), *origin));
        let own = (target.entity, None, target.scaling().inverse() * target.drawn_scaling(), DVec2::ZERO);
        picture::share(world, target.entity, of_pieces.chain([own]));
        if is_added {
            picture::extend(world, target.entity);
        }
    }
    replace_ground(&mut world.entity_mut(target.entity), after, crumbles);
    let pieces: Vec<Entity> = [target.entity].into_iter().chain(fallen.into_iter().map(|it| it.0)).collect();
    Ok(Some(Fractured { parent: target.entity, pieces, slivers }))
}

/// In the entity's own frame.
fn terrain_of(world: &World, target: &Target, blade: &Blade) -> Result<Terrain, String> {
    let entity: EntityRef = world.entity(target.entity);
    let Some(terrain) = entity.get::<TerrainCollider>().filter(|_| has_no_other_solid(entity)) else {
        return Ok(Terrain::new(reworked(&target.parts(world)?[0].region, target.scaling().inverse())));
    };
    Ok(match blade {
        // The lattice must suit what is built.
        Blade::Add(shape, place) if terrain.bounds().is_none() => {
            terrain.terrain().emptied(reworked(shape, *place).lattice)
        }
        _ => terrain.terrain().clone(),
    })
}

fn has_no_other_solid(entity: EntityRef) -> bool {
    let mut solids: usize = 0;
    for_each_component!(shapes, S => solids += usize::from(!S::IS_LINE && entity.contains::<S>()));
    solids == 1
}

/// Moved by `map`, on a lattice that suits it there.
fn reworked(region: &Region, map: DAffine2) -> Region {
    let [outlines, holes]: [Vec<Ring>; 2] = region.rings(map);
    Region::fill(Lattice::around(outlines.iter().flatten().copied()), &outlines, &holes)
}

fn in_plane(region: &Region, target: &Target) -> Region {
    reworked(region, target.scaling())
}

/// The lowest edge is the one that faces down in the world, however the collider is turned.
fn with_bedrock(crumbles: Crumbles, terrain: &Terrain, target: &Target) -> Crumbles {
    let lowest_edge = |[low, high]: [DVec2; 2]| {
        let down: Vec2 = (target.pose * target.scaling()).inverse().transform_vector2(DVec2::NEG_Y).as_vec2();
        let down: Vec2 =
            if down.x.abs() > down.y.abs() { Vec2::X * down.x.signum() } else { Vec2::Y * down.y.signum() };
        let bounds = Rect { min: low.as_vec2(), max: high.as_vec2() };
        let shift: Vec2 = down * bounds.size() * (1.0 - LOWEST_EDGE);
        Rect { min: bounds.min + shift, max: bounds.max + shift }
    };
    Crumbles { bedrock: crumbles.bedrock.or_else(|| terrain.bounds().map(lowest_edge)) }
}

fn footing_of(crumbles: Option<Crumbles>, target: &Target) -> Result<Footing, String> {
    let corner = |corner: Vec2| finite_vector("Crumbles bedrock", corner).map(|it| it.as_dvec2());
    let bedrock: Option<[DVec2; 2]> = match crumbles.and_then(|it| it.bedrock) {
        Some(area) => Some([corner(area.min)?, corner(area.max)?]),
        None => None,
    };
    Ok(Footing { bedrock, sliver: target.sliver / f64::from(target.frames.shape_scale.abs().max_element()) })
}

fn replace_ground(entity: &mut EntityWorldMut, terrain: Terrain, crumbles: Option<Crumbles>) {
    if entity.contains::<TerrainCollider>() && has_no_other_solid(entity.as_readonly()) {
        stop_following_art(entity);
    } else {
        strip(entity, false);
    }
    entity.insert(TerrainCollider::of(terrain));
    if let Some((mut old, new)) = entity.get_mut::<Crumbles>().zip(crumbles) {
        old.set_if_neq(new);
    }
}
