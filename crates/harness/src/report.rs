//! What `fix` cannot honestly close, and the questions that only a person or an agent can answer.

use baba_guides::Skipped;
use baba_guides::markdown::{code, code_list};
use baba_profile::{Kind, Origin, ci_files};
use baba_repo::settings::Job;
use baba_repo::{Snapshot, secret};
use baba_score::Assessment;

use crate::Survey;

pub const REPORT_FILE: &str = ".matryoshka/scan-report.md";
pub(crate) const NAME: &str = "scan-report.md";

/// What the repository has although the check for it fails. Its usual advice would be untrue.
fn uncounted(
    check: &str,
    survey: &Survey<'_>,
    preview: &Snapshot,
    checks_commits: bool,
) -> Option<String> {
    let exists = |job| Some(format!("{} exists", code(survey.profile.command(job)?)));
    let runs_in_ci = |job| {
        let run = survey.profile.command(job)?;
        let own_part = run.rsplit(" && ").next()?;
        let has_it = |file: &&str| preview.read(file).is_ok_and(|text| text.contains(own_part));
        ci_files(preview).iter().any(has_it).then(|| format!("CI runs {}", code(run)))
    };
    match check {
        "SNS-01" => exists(Job::Test),
        "SNS-02" => exists(Job::Lint),
        "SNS-03" => exists(Job::Typecheck),
        "SNS-04" => exists(Job::Format),
        "SNS-05" => {
            let mut projects = survey.profile.projects.iter();
            projects
                .any(|project| baba_guides::has_tests(preview, project))
                .then(|| "There are tests".to_owned())
        }
        "CI-01" => ci_files(preview).first().map(|file| format!("{file} exists")),
        "CI-02" => runs_in_ci(Job::Test),
        "CI-03" => runs_in_ci(Job::Lint).or_else(|| runs_in_ci(Job::Typecheck)),
        "CI-04" => checks_commits.then(|| "The pre-commit check exists".to_owned()),
        _ => None,
    }
}

pub(crate) fn remaining(
    survey: &Survey<'_>,
    preview: &Snapshot,
    after: &Assessment,
    checks_commits: bool,
    mut notes: Vec<String>,
) -> Vec<String> {
    notes.extend(
        survey
            .profile
            .findings
            .iter()
            .map(|finding| format!("Repair {}: {}.", finding.place(), finding.message)),
    );
    let gaps: Vec<_> = after.checks.iter().filter(|check| check.is_gap()).collect();
    // A check that only waits for another is the same piece of work.
    let first_steps =
        gaps.iter().filter(|check| !gaps.iter().any(|other| Some(other.id) == check.needs));
    notes.extend(first_steps.map(|check| {
        let advice = uncounted(check.id, survey, preview, checks_commits).map_or_else(
            || check.remediation.to_owned(),
            |what| format!("{what}, but not in a form that the score counts."),
        );
        format!("{} ({}): {advice}", check.title, check.id)
    }));
    notes
}

pub(crate) fn questions(survey: &Survey<'_>) -> Vec<String> {
    let (profile, map) = (&survey.profile, &survey.map);
    let titles = |kind| {
        profile
            .libraries(|found| found == kind)
            .iter()
            .map(|library| library.title)
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut questions = Vec::new();
    for job in [Job::Test, Job::Lint] {
        if profile.command(job).is_none() && !survey.settings.commands.contains_key(&job) {
            let name = job.name();
            questions.push(format!("No {name} command was found. If there is one, set `{name}` under `[commands]` in `matryoshka.toml`."));
        }
    }
    let untried = profile.commands.iter().filter(|(job, c)| {
        c.origin == Origin::Default && **job != Job::Install && **job != Job::Format
    });
    let untried: Vec<_> = untried.map(|(_, command)| &command.run).collect();
    if !untried.is_empty() {
        questions.push(format!(
            "Do these pass on a clean checkout: {}? They are each tool's usual command, and were not run. Correct any under `[commands]` in `matryoshka.toml`.",
            code_list(untried)
        ));
    }
    let database = titles(Kind::Database);
    if !database.is_empty() && database != "SQLite" {
        questions.push(format!("Do the tests need a running {database}? If so, say how to start it in the testing skill, and give CI the service."));
    }
    if let Some(route) = map.routes.first() {
        let auth = titles(Kind::Auth);
        let known = if auth.is_empty() {
            "No auth library was found".to_owned()
        } else {
            format!("It uses {auth}")
        };
        questions.push(format!("Which routes are meant to be public, and what protects the others? {known}. Start at {}, and put the answer in the backend skill.", code(&route.file)));
    }
    if let Some(model) = map.models.first() {
        questions.push(format!(
            "Which rules about the data does the schema not enforce (units, ownership, allowed state changes)? Start at {} in {}, and put them in the database skill.",
            code(&model.name), code(&model.file)
        ));
    }
    questions.push("Which files are generated, or must not change without asking? Give each one line in `AGENTS.md`.".into());
    questions
}

pub(crate) fn task(questions: &[String]) -> String {
    let listed: String = questions.iter().map(|question| format!("- {question}\n")).collect();
    let text = format!(
        "Answer the open questions about this repository\n\nAnswer from the code and by running commands. Write down \
         only what you confirmed, briefly, where each question says. You cannot change `matryoshka.toml`: name \
         such settings, and what only a maintainer can know, in your last message.\n\n{listed}"
    );
    secret::mask(&text).into_owned()
}

pub(crate) fn render(
    survey: &Survey<'_>,
    after: &Assessment,
    remaining: &[String],
    skipped: &[Skipped],
) -> String {
    let (level, score) = (&after.level, after.score);
    let mut text = format!(
        "# What is left after `baba fix`\n\nThe repository is at L{} {}, with {} of {} points.\n\n\
         Answer from the code, and ask a maintainer where it does not tell. Write down only what you confirmed, \
         and add no empty test, linter or licence for its points. Finish with `baba agents check` and `baba scan`.\n",
        level.index, level.name, score.earned, score.max
    );
    let skipped = skipped
        .iter()
        .map(|skipped| format!("{}: {}.", code(&skipped.path), skipped.reason))
        .collect();
    for (title, items) in
        [("Questions", questions(survey)), ("To do", remaining.to_vec()), ("Not written", skipped)]
    {
        if !items.is_empty() {
            text += &format!("\n## {title}\n\n");
            text.extend(
                items.iter().map(|item| format!("- {}\n", item.replace(char::is_control, " "))),
            );
        }
    }
    secret::mask(&text).into_owned()
}
