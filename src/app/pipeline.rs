//! The one way from a project and a call to a verdict, which every command takes.
//!
//! The steps are: load the layers, filter an untrusted project, choose a world, judge, consult the
//! session's memory, and write the journal. The commands differ only in the world, and in that
//! nothing but a real call is remembered.
//!
//! | Command  | Method                   | World                             | Memory, journal |
//! | -------- | ------------------------ | --------------------------------- | --------------- |
//! | `hook`   | [`Pipeline::answer`]     | the machine, which runs programs  | yes             |
//! | `check`  | [`Pipeline::preview`]    | the machine, only looked at       | no              |
//! | `replay` | [`Pipeline::simulate`]   | simulated                         | no              |
//! | `lint`   | [`Pipeline::lint`]       | simulated, as each example has it | no              |

use std::path::Path;
use std::time::Duration;

use super::explain::Explanation;
use super::memory::Memory;
use super::visited::Visited;
use super::{keeping, moved, record, registration, workspace};
use crate::client::{self, Answer, Request, settings};
use crate::engine::{Call, ParsedCall, Place, SimulatedWorld, Verdict, World, judge};
use crate::host::files;
use crate::host::project::{POLICIES, Project};
use crate::host::session::Session;
use crate::host::trust::{self, Trust};
use crate::host::world::{Permission, RealWorld};
use crate::lint::{self, Machine};
use crate::policy::Policy;
use crate::rulebook::{Diagnostic, Layer};

/// All programs together end well before the client gives up on the hook and runs the call.
const PROGRAMS_TIME: Duration = Duration::from_secs(settings::TIMEOUT - 60);

/// Whether a project has to be trusted before its whole rulebook is loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrustFilter {
    /// For a hook that the project itself registers: whoever runs it has accepted the project.
    Off,
    /// For a user-wide hook, which also fires in a repository that was cloned a moment ago.
    On,
}

pub struct Pipeline {
    policy: Policy,
    /// What the user is told about the policy, once in a session.
    notices: Vec<String>,
    visited: Option<Visited>,
    /// It answers where nothing may run, and notes what it was asked for.
    simulated: SimulatedWorld,
    /// A preview computes declared facts.
    is_live: bool,
}

impl Pipeline {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy: policy.without_expired(jiff::Timestamp::now),
            notices: Vec::new(),
            visited: None,
            simulated: SimulatedWorld::default(),
            is_live: false,
        }
    }

    /// With the whole rulebook of `project`, trusted or not, for a command that a person types.
    pub fn whole(project: &Project) -> Self {
        let mut pipeline = Self::new(workspace::policy(project));
        let root = project.root.clone();
        pipeline.simulated.read_text = Box::new(move |path| files::read_text(&root.join(path)));
        pipeline
    }

    /// For `check --live`. Where a client's hook would distrust `project`, so does this.
    pub fn live(project: &Project) -> Self {
        let mut pipeline = Self::whole(project);
        let mut clients = client::ALL.into_iter();
        if clients.any(|client| registration::distrusts(client, project)) {
            let as_trusted =
                workspace::around_as_trusted(&project.root, project.named_folder.as_deref());
            pipeline.policy = Self::load(as_trusted, TrustFilter::On).policy;
            let left_out = "the project's facts and exceptions, until you run `qpolicy trust`";
            pipeline
                .simulated
                .not_run
                .get_mut()
                .insert(left_out.to_owned());
        }
        Self {
            is_live: true,
            ..pipeline
        }
    }

    /// It takes the project so that the hook does not pay for a copy of its files.
    pub fn load(project: Project, filter: TrustFilter) -> Self {
        let mut notices = Vec::new();
        let mut distrusted = Vec::new();
        for (above, rulebook) in project.rulebooks().enumerate() {
            for source in rulebook.sources.iter().filter(|source| source.is_foreign()) {
                let name = &source.document.name;
                notices.push(format!(
                    "{name} has no key of a rulebook, so it is skipped."
                ));
            }
            if let Some(cause) = cause_of_distrust(rulebook, filter) {
                let which = match rulebook.way_up.as_str() {
                    "" => "this project's rulebook".to_owned(),
                    way_up => format!("the rulebook {way_up}{POLICIES}"),
                };
                notices.push(format!(
                    "{which} {cause}, so only its ask and deny rules apply. \
                     Review it with `qpolicy trust`."
                ));
                distrusted.push(Layer::of_project(above));
            }
        }
        let sources = workspace::layers(project.into_layers());
        let policy = if distrusted.is_empty() {
            Policy::new(sources)
        } else {
            Policy::distrusting_only(sources, |layer| distrusted.contains(&layer))
        };
        if let Some(error) = policy.skipped.first() {
            notices.push(format!("a rulebook file is broken, so some of its rules are off: {error}. Run `qpolicy lint`."));
        }
        Self {
            notices,
            ..Self::new(policy)
        }
    }

    pub(super) fn visiting(mut self, visited: Option<Visited>) -> Self {
        self.notices.extend(visited.as_ref().map(Visited::notice));
        Self { visited, ..self }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Answers a call that an agent makes. The journal files it under the project `root`.
    pub fn answer(
        &self,
        request: &Request,
        place: &Place,
        session: &Session,
        root: &Path,
    ) -> Result<Answer, String> {
        let permission = Permission::RunPrograms {
            session,
            time_limit: PROGRAMS_TIME,
        };
        let memory = Memory::new(&request.call, session);
        let mut world = real_world(place, permission);
        let mut verdict = self.judge(&memory.call(), place, &world)?;
        let mut notices = self.notices.clone();
        if let Err(error) = keeping::keep(&verdict, &request.call, place, &self.policy) {
            // The verdict counted on copies that are not there.
            world.give_up_keeping();
            verdict = self.judge(&memory.call(), place, &world)?;
            notices.push(format!("copies for `qpolicy undo` can't be kept: {error}."));
        }
        memory.update(&mut verdict, &notices);
        let answer = request.answer(&verdict);
        record::answer(request, &verdict, &answer, &self.policy, root);
        Ok(answer)
    }

    /// The verdict that the hook would give now, as far as it is known with nothing run.
    pub fn preview(&self, call: &Call, place: &Place) -> Result<Verdict, String> {
        self.judge(call, place, &self.look_only(place))
    }

    /// How [`Self::preview`] reads the call.
    pub fn explain(&self, call: &Call, place: &Place) -> Explanation {
        let parsed = ParsedCall::new(call, place, &self.policy.whole.tables);
        Explanation::of(call, &parsed.analysis)
    }

    /// The verdict from the policy alone, for a call that was made at another time or on another
    /// machine, of which today's disk says nothing.
    pub fn simulate(&self, call: &Call, place: &Place) -> Result<Verdict, String> {
        self.judge(call, place, &self.simulated)
    }

    /// Every diagnostic of the policy, also those that show only when its examples are judged.
    pub fn lint(&self, place: &Place, machine: &Machine) -> Vec<Diagnostic> {
        lint::lint(
            &self.policy,
            &moved::with_included(place, &self.policy),
            machine,
        )
    }

    /// The validators, facts and lookups that the previews and simulations so far have left out.
    pub fn not_run(&self) -> Vec<String> {
        self.simulated.not_run.borrow().iter().cloned().collect()
    }

    fn look_only<'a>(&'a self, place: &'a Place) -> RealWorld<'a> {
        let stand_in = &self.simulated;
        if self.is_live {
            let time_limit = PROGRAMS_TIME;
            return real_world(
                place,
                Permission::ComputeFacts {
                    stand_in,
                    time_limit,
                },
            );
        }
        real_world(place, Permission::LookOnly { stand_in })
    }

    fn judge(&self, call: &Call, place: &Place, world: &dyn World) -> Result<Verdict, String> {
        let place = &*moved::with_included(place, &self.policy);
        let mut verdict =
            judge(&self.policy, call, place, world).map_err(|error| error.to_string())?;
        if let Some(visited) = &self.visited {
            verdict.findings.extend(visited.findings(call, world));
            verdict.tidy();
        }
        Ok(verdict)
    }
}

