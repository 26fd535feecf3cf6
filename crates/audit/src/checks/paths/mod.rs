//! `dead-path` and `dead-skills`: the files and folders that a guide names.

mod mention;
mod shape;

use std::collections::{HashMap, HashSet};

use baba_repo::path;

use self::mention::{Form, Mention};
pub use self::shape::{is_file_name, is_output, path_in};
use super::{Context, Found, Life, Problem, suggest};
use crate::cues::{is_crossed_out, is_placeholder};
use crate::guide::{Guide, Kind, SKILL_FILE, in_skill_root};
use crate::rule::{DEAD_PATH, DEAD_SKILLS};
use crate::tree::{self, Tree};

/// The folders that a skill keeps beside its SKILL.md.
const SKILL_DIRS: [&str; 3] = ["references/", "scripts/", "assets/"];
/// A file with one of these after its name is the model of one that each person makes.
const MODELS: [&str; 4] = [".example", ".sample", ".template", ".dist"];

/// Where a guide's paths may start.
pub struct Origin<'g> {
    guide: &'g Guide,
    bases: Vec<&'g str>,
}

/// The path without the `./` and `../` at its start, and the slashes at its ends.
pub fn bare(entry: &str) -> &str {
    let mut entry = entry.trim_matches('/');
    while let Some(rest) = entry.strip_prefix("./").or(entry.strip_prefix("../")) {
        entry = rest;
    }
    entry
}

/// The folder of the skill that a path leads to or into, as written.
fn skill_of(entry: &str) -> Option<&str> {
    let entry = entry.trim_end_matches('/');
    if let Some((_, rest)) = in_skill_root(entry) {
        return Some(&entry[..entry.len() - rest.len() + rest.find('/').unwrap_or(rest.len())]);
    }
    let is_flat = bare(path::parent(entry)) == "skills" && shape::is_document(entry);
    let folder = entry.strip_suffix(SKILL_FILE).and_then(|dir| dir.strip_suffix('/'));
    folder.or(is_flat.then_some(entry))
}

impl<'g> Origin<'g> {
    pub fn of(guide: &'g Guide) -> Self {
        Self { guide, bases: guide.bases() }
    }

    pub fn places<'s>(&'s self, entry: &'s str) -> impl Iterator<Item = String> + 's {
        self.bases.iter().filter_map(|base| path::resolve(base, entry))
    }

    fn reaches(&self, tree: &Tree<'_>, entry: &str) -> bool {
        self.places(entry).any(|place| tree.holds(&place))
    }

    /// Whether it is there, from any folder that the writer may have had in mind.
    pub fn finds(&self, tree: &Tree<'_>, entry: &str) -> bool {
        self.reaches(tree, entry) || tree.holds_anywhere(bare(entry))
    }

    /// Whether its absence from git says nothing.
    fn is_unseen(&self, tree: &Tree<'_>, entry: &str) -> bool {
        self.places(entry).next().is_none()
            || self.places(entry).any(|place| tree.is_unseen(&place))
            || MODELS.iter().any(|model| self.reaches(tree, &format!("{entry}{model}")))
    }

    /// What is known of a path in prose or in a command, its sentence aside.
    pub fn life(&self, tree: &Tree<'_>, entry: &str) -> Life {
        if self.finds(tree, entry) || self.is_unseen(tree, entry) {
            return Life::Living;
        }
        let name = bare(entry);
        let first = name.split('/').next().unwrap_or_default();
        let is_anchored = name.contains('/')
            && self.reaches(tree, &entry[..entry.find(first).unwrap_or(0) + first.len()]);
        let is_claimed = if self.guide.is_portable {
            let own = path::join(path::parent(&self.guide.path), first);
            SKILL_DIRS.iter().any(|dir| name.starts_with(dir)) && tree.holds(&own)
        } else if is_anchored {
            // Not `models/user.save`, a function, nor `io/ioutil`, another package.
            is_file_name(name)
                || entry.ends_with('/')
                || !path::name(name).contains('.') && shape::is_source_dir(first)
        } else {
            let entry = entry.trim_start_matches("./");
            skill_of(entry).is_some() || entry.contains('/') && shape::is_unmistakable(entry)
        };
        if is_claimed && !is_output(name) && !is_placeholder(name) {
            Life::Dead
        } else {
            Life::Doubtful
        }
    }

