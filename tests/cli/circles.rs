//! No two source files import each other, directly or through others.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::layers::sources;

/// A path such as `crate::nodes::Node`, in segments.
type Path = Vec<String>;

/// The paths that each module names, by the name that they have there.
struct Imports(BTreeMap<Path, Vec<(String, Path)>>);

#[test]
fn no_files_import_each_other() {
    let modules = sources("").into_iter().map(|(file, code)| {
        let name = file.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
        (if name == "lib" { "crate".into() } else { format!("crate::{name}") }, code)
    });
    assert_eq!(Imports::of(modules).circles(), BTreeSet::new());
}

#[test]
fn a_circle_is_found_through_groups_re_exports_and_paths_in_code() {
    let modules = [
        ("crate", "pub use crate::x::api::*;"),
        ("crate::x", "pub(crate) use self::b::B;"),
        ("crate::x::api", "pub use super::a::A;"),
        ("crate::x::a", "use super::{B as Renamed, d::{self, D}};"),
        ("crate::x::b", "fn b() { super::c::c() }"),
        ("crate::x::c", "use crate::A;"),
        ("crate::x::d", ""),
    ];
    let circles = Imports::of(modules.map(|(name, code)| (name.into(), code.into()))).circles();
    assert_eq!(circles, ["crate::x::a, crate::x::b, crate::x::c".to_owned()].into());
}

impl Imports {
    fn of(modules: impl IntoIterator<Item = (String, String)>) -> Self {
        let import = Regex::new(r"\buse ([\w:{},*\s]+);").unwrap();
        let path_in_code = Regex::new(r"\b(?:crate|super)(?:::\w+)+").unwrap();
        let imports = |code: &str| -> Vec<_> {
            let imported = import.captures_iter(code).flat_map(|found| expand(&found[1])).map(named);
            let rest = import.replace_all(code, "");
            imported.chain(path_in_code.find_iter(&rest).map(|path| (String::new(), segments(path.as_str())))).collect()
        };
        Self(modules.into_iter().map(|(name, code)| (segments(&name), imports(&code))).collect())
    }

    /// The module that defines what `path` means in `module`. Another crate's item counts as its own.
    fn resolve(&self, module: &[String], path: &[String]) -> Option<Path> {
        let Some((first, rest)) = path.split_first() else { return Some(module.into()) };
        let child = [module, std::slice::from_ref(first)].concat();
        match first.as_str() {
            "crate" => self.resolve(&module[..1], rest),
            "super" => self.resolve(module.split_last()?.1, rest),
            "self" | "*" => self.resolve(module, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            _ => match self.re_export(module, first) {
                Some((from, target)) => self.resolve(&from, &[target, rest].concat()),
                None => Some(module.into()),
            },
        }
    }

    /// The import that brings `name` into `module`, with the module that it is written in.
    fn re_export(&self, module: &[String], name: &str) -> Option<(Path, &[String])> {
        let imports = self.0.get(module)?;
        let direct = imports.iter().find(|(alias, path)| alias == name && path[0] != name);
        direct.map(|(_, path)| (module.into(), &path[..])).or_else(|| {
            let globs = imports.iter().filter(|(alias, path)| alias == "*" && path[0] == "crate");
            let sources = globs.map(|(_, path)| &path[..path.len() - 1]).filter(|source| *source != module);
            sources.into_iter().find_map(|source| self.re_export(source, name))
        })
    }

    /// Each set of modules that reach one another. A module may use its own submodules freely.
    fn circles(&self) -> BTreeSet<String> {
        let imported = |module: &Path| -> BTreeSet<Path> {
            let targets = self.0[module].iter().filter_map(|(_, path)| self.resolve(module, path));
            targets.filter(|target| !target.starts_with(module)).collect()
        };
        let edges: BTreeMap<_, _> = self.0.keys().map(|module| (module, imported(module))).collect();
        let reached_from = |module: &Path| {
            let (mut reached, mut queue) = (BTreeSet::new(), Vec::from_iter(&edges[module]));
            while let Some(next) = queue.pop() {
                if reached.insert(next) {
                    queue.extend(&edges[next]);
                }
            }
            reached
        };
        let reach: BTreeMap<_, _> = self.0.keys().map(|module| (module, reached_from(module))).collect();
        let circle = |module: &Path| {
            let members = reach[module].iter().filter(|other| reach[**other].contains(module));
            members.map(|member| member.join("::")).collect::<Vec<_>>().join(", ")
        };
        self.0.keys().map(circle).filter(|members| !members.is_empty()).collect()
    }
}

/// `a::{b, c::{d}}` as `a::b` and `a::c::d`.
fn expand(tree: &str) -> Vec<String> {
    let Some(close) = tree.find('}') else { return tree.split(',').map(|path| path.trim().into()).collect() };
    let open = tree[..close].rfind('{').unwrap();
    let start = tree[..open].rfind([',', '{']).map_or(0, |place| place + 1);
    let items = tree[open + 1..close].split(',').map(str::trim).filter(|item| !item.is_empty());
    let paths: Vec<_> = items.map(|item| format!("{}{item}", &tree[start..open])).collect();
    expand(&format!("{}{}{}", &tree[..start], paths.join(","), &tree[close + 1..]))
}

fn named(import: String) -> (String, Path) {
    let import = import.trim_end_matches("::self");
    let (path, name) = import.split_once(" as ").unwrap_or((import, import.rsplit("::").next().unwrap()));
    (name.into(), segments(path))
}

fn segments(path: &str) -> Path {
    path.split("::").map(Into::into).collect()
}
