//! The names that a file would have if nothing had been [`Moved`](crate::engine::Moved).

use crate::engine::context::Context;
use crate::languages::Access;
use crate::text::path::{FullPath, within};
use crate::text::path_glob::Reach;

/// `real` is the path of `access` with its symlinks resolved.
pub fn usual_names(context: &Context, access: &Access, real: &FullPath) -> Vec<FullPath> {
    let Context {
        place, locations, ..
    } = context;
    if place.moved.is_empty() {
        return Vec::new();
    }
    let mut spellings = vec![access.path.to_string(), real.to_string()];
    // A worktree has its own copy of a folder that was moved within the project.
    let in_project = locations.relative(real);
    spellings.extend(in_project.map(|rest| place.root.join(rest).to_string()));
    if !access.path.is_known() {
        let written = context.analysis.show(access.path.as_str());
        let from_variable = written.find('$').and_then(|start| written.get(start..));
        spellings.extend(from_variable.map(|path| path.replace(['{', '}', '"'], "")));
    }

    let mut names = Vec::new();
    for moved in &place.moved {
        let mut places = vec![
            moved.actual.to_string(),
            locations.real(&moved.actual).to_string(),
        ];
        let in_project = place.relative(&moved.actual);
        places.extend(in_project.map(|rest| place.root.join(rest).to_string()));
        places.extend(moved.by_variable.clone());
        for actual in &places {
            for path in &spellings {
                let rest = rest_below(actual, path, access);
                names.extend(rest.and_then(|rest| match &moved.only {
                    None => Some(moved.usual.join(&rest)),
                    Some(glob) => {
                        is_among(context, glob, &rest, access).then(|| moved.usual.clone())
                    }
                }));
            }
        }
    }
    names
}

fn is_among(context: &Context, glob: &str, rest: &str, access: &Access) -> bool {
    let reach = Reach {
        wildcards: access.glob,
        tree: access.tree,
    };
    match rest {
        "" => access.tree,
        _ => context
            .operand_globs
            .matches(&glob.to_lowercase(), rest, reach),
    }
}

/// `path` from `folder`. With `rm -r` on a path that holds the folder, that is all of it.
fn rest_below(folder: &str, path: &str, access: &Access) -> Option<String> {
    let (folder, path) = (folder.to_lowercase(), path.to_lowercase());
    match within(&folder, &path) {
        Some(rest) => Some(rest.to_owned()),
        None => (access.tree && within(&path, &folder).is_some()).then(String::new),
    }
}
