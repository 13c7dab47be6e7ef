//! What the fuzzers drive. Each entry takes any bytes, starts no process, and must neither panic
//! nor hang.

use crate::app::pipeline::Pipeline;
use crate::app::testing::{place, policy, source};
use crate::client;
use crate::engine::{Call, Outcome, Verdict};
use crate::languages::manifests::{self, Disk};
use crate::languages::{Start, analyse, analyse_either, sql};
use crate::lint::Machine;
use crate::policy::Policy;
use crate::rulebook::program::SqlDialect;

use crate::text::path::FullPath;

thread_local! {
    static EVERY_PACK: Pipeline =
        Pipeline::new(policy("enable = ['strict', 'secrets', 'scratch', 'workflow']"));
}

fn judge_with_every_pack(call: &Call) -> Result<Verdict, String> {
    EVERY_PACK.with(|pipeline| pipeline.simulate(call, &place()))
}

/// A payload that can be judged gets an exit status that clients understand.
pub fn payload(bytes: &[u8]) {
    if let Ok(request) = client::read(bytes, None, None)
        && let Ok(verdict) = judge_with_every_pack(&request.call)
    {
        let reply = request.reply(&request.answer(&verdict));
        assert!(matches!(reply.status, 0 | 2));
    }
}

/// Every script gets a verdict.
pub fn shell(bytes: &[u8]) {
    let call = Call::shell(&String::from_utf8_lossy(bytes));
    assert!(judge_with_every_pack(&call).is_ok());
}

/// Every PowerShell script gets a verdict. Read as either shell, its files have their commands.
pub fn powershell(bytes: &[u8]) {
    let script = String::from_utf8_lossy(bytes);
    let call = Call::tool("PowerShell", serde_json::json!({ "command": script }));
    assert!(judge_with_every_pack(&call).is_ok());
    EVERY_PACK.with(|pipeline| {
        let (tables, root) = (&*pipeline.policy().whole.tables, place().root);
        let either = analyse_either(&script, &Start::new(&root, None), tables);
        let mut files = either.files.iter();
        assert!(files.all(|file| file.commands.end <= either.commands.len()));
    });
}

/// Every dialect reads any text, and nothing that follows a statement hides it.
pub fn sql(bytes: &[u8]) {
    use SqlDialect::{GoogleSql, MySql, Postgres, Sqlite, TSql};
    let text = format!("DROP TABLE a;{}", String::from_utf8_lossy(bytes));
    let known = [Postgres, MySql, Sqlite, TSql, GoogleSql].map(Some);
    for dialect in known.into_iter().chain([None]) {
        let statements = sql::read(&text, dialect);
        assert!(statements.iter().any(|one| one.matches("drop table a")));
    }
}

/// Every diagnostic points into its file, and no untrusted rulebook lifts a built-in denial.
pub fn rulebook(bytes: &[u8]) {
    let source = source(bytes);
    let trusted = Pipeline::new(Policy::new(vec![source.clone()]));
    for diagnostic in trusted.lint(&place(), &Machine::default()) {
        assert!(diagnostic.document.text.get(diagnostic.range).is_some());
    }
    let call = Call::shell("acme deploy --env prod > .env; rm -rf ~");
    assert!(trusted.simulate(&call, &place()).is_ok());

    let untrusted = Pipeline::new(Policy::distrusting(vec![source]));
    let verdict = untrusted.simulate(&call, &place());
    assert!(verdict.is_ok_and(|verdict| verdict.outcome() == Outcome::Deny));
}

/// The same bytes are a Makefile, a justfile, git's settings and a workspace's manifests.
pub fn manifests(bytes: &[u8]) {
    struct Everywhere(String);

    impl Disk for Everywhere {
        fn read(&self, _path: &FullPath) -> Option<String> {
            Some(self.0.clone())
        }

        fn files_matching(&self, glob: &FullPath) -> Vec<FullPath> {
            vec![glob.clone()]
        }

        fn home(&self) -> Option<&FullPath> {
            None
        }
    }

    let disk = Everywhere(String::from_utf8_lossy(bytes).into_owned());
    let script = "make; make a b=c; just; just a b; npm run a; pnpm -F a a; git a";
    EVERY_PACK.with(|pipeline| {
        let tables = &*pipeline.policy().whole.tables;
        for command in analyse(script, &Start::new(&place().root, None), tables).commands {
            assert!(manifests::tasks(&command, tables, &disk).len() <= manifests::MOST_TASKS);
        }
    });
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_seeds_and_past_findings_still_hold() {
        let targets = [
            ("payload", super::payload as fn(&[u8])),
            ("shell", super::shell),
            ("powershell", super::powershell),
            ("sql", super::sql),
            ("manifests", super::manifests),
            ("rulebook", super::rulebook),
        ];
        for (name, target) in targets {
            let folder = format!("{}/tests/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"));
            let seeds: Vec<_> = fs::read_dir(folder).unwrap().collect();
            assert!(!seeds.is_empty());
            for seed in seeds {
                target(&fs::read(seed.unwrap().path()).unwrap());
            }
        }
    }
}