    /// A link or import is followed as written, so it must lead from the file or a folder above.
    fn life_of_address(&self, tree: &Tree<'_>, mention: &Mention) -> Life {
        let entry = &mention.path;
        let is_page = || self.reaches(tree, &format!("{entry}.md"));
        let leaves = path::resolve(path::parent(&self.guide.path), entry).is_none();
        if leaves || self.reaches(tree, entry) || is_page() || self.is_unseen(tree, entry) {
            return Life::Living;
        }
        let first = bare(entry).split('/').next().unwrap_or_default();
        let is_anchored = bare(entry).contains('/') && self.reaches(tree, first);
        let is_explicit = entry.starts_with("./") || entry.starts_with("../");
        let is_claimed = match mention.form {
            // `@name` is also a team, a package or a decorator.
            Form::Import => {
                shape::is_document(entry) || is_explicit || is_anchored && is_file_name(entry)
            }
            // From the root, it is as often a page of a site.
            _ if entry.starts_with('/') => is_anchored && is_file_name(entry),
            _ if first.contains('.')
                && !first.starts_with('.')
                && entry.contains('/')
                && !is_explicit =>
            {
                false
            }
            _ => {
                is_file_name(entry)
                    || is_anchored
                    || entry.ends_with('/')
                    || first.chars().all(|c| c.is_uppercase()) && first.len() > 4
            }
        };
        if is_claimed && !is_output(entry) && !is_placeholder(bare(entry)) {
            Life::Dead
        } else {
            Life::Doubtful
        }
    }

    /// The living path that `entry` most likely meant.
    pub fn nearest<'t>(&self, tree: &Tree<'t>, entry: &str) -> Option<&'t str> {
        let beside = self.places(entry).find(|place| tree.holds(path::parent(place)));
        tree.nearest(&beside.unwrap_or_else(|| bare(entry).to_owned()))
    }
}

pub fn check(cx: &Context<'_>, guide: &Guide, skills: &[&Guide], found: &mut Found) {
    let (origin, document) = (Origin::of(guide), &guide.document);
    let mut lives = HashMap::new();
    let mut absent = Vec::new();
    let mut announced = HashSet::new();
    let mentions = mention::all(guide);
    for mention in &mentions {
        let is_address = matches!(mention.form, Form::Link | Form::Import);
        let mut life =
            *lives.entry((&mention.path, mention.form)).or_insert_with(|| match is_address {
                true => origin.life_of_address(&cx.tree, mention),
                false => origin.life(&cx.tree, &mention.path),
            });
        if life == Life::Living {
            continue;
        }
        let (around, entry) = (document.around(mention.range.start), &mention.path);
        if !is_address {
            let is_reading = around.says_to_read();
            let is_skill = skill_of(entry).is_some();
            let is_to_come = if is_skill { around.announces_skill() } else { around.announces() };
            if is_to_come && !is_reading {
                announced.insert(bare(entry));
            }
            let is_page = is_reading && shape::is_document(entry) && !entry.contains('/');
            if is_page && guide.kind != Kind::Skill && !is_placeholder(entry) && !is_output(entry) {
                life = Life::Dead;
            }
            if around.disclaims() || is_crossed_out(&guide.text, mention.range.start) {
                continue;
            }
            let may_be_ref = !is_file_name(entry) && around.is_about_refs();
            let is_lone_folder = entry.ends_with('/') && !bare(entry).contains('/');
            if around.is_example() || may_be_ref || is_lone_folder && !around.locates() {
                life = Life::Doubtful;
            }
        }
        absent.push((mention, is_address, life));
    }

    for (mention, is_address, life) in absent {
        let entry = &mention.path;
        let is_announced = path::ancestors(bare(entry)).any(|above| announced.contains(above));
        let life = if is_announced && !is_address { Life::Doubtful } else { life };
        let was_a_path = |former: &Tree<'_>| !guide.is_portable && origin.reaches(former, entry);
        if cx.reports(life, was_a_path) && !found.is_full(&DEAD_PATH) {
            found.add(mention.range.clone(), problem(cx, &origin, mention, skills));
        }
    }
    named_skills(cx, guide, skills, found);
}

