//! Outlines, queries and preset files that nobody would write on purpose.

use bevy::math::DVec2;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use crate::support::*;

/// Small whole numbers make points repeat and line up.
fn coordinate() -> impl Strategy<Value = f32> {
    prop_oneof![
        20 => (-3..4_i8).prop_map(f32::from),
        20 => -3.0_f32..3.0,
        4 => (-3..4_i8, -1e-6_f32..1e-6).prop_map(|(whole, error)| f32::from(whole) + error),
        1 => prop::num::f32::ANY,
    ]
}

fn point() -> impl Strategy<Value = Vec2> {
    (coordinate(), coordinate()).prop_map(Vec2::from)
}

/// Most are in the order of their angles, or nearly all would cross themselves.
fn outline() -> impl Strategy<Value = Vec<Vec2>> {
    (prop::collection::vec(point(), 0..12), 0..4_u8, -3..4_i32).prop_map(|(mut points, order, exponent)| {
        if order > 0 {
            points.sort_by(|a, b| a.to_angle().total_cmp(&b.to_angle()));
        }
        points.into_iter().map(|point| point * 10_f32.powi(exponent)).collect()
    })
}

/// Of all that it winds around. Between two corners or crossings, the height of that changes linearly with x.
fn enclosed_area(points: &[Vec2]) -> f64 {
    let edges: Vec<[DVec2; 2]> =
        points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| [a.as_dvec2(), b.as_dvec2()]).collect();
    let crossing =
        |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| a.x + (b.x - a.x) * (c - a).perp_dot(d - c) / (b - a).perp_dot(d - c);
    let crossings = edges.iter().flat_map(|&first| edges.iter().map(move |&second| crossing(first, second)));
    let mut borders: Vec<f64> = edges.iter().map(|[a, _]| a.x).chain(crossings).filter(|x| x.is_finite()).collect();
    borders.sort_by(f64::total_cmp);
    let height_at = |x: f64| {
        let over = edges.iter().filter(|[a, b]| (a.x < x) != (b.x < x));
        let mut heights: Vec<(f64, bool)> =
            over.map(|[a, b]| (a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x), a.x < x)).collect();
        heights.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut winding: i32 = 0;
        let mut height: f64 = 0.0;
        for pair in heights.windows(2) {
            winding += if pair[0].1 { 1 } else { -1 };
            height += if winding == 0 { 0.0 } else { pair[1].0 - pair[0].0 };
        }
        height
    };
    borders.windows(2).map(|pair| (pair[1] - pair[0]) * height_at(0.5 * (pair[0] + pair[1]))).sum()
}

const PRESET: &str = include_str!("../../fixtures/tuning-1.verlet.ron");
const TOKENS: [&str; 22] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "\"",
    "/*",
    "-",
    "NaN",
    "inf",
    "1e39",
    "-1",
    "0",
    "99999999999999999999",
    "None",
    "Some(",
    "\u{feff}",
    "remove: [Link]",
    "\0",
];

fn damaged_preset() -> impl Strategy<Value = Vec<u8>> {
    let patch = prop_oneof![
        4 => prop::sample::select(&TOKENS[..]).prop_map(|token| token.as_bytes().to_vec()),
        1 => prop::sample::select(&TOKENS[..]).prop_map(|token| token.repeat(3000).into_bytes()),
        1 => prop::collection::vec(any::<u8>(), 0..3),
    ];
    prop::collection::vec((any::<Index>(), any::<bool>(), 0..4_usize, patch), 1..3).prop_map(|edits| {
        let mut bytes = PRESET.as_bytes().to_vec();
        for (place, is_at_a_number, length, patch) in edits {
            let mut start = place.index(bytes.len());
            let is_in_a_number = |byte: &&u8| byte.is_ascii_digit() || **byte == b'.';
            start +=
                if is_at_a_number { bytes[start..].iter().take_while(|it| !is_in_a_number(it)).count() } else { 0 };
            let length = if is_at_a_number { bytes[start..].iter().take_while(is_in_a_number).count() } else { length };
            bytes.splice(start..bytes.len().min(start + length), patch);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn any_outline_is_refused_or_weighs_its_area_and_collides_soundly(points in outline(), [from, along] in [point(), point()]) {
        let mut scene = TestScene::with_floor();
        let mut bodies = vec![scene.ball(0.0, 4.0, 0.5)];
        if let Ok(line) = PolylineCollider::open(points.clone()) {
            bodies.push(scene.spawn(0.5, 2.0, (RigidBody, Gravity::default(), line)));
        }
        if let Ok(polygon) = PolygonCollider::new(points.clone()) {
            bodies.push(scene.spawn(0.0, 3.0, (RigidBody, Gravity::default(), polygon)));
            scene.run(1);
            let area = enclosed_area(&points);
            let size = points.iter().map(|it| it.as_dvec2().length_squared()).sum::<f64>();
            let mass = f64::from(scene.get::<ComputedMass>(bodies[bodies.len() - 1]).mass());
            prop_assert!((mass - area).abs() < 1e-5 * size || !scene.warnings().is_empty(), "it weighs {mass}, not {area}");
        }
        scene.run(20);
        prop_assert!(scene.bits(&bodies).into_iter().map(f32::from_bits).all(f32::is_finite));

        let ask = |In([from, along]): In<[Vec2; 2]>, space: SpatialQuery| {
            let all = SpatialFilter::default();
            let probe = BoxCollider::new(along.x, along.y);
            let casts = [space.cast_ray_all(from, along, 1e4, &all), space.cast_shape_all(probe, from, along, 1e4, &all)];
            [casts.concat(), space.overlap_shape(probe, from, &all), space.nearest_point(from, 1e4, &all).into_iter().collect()].concat()
        };
        for hit in scene.world().run_system_cached_with(ask, [from, along]).expect("the plugin is added") {
            prop_assert!(hit.point.is_finite() && hit.distance.is_finite() && hit.normal.is_normalized(), "{hit:?}");
        }
    }

    #[cfg(feature = "presets")]
    #[test]
    fn a_damaged_preset_is_refused_with_a_line_or_is_safe_to_apply_and_to_save(bytes in damaged_preset()) {
        let mut scene = crate::presets::untuned();
        let registry = scene.world().resource::<AppTypeRegistry>().clone();
        let read = VerletPreset::from_ron(&bytes, &registry.read());
        match read {
            Ok(preset) => {
                let text = preset.to_ron(&registry.read())?;
                prop_assert_eq!(VerletPreset::from_ron(&text, &registry.read())?.to_ron(&registry.read())?, text);
                _ = preset.apply(scene.world());
                scene.run(2);
                prop_assert!(scene.warnings().iter().all(|it| !it.contains("it must be")));
            }
            Err(PresetError::Invalid { line, .. } | PresetError::Newer { line, .. }) => {
                prop_assert!((1..=bytes.split(|&byte| byte == b'\n').count()).contains(&line));
            }
            Err(other) => prop_assert!(false, "{other}"),
        }
    }
}
