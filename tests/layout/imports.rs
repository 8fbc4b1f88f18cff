//! Works out which module of the crate uses which, through any re-exports.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

pub type Path = Vec<String>;

#[derive(Default)]
struct Module {
    definitions: BTreeSet<String>,
    /// By the name that each brings in.
    imports: BTreeMap<String, Path>,
    globs: Vec<Path>,
    /// Every path in its code, and those of its private imports, since a trait is used without being named.
    mentions: BTreeSet<Path>,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Module(Path),
    /// It is defined in that module.
    Item(Path),
    External(Path),
}

pub struct Crate(BTreeMap<Path, Module>);

impl Crate {
    /// Each file comes with its path from `src`. Code for tests is left out.
    pub fn parse<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> syn::Result<Self> {
        let mut modules: BTreeMap<Path, Module> = BTreeMap::new();
        for (file, text) in files.into_iter().filter(|(file, _)| !file.ends_with("_tests.rs")) {
            let mut path: Path = file.trim_end_matches(".rs").split('/').map(String::from).collect();
            path.pop_if(|name| name == "mod" || name == "lib");
            add_module(&mut modules, path, syn::parse_file(text)?.items);
        }
        Ok(Self(modules))
    }

    pub fn is_folder(&self, path: &[String]) -> bool {
        self.0.keys().any(|other| other.len() > path.len() && other.starts_with(path))
    }

    /// Each module, with each thing that it uses.
    pub fn uses(&self) -> BTreeSet<(Path, Target)> {
        let mut uses: BTreeSet<(Path, Target)> = BTreeSet::new();
        for (path, module) in &self.0 {
            for mention in &module.mentions {
                // A lone name that is also a module's is a variable.
                let target =
                    self.resolve(path, mention, 0).filter(|it| mention.len() > 1 || !matches!(it, Target::Module(_)));
                uses.extend(target.map(|target| (path.clone(), target)));
            }
        }
        uses
    }

    fn resolve(&self, from: &Path, path: &[String], depth: usize) -> Option<Target> {
        let mut target = Target::Module(from.clone());
        for (place, name) in path.iter().enumerate() {
            let Target::Module(module) = &target else { break };
            target = match name.as_str() {
                "crate" => Target::Module(Path::new()),
                "self" => continue,
                "super" => Target::Module(module.split_last()?.1.to_vec()),
                _ => match self.look_up(module, name, place + 1 == path.len(), depth) {
                    None if place == 0 && path.len() > 1 => Target::External(path.to_vec()),
                    found => found?,
                },
            };
        }
        Some(target)
    }

    fn look_up(&self, path: &Path, name: &String, is_last: bool, depth: usize) -> Option<Target> {
        // Globs can lead in a circle.
        let module: &Module = self.0.get(path).filter(|_| depth < 8)?;
        let child: Path = [path.clone(), vec![name.clone()]].concat();
        let is_child: bool = self.0.contains_key(&child);
        if module.definitions.contains(name) && (is_last || !is_child) {
            return Some(Target::Item(path.clone()));
        }
        if let Some(import) = module.imports.get(name).filter(|_| is_last || !is_child) {
            return self.resolve(path, import, depth + 1);
        }
        if is_child {
            return Some(Target::Module(child));
        }
        module.globs.iter().filter(|glob| glob[0] != *name).find_map(|glob| {
            let is_own: bool =
                ["crate", "super"].contains(&glob[0].as_str()) || self.0.contains_key(&[path, &glob[..1]].concat());
            let Target::Module(source) = self.resolve(path, is_own.then_some(glob)?, depth + 1)? else { return None };
            self.look_up(&source, name, is_last, depth + 1)
        })
    }
}

fn add_module(modules: &mut BTreeMap<Path, Module>, path: Path, items: Vec<Item>) {
    let mut module = Module::default();
    for item in items.into_iter().filter(|item| !item.to_token_stream().to_string().starts_with("# [cfg (test)]")) {
        let name = match &item {
            Item::Use(item) => {
                add_import(&mut module, Path::new(), &item.tree, matches!(item.vis, Visibility::Inherited));
                continue;
            }
            Item::Mod(item) => {
                if let Some((_, items)) = item.content.clone() {
                    add_module(modules, [path.clone(), vec![item.ident.to_string()]].concat(), items);
                }
                continue;
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Macro(item) => item.ident.as_ref(),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        module.definitions.extend(name.map(ToString::to_string));
        add_mentions(&mut module.mentions, item.to_token_stream());
    }
    modules.insert(path, module);
}

fn add_import(module: &mut Module, mut path: Path, tree: &UseTree, is_private: bool) {
    let (name, alias) = match tree {
        UseTree::Path(tree) => {
            path.push(tree.ident.to_string());
            return add_import(module, path, &tree.tree, is_private);
        }
        UseTree::Group(group) => {
            for tree in &group.items {
                add_import(module, path.clone(), tree, is_private);
            }
            return;
        }
        UseTree::Glob(_) => {
            // What a glob of this crate brings in is found name by name.
            if path[0] == "bevy" {
                module.mentions.insert(path.clone());
            }
            return module.globs.push(path);
        }
        UseTree::Name(tree) => (tree.ident.to_string(), None),
        UseTree::Rename(tree) => (tree.ident.to_string(), Some(tree.rename.to_string())),
    };
    path.extend(Some(name).filter(|name| name != "self"));
    if is_private {
        module.mentions.insert(path.clone());
    }
    module.imports.extend(alias.or(path.last().cloned()).map(|name| (name, path)));
}

/// It goes by tokens, and so sees into macros.
fn add_mentions(mentions: &mut BTreeSet<Path>, tokens: TokenStream) {
    let mut path = Path::new();
    let mut since_name = String::new();
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => since_name.push(mark.as_char()),
            TokenTree::Ident(name) => {
                if since_name != "::" {
                    mentions.insert(core::mem::take(&mut path));
                }
                // A field or a method is no path.
                if since_name != "." && (since_name != "::" || !path.is_empty()) {
                    path.push(name.to_string());
                }
                since_name.clear();
            }
            TokenTree::Group(group) => {
                mentions.insert(core::mem::take(&mut path));
                since_name.clear();
                add_mentions(mentions, group.stream());
            }
            TokenTree::Literal(_) => since_name.push(' '),
        }
    }
    mentions.insert(path);
    mentions.remove(&Path::new());
}
