//! Asks git what one of its own commands would throw away.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::held;
use super::walk::{IsScratch, Walk};
use crate::engine::{Doomed, DoomedRef, RefKind, Unclear};
use crate::host::deadline::Deadline;
use crate::host::files;
use crate::host::git::{Git, NamedCommit};
use crate::host::worktrees::checkout_around;
use crate::languages::effects::{Base, Discard, Fate};
use crate::text::glob;

pub fn doomed_by_git(
    folder: &Path,
    what: &Discard,
    is_scratch: IsScratch,
    deadline: &Deadline,
) -> Doomed {
    // With no repository there, git fails. One that the script makes first holds nothing of value.
    let Ok(folder) = files::canonical(folder) else {
        return Doomed::unclear(Unclear::Words);
    };
    let Some(top) = checkout_around(&folder) else {
        return Doomed::unclear(Unclear::Git);
    };
    let repository = Repository {
        git: Git {
            folder: &folder,
            deadline,
        },
        top,
    };
    let doomed = match what {
        Discard::Changes {
            revision,
            otherwise,
            paths,
        } => repository.changes(revision.as_deref(), otherwise, paths),
        Discard::Untracked { paths, ignored_too } => {
            repository.untracked(paths, *ignored_too, is_scratch)
        }
        Discard::Branches(names) => repository.branches(names),
        Discard::Stash(name) => repository.stashes(name.as_deref()),
    };
    doomed.unwrap_or_else(Doomed::unclear)
}

struct Repository<'a> {
    git: Git<'a>,
    top: &'a Path,
}