fn problem(cx: &Context<'_>, origin: &Origin<'_>, mention: &Mention, skills: &[&Guide]) -> Problem {
    let entry = &mention.path;
    let is_gone = |skill: &&str| entry.ends_with(SKILL_FILE) || !origin.reaches(&cx.tree, skill);
    if let Some(skill) = skill_of(entry).filter(is_gone) {
        let name = tree::stem(path::name(skill));
        let nearest = nearest_skill(&cx.tree, name, skills).map(|skill| skill.path.as_str());
        let message = format!("there is no skill at `{entry}`");
        return Problem::new(
            &DEAD_SKILLS,
            bare(entry),
            message,
            suggest(nearest, "remove the pointer"),
        );
    }
    let message = match mention.form {
        Form::Link => format!("the link leads to `{entry}`, which does not exist"),
        Form::Import => format!("the import of `{entry}` finds no file"),
        Form::Quoted => format!("`{entry}` does not exist"),
    };
    let remedy = suggest(origin.nearest(&cx.tree, entry), "remove the mention");
    Problem::new(&DEAD_PATH, bare(entry), message, remedy)
}

fn nearest_skill<'g>(tree: &Tree<'_>, name: &str, skills: &[&'g Guide]) -> Option<&'g Guide> {
    tree.may_compare(skills.len() * 20).then_some(())?;
    let nearest = tree::nearest(name, skills.iter().map(|skill| skill.folder.as_str()))?;
    skills.iter().find(|skill| skill.folder == nearest).copied()
}

/// "The `release` skill" may be one of the user's own, so without a likely successor it is a warning,
/// and only in a repository that keeps skills.
fn named_skills(cx: &Context<'_>, guide: &Guide, skills: &[&Guide], found: &mut Found) {
    let living: HashSet<_> = skills.iter().map(|skill| skill.folder.as_str()).collect();
    for span in guide.document.code.iter().filter(|_| !guide.is_portable) {
        let name = span.text.trim_start_matches(['$', '/']);
        let is_name = name.len() > 2
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        let around = guide.document.around(span.range.start);
        if !is_name
            || living.contains(name)
            || !(around.calls_it_a_skill() || span.text.starts_with('$') && name.contains('-'))
            || around.disclaims()
            || around.announces()
        {
            continue;
        }
        let nearest = nearest_skill(&cx.tree, name, skills).map(|skill| skill.folder.as_str());
        let is_expected_here =
            !skills.is_empty() && !around.says_it_is_installed() && !is_placeholder(name);
        let is_dead = (nearest.is_some() || is_expected_here) && !around.is_example();
        let was_here =
            |former: &Tree<'_>| former.holds_anywhere(&format!("skills/{name}/{SKILL_FILE}"));
        if cx.reports(if is_dead { Life::Dead } else { Life::Doubtful }, was_here) {
            let message = format!("this repository has no skill called `{name}`");
            let problem =
                Problem::new(&DEAD_SKILLS, name, message, suggest(nearest, "remove the pointer"));
            let is_sure = nearest.is_some() || cx.former.as_ref().is_some_and(was_here);
            found.add(span.range.clone(), if is_sure { problem } else { problem.warning() });
        }
    }
}