fn real_world<'a>(place: &'a Place, permission: Permission<'a>) -> RealWorld<'a> {
    RealWorld::new(place.root.as_ref(), permission)
}

/// Why only a part of the project's rulebook is loaded, if that is so.
fn cause_of_distrust(project: &Project, filter: TrustFilter) -> Option<&'static str> {
    if filter == TrustFilter::Off || !project.has_rulebook() {
        return None;
    }
    match trust::of(project) {
        Trust::Trusted => None,
        Trust::Changed => Some("has changed since it was trusted"),
        Trust::Never => Some("is not trusted"),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde::Deserialize;

    use super::*;
    use crate::app::testing;

    /// A line of `tests/cases/*.jsonl`.
    #[derive(Debug, Deserialize)]
    struct Case {
        command: String,
        expect: String,
        rule: Option<String>,
    }

    fn corpus() -> Vec<Case> {
        let mut cases = Vec::new();
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|ending| ending == "jsonl") {
                for line in fs::read_to_string(path).unwrap().lines() {
                    cases.push(serde_json::from_str(line).unwrap());
                }
            }
        }
        cases
    }

    #[test]
    fn each_case_of_the_corpus_gets_its_verdict_by_its_rule() {
        let pipeline = Pipeline::new(Policy::new(Vec::new()));
        let cases = corpus();
        assert!(cases.len() > 1000, "only {} cases were found", cases.len());
        let mut wrong = Vec::new();
        for case in cases {
            let call = Call::shell(&case.command);
            let verdict = pipeline.simulate(&call, &testing::place()).unwrap();
            let rule = verdict.findings.first().map(|finding| &finding.rule);
            let outcome = verdict.outcome().word();
            if outcome != case.expect || rule != case.rule.as_ref() {
                wrong.push(format!("{outcome} by {rule:?} for {case:?}"));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn what_was_not_run_is_listed_once() {
        let pipeline = Pipeline::new(testing::policy(
            "rule.tested = { command = 'submit', validator = 'make test', decision = 'deny' }",
        ));
        let (call, place) = (Call::shell("submit"), testing::place());
        assert_eq!(pipeline.simulate(&call, &place).unwrap().decision(), None);
        assert_eq!(pipeline.preview(&call, &place).unwrap().decision(), None);
        assert_eq!(pipeline.not_run(), ["the validator `make test`"]);
    }
}
