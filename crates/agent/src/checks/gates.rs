//! `wrap --strict` on the change, and the files that the policy protects.

use baba_guard::{Call, Decision};
use baba_harness::wrap::{self, Request, Wrap};
use baba_repo::Severity;
use baba_repo::git::Comparison;

use super::{Check, Verdict};
use crate::AgentError;
use crate::agent::{Agent, Halt};
use crate::site::Site;

impl Agent<'_> {
    pub(super) fn gates(&self, tree: &str) -> Result<Check, Halt> {
        self.events.busy("Running the gates");
        let is_granted = |rule: &String| self.options.yes || self.state().granted.contains(rule);
        let lines = self.site.objections(&self.state().report.base, tree, is_granted)?;
        Ok(Check {
            name: "wrap".into(),
            verdict: if lines.is_empty() { Verdict::Passed } else { Verdict::Failed },
            output: self.fit(self.events.mask(&lines.join("\n"))),
        })
    }
}

impl Site<'_> {
    /// To the change from `base` to `tree`, which is the one on the disk.
    pub fn objections(
        &self,
        base: &str,
        tree: &str,
        is_granted: impl Fn(&String) -> bool,
    ) -> Result<Vec<String>, AgentError> {
        let bench = &self.bench;
        let settings = &bench.workspace.settings;
        // A script can change what the guard would not let a tool change, such as the gates' own settings.
        let mut lines = Vec::new();
        let git = self.git();
        for file in git.differing(base, tree)? {
            let refusal =
                bench.workspace.policy.judge(&Call::Write(file.clone()), &bench.workspace.place);
            if let Some(refusal) = refusal
                .filter(|refusal| refusal.decision == Decision::Block || !is_granted(&refusal.rule))
            {
                lines.push(format!(
                    "{file} {}: {} Put it back as it was.",
                    refusal.rule, refusal.reason
                ));
            }
        }
        let snapshot = self.plot.host().walk(self.plot.root())?;
        let mut request = Request {
            comparison: Some(Comparison::Since(base.to_owned())),
            ..Request::everything(settings)
        };
        request.gates.include_tests = settings.wrap.include_tests;
        // Only advice, for which the whole graph would have to be built.
        request.gates.gates.retain(|gate| *gate != baba_gates::Gate::Duplicate);
        let found = match bench.is_worktree() {
            true => Wrap::run(&snapshot, &request, &wrap::baseline(&snapshot).unwrap_or_default())?,
            false => Wrap::of_edits(
                &snapshot,
                &request,
                git.edits(base, tree, baba_repo::MAX_DOCUMENT_BYTES)?,
            ),
        };
        lines.extend(
            found
                .findings
                .iter()
                .filter(|finding| finding.severity <= Severity::High)
                .map(baba_repo::Finding::sentence),
        );
        Ok(lines)
    }
}
