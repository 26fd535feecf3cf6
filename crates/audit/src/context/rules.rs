//! Rules, which apply always or only to some files, and files that sit where no client looks.

use baba_guides::clients::RuleFolder;
use baba_repo::path;

use super::front_matter::FrontMatter;
use super::loader::{Found, Loader};
use super::reader::{Limit, Scope};
use super::report::{Cause, Hidden, Kind, Part};

enum Applies {
    Always,
    To(String),
    /// The model sees the description on every turn, and asks for the rest.
    WhenChosen(String),
    WhenNamed,
}

impl Scope {
    /// Why a rule with the right suffix, somewhere below `dir`, is never read.
    fn skips(self, found: &Found, dir: &str) -> Option<Hidden> {
        let (cause, reason, remedy) = match self {
            Self::AlwaysApply if !found.document.text.trim_start().starts_with("---") => (
                Cause::Malformed,
                "it skips a rule without front matter".to_owned(),
                "Give it `alwaysApply`, `globs` or a `description`.".to_owned(),
            ),
            Self::TopLevel if path::parent(&found.file) != dir => (
                Cause::Misplaced,
                format!("it reads no folder in {dir}"),
                format!("Move it to {dir}."),
            ),
            Self::TopLevel if found.document.front_matter().is_set("disabled") => (
                Cause::Excluded,
                "it is marked `disabled`".to_owned(),
                "Remove that line.".to_owned(),
            ),
            _ => return None,
        };
        Some(found.hidden(cause, reason, remedy))
    }

    fn of(self, header: &FrontMatter) -> Applies {
        let by_globs = |key| Some(header.globs(key).join(", ")).filter(|globs| !globs.is_empty());
        let by_globs = |key| by_globs(key).map(Applies::To);
        let chosen = || header.text("description").map(|text| Applies::WhenChosen(text.into()));
        let applies = match self {
            Self::Globs { key, everything } => {
                let is_narrow = !header.globs(key).iter().any(|glob| everything.contains(glob));
                by_globs(key).filter(|_| is_narrow).or(Some(Applies::Always))
            }
            Self::AlwaysApply if header.is_set("alwaysApply") => Some(Applies::Always),
            Self::AlwaysApply => by_globs("globs").or_else(chosen),
            Self::TopLevel => Some(Applies::Always),
            Self::Trigger => match header.text("trigger") {
                Some("always_on") | None => Some(Applies::Always),
                Some("glob") => by_globs("globs"),
                Some("model_decision") => chosen(),
                Some(_) => None,
            },
        };
        applies.unwrap_or(Applies::WhenNamed)
    }
}

impl Loader<'_> {
    /// Returns the Markdown files that are in a folder of rules without being named like one.
    pub fn load_rules(&mut self) -> Vec<(Found, RuleFolder)> {
        let mut misnamed = Vec::new();
        let reader = self.reader;
        let others = reader.listed.iter().map(|(_, folder)| &folder.dir).chain(reader.skills.roots);
        for (folder, scope) in reader.rules {
            for file in self.tree.below(folder.dir) {
                let is_top_level = matches!(scope, Scope::TopLevel);
                let is_plain = is_top_level && matches!(path::extension(&file), "markdown" | "txt");
                if (is_plain || matches!(path::extension(&file), "md" | "mdc"))
                    && !others.clone().any(|dir| path::strip(&file, dir).is_some())
                    && let Some(found) = self.find(&file)
                {
                    if !is_plain && !file.ends_with(folder.suffix) {
                        misnamed.push((found, *folder));
                    } else if let Some(skipped) = scope.skips(&found, folder.dir) {
                        // Earlier versions of these clients read such rules.
                        self.hide(&found, Hidden { mistake: false, ..skipped });
                    } else {
                        self.load_rule(&found, *scope);
                    }
                }
            }
        }
        misnamed
    }

    fn load_rule(&mut self, found: &Found, scope: Scope) {
        let when = match scope.of(found.document.front_matter()) {
            Applies::Always => None,
            Applies::To(globs) => Some(format!("working on {globs}")),
            Applies::WhenNamed => Some("you name it".to_owned()),
            Applies::WhenChosen(description) => {
                let tokens = baba_tokens::count(&description);
                self.add(found.item(Kind::Rule, Part::Header, tokens, None));
                Some("the model picks it".to_owned())
            }
        };
        let document = &found.document;
        if let Some(Limit::RuleCharacters(limit)) = self.reader.limit
            && let mut characters = document.saved.char_indices().filter(|(_, c)| *c != '\r')
            && let Some((kept, _)) = characters.nth(limit)
        {
            let reason = format!("it stops after {limit} characters of a rule");
            let loss = found.hidden(Cause::Cut, reason, "Split it into several rules.".into());
            return self.load_start(found, Kind::Rule, when.as_deref(), kept, loss);
        }
        self.load(found, Kind::Rule, when.as_deref());
    }

    pub fn note_misnamed_rules(&mut self, misnamed: Vec<(Found, RuleFolder)>) {
        if misnamed.is_empty() {
            return;
        }
        let said = self.said(|_| true);
        for (found, RuleFolder { dir, suffix }) in misnamed {
            let stem = found.file.rsplit_once('.').map_or("", |(stem, _)| stem);
            let renamed = format!("{}{suffix}", stem.trim_end_matches(".instruction"));
            // These describe the folder, or are rules in a form that some versions read.
            let is_no_rule = ["readme", "index", "rule", "agents", "claude"]
                .contains(&path::name(stem).to_lowercase().as_str());
            if is_no_rule {
                continue;
            }
            let mistake = self.find(&renamed).is_none()
                && !said.names_file(&found.file)
                && !said.repeats(&found.document);
            let reason = format!("in {dir} it reads only names that end in {suffix}");
            let remedy = format!("Rename it to {}.", path::name(&renamed));
            self.hide(&found, Hidden { mistake, ..found.hidden(Cause::Misplaced, reason, remedy) });
        }
    }

    pub fn note_misplaced(&mut self) {
        for (wrong, right) in self.reader.misplaced {
            let Some(found) = self.find(wrong) else { continue };
            let is_copy = |other: Found| other.document.text.trim() == found.document.text.trim();
            if !self.find(right).is_some_and(is_copy) {
                let reason = format!("it looks for {right} instead");
                let remedy = format!("Move what it holds to {right}.");
                self.hide(&found, found.hidden(Cause::Misplaced, reason, remedy));
            }
        }
    }
}