impl Repository<'_> {
    fn changes(
        &self,
        revision: Option<&str>,
        otherwise: &Base,
        paths: &[String],
    ) -> Result<Doomed, Unclear> {
        // `git checkout main` names no file, and should not pay for a run of git.
        if !paths.iter().any(|path| self.could_name_files(path)) {
            return Ok(Doomed::default());
        }
        let base = match (revision, otherwise) {
            (Some(name), _) if self.is_revision(name) => Some(name),
            // It may be a branch that git is going to find on a remote.
            (Some(name), Base::Head) if !self.could_name_files(name) => return Err(Unclear::Git),
            (_, Base::Head) => Some("HEAD"),
            (_, Base::Index) => None,
        };
        let mut tracked = held::tracked(&self.git, self.top, paths)?;
        let submodules = Vec::from_iter(
            tracked
                .extract_if(.., |file| file.is_submodule())
                .map(|file| file.path),
        );
        let unchanged = held::unchanged(&self.git, &tracked)?;
        let mut changed = BTreeSet::from_iter(tracked.into_iter().map(|file| file.path));
        changed.retain(|path| !unchanged.contains(path));

        let (mut staged, mut replaced) = (BTreeSet::new(), BTreeSet::new());
        if let Some(base) = base {
            staged = self.differing_in_index("HEAD", paths)?;
            replaced = self.differing_in_index(base, paths)?;
        }
        let mut walk = Walk::new(Fate::Discarded, &|_| false, self.git.deadline);
        let mut all = changed
            .union(&replaced)
            .filter(|path| !submodules.contains(path));
        let walked = all.try_for_each(|path| walk.add_tree(self.in_the_way_of(path)));
        let mut doomed = walk.finish(walked);
        for file in &mut doomed.files {
            file.loses_index_copy = staged.contains(&file.path);
        }
        // After `git add a` and another edit, `a` has two versions that would be lost. Only the one in
        // the work tree is kept.
        if changed
            .intersection(&staged)
            .any(|path| replaced.contains(path))
        {
            doomed.doubt = doomed.doubt.or(Some(Unclear::PartlyStaged));
        }
        Ok(doomed)
    }

    fn could_name_files(&self, pathspec: &str) -> bool {
        pathspec.starts_with(':')
            || glob::has_wildcard(pathspec)
            || self
                .in_the_way_of(&self.git.folder.join(pathspec))
                .symlink_metadata()
                .is_ok()
    }

    fn is_revision(&self, name: &str) -> bool {
        let tree = format!("{name}^{{tree}}");
        let arguments = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &tree,
        ];
        self.git.run(&arguments).is_ok()
    }

    fn differing_in_index(
        &self,
        revision: &str,
        paths: &[String],
    ) -> Result<BTreeSet<PathBuf>, Unclear> {
        let mut arguments = vec!["diff-index", "--cached", "--name-only", "-z"];
        arguments.extend(["--end-of-options", revision, "--"]);
        arguments.extend(paths.iter().map(String::as_str));
        let listed = self.git.paths(&arguments)?.into_iter();
        Ok(listed.map(|path| self.top.join(path)).collect())
    }

    /// To write `a/b`, git removes a file or a link called `a`.
    fn in_the_way_of<'p>(&self, path: &'p Path) -> &'p Path {
        let below_top = path.ancestors().take_while(|above| *above != self.top);
        let is_no_folder =
            |above: &&Path| above.symlink_metadata().is_ok_and(|found| !found.is_dir());
        below_top.filter(is_no_folder).last().unwrap_or(path)
    }

    fn untracked(
        &self,
        paths: &[String],
        ignored_too: bool,
        is_scratch: IsScratch,
    ) -> Result<Doomed, Unclear> {
        let mut arguments = vec!["ls-files", "--others", "--directory", "--full-name", "-z"];
        arguments.extend((!ignored_too).then_some("--exclude-standard"));
        arguments.push("--");
        arguments.extend(paths.iter().map(String::as_str));
        let mut walk = Walk::new(Fate::Deleted, is_scratch, self.git.deadline);
        let mut listed = self.git.paths(&arguments)?.into_iter();
        // A folder is listed with a final `/`, which `components` drops.
        let walked =
            listed.try_for_each(|path| walk.add_tree(self.top.join(path).components().as_path()));
        Ok(walk.finish(walked))
    }

    fn branches(&self, names: &[String]) -> Result<Doomed, Unclear> {
        let refs = self.git.refs()?;
        let excluded = Vec::from_iter(
            names
                .iter()
                .map(|name| format!("--exclude=refs/heads/{name}")),
        );
        let mut doomed = Doomed::default();
        for name in names {
            let found = refs.iter().find(|one| one.branch() == Some(name));
            let Some(NamedCommit { commit, .. }) = found else {
                // `@{-1}` is the branch before this one.
                if name.contains('@') {
                    doomed.doubt = Some(Unclear::Words);
                }
                continue;
            };
            let mut arguments = vec!["rev-list", "--count", commit, "--not"];
            arguments.extend(excluded.iter().map(String::as_str));
            arguments.extend(["--glob=refs/*", "--"]);
            let count = self.git.lines(&arguments)?.concat().parse();
            doomed.refs.push(DoomedRef {
                repository: self.top.to_owned(),
                kind: RefKind::Branch,
                name: name.clone(),
                commit: commit.clone(),
                only_here: count.map_err(|_| Unclear::Git)?,
            });
        }
        Ok(doomed)
    }

    /// `name` is a number, or such as `stash@{1}`.
    fn stashes(&self, name: Option<&str>) -> Result<Doomed, Unclear> {
        let number = name.map(|name| {
            let in_braces = name
                .strip_prefix("stash@{")
                .and_then(|rest| rest.strip_suffix('}'));
            in_braces.unwrap_or(name).parse::<usize>()
        });
        let number = number.transpose().map_err(|_| Unclear::Words)?;
        let mut doomed = Doomed::default();
        for (index, NamedCommit { name, commit }) in self.git.stashes()?.into_iter().enumerate() {
            if number.is_none_or(|number| number == index) {
                doomed.refs.push(DoomedRef {
                    repository: self.top.to_owned(),
                    kind: RefKind::Stash,
                    name,
                    commit,
                    only_here: 1,
                });
            }
        }
        Ok(doomed)
    }
}
