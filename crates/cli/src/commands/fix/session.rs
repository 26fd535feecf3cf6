//! The steps that every writing command shares: recover, plan, show, ask, apply.

use baba_harness::{Depth, Fix, Options, Survey};
use baba_repo::plan;
use baba_score::Config;
use serde::Serialize;

use super::view;
use crate::failure::Failure;
use crate::page::Page;
use crate::target::{Reach, Repository, Target};
use crate::ui::Ui;
use crate::{Global, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    /// With no terminal to ask at, nothing is written.
    Ask,
    DryRun,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Success,
    Unchanged,
    Planned,
    Declined,
}

impl Status {
    pub fn outcome(self) -> Outcome {
        if self == Self::Declined { Outcome::Failed } else { Outcome::Fine }
    }
}

pub struct Session<'a> {
    pub repository: Repository,
    consent: Consent,
    ui: &'a Ui,
}

impl<'a> Session<'a> {
    pub fn open(
        target: &Target,
        consent: Consent,
        global: &Global,
        ui: &'a Ui,
    ) -> Result<Self, Failure> {
        let root = target.root()?;
        // A plan made on top of half of another would take our own files for the team's.
        if plan::was_interrupted(&root)? {
            let agreed = match consent {
                Consent::Given => true,
                Consent::Ask => {
                    ui.confirm("The last run was interrupted. Take it back first?") == Some(true)
                }
                Consent::DryRun => false,
            };
            if !agreed {
                let hint = "`baba fix --undo` takes it back, and `baba fix --yes` starts it again";
                return Err(Failure::refusal("the last run was interrupted").hint(hint));
            }
            if plan::recover(&root)?.is_some() {
                ui.note("Took back the interrupted run.");
            }
        }
        Ok(Self { repository: target.open(Reach::IgnoredToo, global, ui)?, consent, ui })
    }

    pub fn survey(&self) -> Survey<'_> {
        self.repository.survey(Depth::Map, self.ui)
    }

    pub fn plan(&self, survey: &Survey<'_>, options: &Options) -> Result<Fix, Failure> {
        Ok(Fix::plan(survey, &Config::load(&self.repository.snapshot)?, options)?)
    }

    /// Shows the plan and, with consent, applies it. JSON is left to the caller.
    pub fn settle(&self, fix: &Fix) -> Result<Status, Failure> {
        let show =
            |page: Page| if self.ui.wants_json() { Ok(()) } else { self.ui.print(&page.finish()) };
        let will_ask = self.consent == Consent::Ask && !fix.plan.is_empty() && self.ui.can_ask();
        let mut page = Page::default();
        if self.consent == Consent::DryRun {
            view::diff(&mut page, &fix.plan);
        }
        if will_ask {
            view::plan(&mut page, fix, "Plan");
            show(std::mem::take(&mut page))?;
            if self.ui.confirm("\nApply this plan?") != Some(true) {
                self.ui.note("Nothing was written. `--dry-run` shows the diff.");
                return Ok(Status::Declined);
            }
        }
        let applies = will_ask || self.consent == Consent::Given;
        if applies {
            fix.apply()?;
        }
        let status = match (fix.plan.is_empty(), applies) {
            (true, _) => Status::Unchanged,
            (false, true) => Status::Success,
            (false, false) => Status::Planned,
        };
        if !will_ask {
            view::plan(&mut page, fix, if applies { "Written" } else { "Plan" });
        }
        view::outlook(&mut page, fix, status, applies);
        show(page)?;
        Ok(status)
    }
}
