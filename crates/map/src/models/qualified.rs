//! Ruby and PHP classes, which find their parent by its qualified name.

use std::collections::HashMap;

use crate::code::{Class, Expr};
use crate::sources::Sources;
use crate::{Controller, Map, Model};

const MAX_ANCESTORS: usize = 32;

/// The ancestor outside the repository, and the library to report.
const MODEL_ROOTS: &[(&str, &str)] = &[
    ("ActiveRecord::Base", "activerecord"),
    ("ApplicationRecord", "activerecord"),
    (r"Illuminate\Database\Eloquent\Model", "eloquent"),
    (r"Illuminate\Database\Eloquent\Relations\Pivot", "eloquent"),
    (r"Illuminate\Database\Eloquent\Relations\MorphPivot", "eloquent"),
    (r"Illuminate\Foundation\Auth\User", "eloquent"),
];

pub(super) fn collect(sources: &Sources<'_>, map: &mut Map) {
    let classes = || {
        sources.candidates().flat_map(|file| {
            let path = sources.files[file].path;
            sources.program(file).qualified_classes.iter().map(move |class| (path, class))
        })
    };
    // Ruby reopens classes, and only one of the places names the parent.
    let with_parent = classes().filter(|(_, class)| !class.bases.is_empty());
    let by_name: HashMap<_, _> =
        with_parent.map(|(_, class)| (class.name.as_str(), class)).collect();
    for (file, class) in classes().filter(|(_, class)| !class.is_abstract) {
        let root = root_of(class, &by_name).unwrap_or_default();
        let name = class.name.rsplit('\\').next().unwrap_or_default().to_owned();
        let inherited =
            MODEL_ROOTS.iter().find(|(name, _)| *name == root).map(|(_, library)| *library);
        let is_controller = root.starts_with("ActionController::")
            || (name.ends_with("Controller")
                && (root.ends_with("Controller") || file.contains("/Controllers/")));
        let (file, line) = (file.to_owned(), class.line);
        if let Some(library) =
            inherited.or(includes(class, "Mongoid::Document").then_some("mongoid"))
        {
            map.models.push(Model { name, file, line, library });
        } else if is_controller {
            map.controllers.push(Controller { name, file, line });
        }
    }
}

/// The first ancestor that the repository does not declare.
fn root_of<'a>(mut class: &'a Class, by_name: &HashMap<&str, &'a Class>) -> Option<&'a str> {
    for _ in 0..MAX_ANCESTORS {
        let mut names =
            class.bases.iter().filter_map(Expr::as_text).filter(|name| *name != class.name);
        match names.clone().find_map(|name| by_name.get(name)) {
            Some(parent) => class = parent,
            None => return names.next_back(),
        }
    }
    None
}

fn includes(class: &Class, module: &str) -> bool {
    class.body.iter().any(|statement| match statement {
        Expr::Call(call) => {
            call.name() == "include" && call.args.iter().any(|it| it.last_name() == Some(module))
        }
        _ => false,
    })
}
