//! HANDOFF.md and ROADMAP.md: the JSON for people to read, between markers in files of their own.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use baba_repo::text::{self, Text};
use serde::Serialize;

use crate::store::read_text;
use crate::{Board, BoardError, Draft, Result, Status, Task, excerpt, query};

pub const HANDOFF: &str = "HANDOFF.md";
pub const ROADMAP: &str = "ROADMAP.md";
const START: &str = "<!-- baba board: start. Generated from .project/ by `baba board render`. -->";
const START_SIGN: &str = "<!-- baba board: start";
const END: &str = "<!-- baba board: end -->";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// There is no such file, or it has no markers.
    Absent,
    Current,
    Drifted,
}

pub struct Projection {
    pub file: &'static str,
    pub state: State,
    pub exists: bool,
    wanted: Vec<u8>,
}

/// What lies between the markers. `Err` is the line of a marker that lacks its partner.
pub(crate) fn block(text: &str) -> std::result::Result<Option<Range<usize>>, usize> {
    let mut markers = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if line.starts_with(START_SIGN) || line.trim_end() == END {
            markers.push((line.starts_with(START_SIGN), offset..offset + line.len()));
        }
        offset += line.len();
    }
    match &markers[..] {
        [] => Ok(None),
        [(true, start), (false, end)] => Ok(Some(start.end..end.start)),
        [.., (_, last)] => Err(text::line_at(text, last.start)),
    }
}

/// For a HANDOFF.md or ROADMAP.md, what people wrote in it. Rendering does not change that.
pub(crate) fn peoples_text(file: &std::path::Path) -> Option<String> {
    let name = file.file_name()?;
    [HANDOFF, ROADMAP].iter().any(|own| name.eq_ignore_ascii_case(own)).then_some(())?;
    let mut text = read_text(camino::Utf8Path::from_path(file)?).ok()??.content;
    if let Some(generated) = block(&text).ok()? {
        text.replace_range(generated, "");
    }
    let is_ours = |line: &&str| {
        line.starts_with(START_SIGN) || ["", END, "# Handoff", "# Roadmap"].contains(line)
    };
    Some(text.lines().filter(|line| !is_ours(line)).collect::<Vec<_>>().join("\n"))
}

/// One line of Markdown that shows `text`, and is no marker, link or tag.
pub fn escape(text: &str, chars: usize) -> String {
    let line = excerpt(text, chars).replace(char::is_control, "\u{fffd}");
    let has_whole_spans = line.matches('`').count().is_multiple_of(2)
        && !line.contains("``")
        && !line.contains("\\`");
    let mut escaped = String::new();
    let mut is_code = false;
    for (at, c) in line.char_indices() {
        is_code ^= c == '`' && has_whole_spans;
        let is_active = "\\<[]*".contains(c)
            || c == '`' && !has_whole_spans
            || at == 0 && "#>-+|~=".contains(c);
        escaped.extend((is_active && !is_code).then_some('\\').into_iter().chain([c]));
    }
    escaped
}

fn task_line(task: &Task) -> String {
    let rank = task.stated_priority().map(|rank| format!(" (p{rank})")).unwrap_or_default();
    format!("- {}{rank}: {}\n", escape(&task.id, 120), escape(&task.description, 200))
}

impl Board {
    /// It says only what `handoff.json` does, so it drifts only with that.
    fn handoff_text(&self) -> Result<String> {
        let handoff = self.handoff()?;
        if handoff.context.is_empty() {
            return Ok("No handoff has been written.\n".into());
        }
        let mut text = format!(
            "{}\n\nWritten {}.\n",
            escape(&handoff.context, 4000),
            escape(&handoff.timestamp, 40)
        );
        for (title, items) in [
            ("Focus", &handoff.current_tasks),
            ("Next", &handoff.next_actions),
            ("Blockers", &handoff.blockers),
            ("Open questions", &handoff.open_questions),
            ("Files in flux", &handoff.files_in_flux),
            ("Checked", &handoff.recent_validation),
        ] {
            if !items.is_empty() {
                let list: String =
                    items.iter().map(|item| format!("- {}\n", escape(item, 400))).collect();
                let _ = write!(text, "\n## {title}\n\n{list}");
            }
        }
        Ok(text)
    }

