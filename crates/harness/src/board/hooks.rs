//! The board in an agent's loop: a briefing when a session starts, a checkpoint before it forgets.

use std::sync::mpsc;
use std::time::Duration;

use baba_board::handoff::Checkpoint;
use baba_board::{Board, resume};
use baba_hooks::{Answer, Payload, Reply};

use super::Desk;
use crate::Workspace;

/// With the sensors' own start, this stays within what clients wait for a hook.
const TIME: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    /// Also the one that follows a compaction.
    SessionStart,
    BeforeCompaction,
}

impl Moment {
    pub fn of(payload: &Payload) -> Option<Self> {
        let is = |name: &str| payload.name.eq_ignore_ascii_case(name);
        match () {
            () if is("SessionStart") => Some(Self::SessionStart),
            () if is("PreCompact") || is("PreCompress") => Some(Self::BeforeCompaction),
            () => None,
        }
    }

    pub fn reply(self, workspace: &Workspace) -> Reply {
        let place = &workspace.place;
        let mut upwards = place.cwd.ancestors().take_while(|dir| dir.starts_with(&place.root));
        let nearest = upwards.find(|dir| Board::exists(dir));
        let Some(root) = nearest.or(Board::exists(&place.root).then_some(&place.root)) else {
            return Reply::default();
        };
        let (desk, (done, outcome)) = (Desk::open(root, place.home.clone()), mpsc::channel());
        std::thread::spawn(move || done.send(self.act(&desk).map_err(|error| error.to_string())));
        match outcome.recv_timeout(TIME).unwrap_or_else(|_| Err("it took too long".into())) {
            Ok(answer) => Reply { answer, ..Reply::default() },
            Err(cause) => Reply {
                notices: vec![format!("baba could not use the board: {cause}")],
                ..Reply::default()
            },
        }
    }

    fn act(self, desk: &Desk) -> baba_board::Result<Answer> {
        if self == Self::BeforeCompaction {
            desk.checkpoint(&Checkpoint { is_automatic: true, ..Checkpoint::default() })?;
            return Ok(Answer::NoObjection);
        }
        let briefing = desk.resume(resume::DEFAULT_TOKENS)?;
        Ok(Answer::Feedback(format!("From this repository's task board:\n{}", briefing.text)))
    }
}
