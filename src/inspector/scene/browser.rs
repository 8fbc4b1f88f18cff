//! Scenes and prefabs as downloads and uploads.

use std::sync::{Arc, Mutex};

use bevy::{prelude::*, tasks::IoTaskPool};
use rfd::AsyncFileDialog;

use super::{
    drafts,
    files::{self, Contents, Outcome, Written},
    format::{MAX_BYTES, too_large},
};
use crate::inspector::Inspector;

/// A file that the user has chosen: what for, its name and its bytes.
type Chosen = (Contents, String, Vec<u8>);

#[derive(Resource, Clone, Default)]
struct Upload(Arc<Mutex<Option<Chosen>>>);

pub(in crate::inspector) fn download(
    world: &mut World,
    contents: Contents,
    selection: &[Entity],
    name: &str,
) -> Outcome {
    let name: String = files::with_extension(name.rsplit('/').next().unwrap_or(name));
    let written = Written::new(world, contents, selection).map_err(|cause| format!("Not saved: {cause}."))?;
    let news: String = written.news(&name);
    // The page can't tell whether the download was cancelled, so the draft stays.
    drafts::keep_up(world);
    let offer = async move {
        if let Some(file) = AsyncFileDialog::new().set_file_name(name).save_file().await {
            _ = file.write(written.text.as_bytes()).await;
        }
    };
    IoTaskPool::get().spawn_local(offer).detach();
    Ok(news)
}

pub(in crate::inspector) fn ask_for_a_file(world: &mut World, contents: Contents) {
    let Upload(slot) = world.get_resource_or_init::<Upload>().clone();
    let ask = async move {
        if let Some(file) = AsyncFileDialog::new().pick_file().await {
            let bytes: Vec<u8> = file.read().await;
            _ = slot.lock().map(|mut slot| *slot = Some((contents, file.file_name(), bytes)));
        }
    };
    IoTaskPool::get().spawn_local(ask).detach();
}

/// `None` until a file has come.
pub(in crate::inspector) fn take_upload(world: &mut World, inspector: &mut Inspector) -> Option<Outcome> {
    let (contents, name, bytes) = world.get_resource::<Upload>()?.0.lock().ok()?.take()?;
    let text =
        if bytes.len() > MAX_BYTES { Err(too_large()) } else { String::from_utf8(bytes).map_err(|it| it.to_string()) };
    let outcome = text.and_then(|text| files::take_in(world, inspector, contents, &name, &text));
    Some(outcome.unwrap_or_else(|cause| Err(format!("Not loaded. {name}: {cause}."))))
}
