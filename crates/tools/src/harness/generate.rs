//! `generate_agents`.

use baba_guides::{Skipped, TokenGuard};
use baba_harness::{Depth, Fix, Options, Survey};
use baba_profile::Archetype;
use baba_repo::plan::{self, Change};
use baba_score::Config;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::served::{Reach, Repository};
use crate::tool::Call;
use crate::{Effect, Served, ToolError, reply};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct GenerateAgents {
    /// A sub-project
    path: Option<String>,
    dry_run: bool,
    /// Start afresh: the team's text moves to a skill
    force: bool,
    max_tokens: Option<usize>,
    /// Write nothing if over maxTokens
    strict_token_guard: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    status: &'static str,
    archetype: Archetype,
    dry_run: bool,
    root_agents_path: Option<&'a str>,
    root_tokens: usize,
    token_guard: TokenGuard,
    changes: Vec<Change>,
    skipped: &'a [Skipped],
}

impl Call for GenerateAgents {
    const NAME: &str = "generate_agents";
    const DESCRIPTION: &str = "Write or refresh AGENTS.md, skills and client rules, keeping what \
                               people wrote. `baba fix --undo` takes it back.";
    const EFFECT: Effect = Effect::Rewrites;

    fn run(self, served: &Served) -> Result<String, ToolError> {
        let Repository { snapshot, settings } =
            &served.open(self.path.as_deref(), Reach::IgnoredToo)?;
        if plan::was_interrupted(snapshot.root())? {
            let remedy = "Ask the user to run `baba fix --undo`, then call again.";
            return Err(ToolError::with_remedy("the last run was interrupted", remedy));
        }
        let survey = Survey::of(snapshot, settings, Depth::Map);
        let options = Options::guides(settings, self.force, self.max_tokens);
        let fix = Fix::plan(&survey, &Config::load(snapshot)?, &options)?;
        let root_tokens = fix.loaded.as_ref().map_or(0, |loaded| loaded.tokens);
        let token_guard = TokenGuard::new(root_tokens, fix.max_tokens);
        if self.strict_token_guard && !token_guard.within_budget {
            return Err(ToolError::with_remedy(
                format!("AGENTS.md would be {root_tokens} tokens, over {}", fix.max_tokens),
                "Nothing was written. Raise maxTokens, or shorten the file.",
            ));
        }
        let status = match (fix.plan.is_empty(), self.dry_run) {
            (true, _) => "unchanged",
            (false, true) => "planned",
            (false, false) => fix.apply().map(|()| "success")?,
        };
        let document = Document {
            status,
            archetype: survey.profile.archetype,
            dry_run: self.dry_run,
            root_agents_path: fix.guide.as_deref(),
            root_tokens,
            token_guard,
            changes: fix.plan.changes(),
            skipped: &fix.skipped,
        };
        reply::paged_json(&document, &["changes", "skipped"], reply::page(None, 0, None))
    }
}