    /// Direction, without daily state: starting or noting a task changes nothing here.
    fn roadmap_text(&self) -> Result<String> {
        let mut milestones: BTreeMap<(bool, &str), Vec<&Task>> = BTreeMap::new();
        let live = self.tasks()?;
        let archived =
            self.archived_tasks()?.all().iter().filter(|task| live.get(&task.id).is_none());
        for task in
            live.all().iter().chain(archived).filter(|task| task.status != Status::Cancelled)
        {
            milestones.entry((task.milestone.is_empty(), &task.milestone)).or_default().push(task);
        }
        let mut sections = Vec::new();
        for ((is_loose, name), mut tasks) in milestones {
            let total = tasks.len();
            tasks.retain(|task| !task.status.is_closed());
            query::sort(&mut tasks);
            let title = match is_loose {
                true => "No milestone".into(),
                false => format!("{} ({} of {total} done)", escape(name, 120), total - tasks.len()),
            };
            let list: String = tasks.iter().map(|task| task_line(task)).collect();
            sections.extend((!tasks.is_empty()).then(|| format!("## {title}\n\n{list}")));
        }
        Ok(if sections.is_empty() { "No task is open.\n".into() } else { sections.join("\n") })
    }

    pub fn projections(&self) -> Result<[Projection; 2]> {
        Ok([
            self.project(HANDOFF, "Handoff", &self.handoff_text()?)?,
            self.project(ROADMAP, "Roadmap", &self.roadmap_text()?)?,
        ])
    }

    fn project(&self, file: &'static str, title: &str, body: &str) -> Result<Projection> {
        // A file that differs only in letter case would collide with ours on macOS or Windows.
        let path = self.projection_path(file);
        let old = read_text(&path).map_err(BoardError::io(file))?;
        let exists = old.is_some();
        let old = old.unwrap_or(Text { content: format!("# {title}\n"), ..Text::default() });
        let newline = text::newline(&old.content);
        let body = format!("\n{body}\n").replace('\n', newline);
        let found = block(&old.content).map_err(|line| BoardError::Damaged {
            file: file.into(),
            line,
            cause: "its `baba board` markers are not one start and one end".into(),
        })?;
        let mut content = old.content.clone();
        let state = match found {
            Some(range) => {
                content.replace_range(range, &body);
                if content == old.content { State::Current } else { State::Drifted }
            }
            None => {
                let gap =
                    if content.ends_with('\n') { newline.to_owned() } else { newline.repeat(2) };
                content += &format!("{gap}{START}{newline}{body}{END}{newline}");
                State::Absent
            }
        };
        Ok(Projection { file, state, exists, wanted: old.encode(&content) })
    }

    fn projection_path(&self, file: &str) -> camino::Utf8PathBuf {
        let own = self.root().join(file);
        let mut others = self.root().read_dir_utf8().into_iter().flatten().flatten();
        let variant = || others.find(|entry| entry.file_name().eq_ignore_ascii_case(file));
        (!own.exists()).then(variant).flatten().map_or(own, |entry| entry.into_path())
    }
}

impl Draft {
    /// Brings the `wanted` projections up to date, and gives the names of those that changed.
    pub fn render(&mut self, wanted: impl Fn(&Projection) -> bool) -> Result<Vec<&'static str>> {
        let mut written = Vec::new();
        for projection in
            self.projections()?.iter().filter(|p| p.state != State::Current && wanted(p))
        {
            let path = self.projection_path(projection.file);
            self.folder
                .replace_file(&path, &projection.wanted)
                .map_err(BoardError::io(projection.file))?;
            written.push(projection.file);
        }
        Ok(written)
    }
}
