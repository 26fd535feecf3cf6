//! Completing tasks: gates are rerun where asked, and each task is then judged on the tree as it stands.

use std::collections::BTreeMap;
use std::time::Duration;

use baba_board::evidence::{Closer, Standing, rationale};
use baba_board::{Board, BoardError, Packet, Result, Status, Task, Verification};

use super::{Desk, GATE_TIME, Gate};

/// Whoever is behind a request, and what they can be asked or shown.
pub trait Attendant {
    /// Whether a gate that was never approved may run now.
    fn allows(&self, _gate: &Gate) -> bool {
        false
    }

    fn running(&self, _command: &str) {}

    fn ran(&self, _record: &Verification) {}

    /// The name of the person who has read the packet and closes the task.
    fn closes(&self, _packet: &Packet) -> Option<String> {
        None
    }
}

/// No one can be asked, so only approved gates run and no strategic task closes.
pub struct Unattended;

impl Attendant for Unattended {}

#[derive(Debug, Clone)]
pub struct Completion {
    /// Run each gate that has no pass on this tree.
    pub verify: bool,
    pub limit: Duration,
    /// Its kind, if one is given, and its text.
    pub rationale: Option<(Option<String>, String)>,
}

impl Default for Completion {
    fn default() -> Self {
        Self { verify: false, limit: GATE_TIME, rationale: None }
    }
}

pub enum Closing {
    Completed(Task),
    /// It is strategic and has its evidence.
    Waiting(Task, Box<Packet>),
    Refused {
        id: String,
        cause: BoardError,
    },
}

impl Desk {
    /// The task's gate, if it may run.
    pub fn permitted_gate(&self, task: &Task, attendant: &dyn Attendant) -> Result<String> {
        let gate = self.gate_of(task)?;
        if gate.is_approved || attendant.allows(&gate) {
            return Ok(gate.command);
        }
        let shown = baba_board::shown_command(&gate.command);
        Err(BoardError::refused(
            "gate-not-approved",
            format!("the gate of {} is {shown:?}, which this user has not approved", task.id),
            format!("the user can read it, and approve it with `baba board trust {}`", task.id),
        ))
    }

    /// One outcome for each task, in order. One that is refused does not hold the others back.
    pub fn complete(
        &self,
        given: &[String],
        completion: &Completion,
        attendant: &dyn Attendant,
    ) -> Result<Vec<Closing>> {
        let (board, mut ids) = (self.board(), Vec::new());
        for given in given {
            let id = &board.find(given)?.id;
            ids.extend((!ids.contains(id)).then(|| id.clone()));
        }
        if let Some((kind, text)) = &completion.rationale {
            Board::edit(&self.root, |draft| {
                ids.iter().try_for_each(|id| draft.explain(id, kind.as_deref(), text).map(drop))
            })?;
        }
        let mut refusals = BTreeMap::new();
        if completion.verify {
            self.rerun(&ids, |_| true, completion.limit, attendant, &mut refusals)?;
            // A later gate may have left files behind, which makes an earlier one's evidence stale.
            let is_overtaken = |standing: Standing<'_>| matches!(standing, Standing::Stale(r) if r.changed_meanwhile.is_empty());
            if ids.len() > 1 {
                self.rerun(&ids, is_overtaken, completion.limit, attendant, &mut refusals)?;
            }
        }
        self.close(&ids, refusals, attendant)
    }

    /// Tasks that share a gate share one run of it.
    fn rerun(
        &self,
        ids: &[String],
        is_due: impl Fn(Standing<'_>) -> bool,
        limit: Duration,
        attendant: &dyn Attendant,
        refusals: &mut BTreeMap<String, BoardError>,
    ) -> Result<()> {
        let (board, now) = (self.board(), self.circumstances()?);
        let mut runs: Vec<(String, Vec<&str>)> = Vec::new();
        for id in ids {
            let task = board.find(id)?;
            let standing = board.standing(task, &now)?;
            if task.status.is_closed()
                || refusals.contains_key(id)
                || matches!(standing, Standing::Proven(_))
                || !is_due(standing)
            {
                continue;
            }
            match self.permitted_gate(task, attendant) {
                Ok(command) => match runs.iter_mut().find(|(known, _)| *known == command) {
                    Some((_, sharing)) => sharing.push(id),
                    None => runs.push((command, vec![id])),
                },
                Err(cause) => drop(refusals.insert(id.clone(), cause)),
            }
        }
        for (command, ids) in runs {
            attendant.running(&command);
            self.verify(&ids, &command, limit)?
                .iter()
                .take(1)
                .for_each(|record| attendant.ran(record));
        }
        Ok(())
    }

    /// The tree is read once, and the board written once, however many tasks there are.
    fn close(
        &self,
        ids: &[String],
        mut refusals: BTreeMap<String, BoardError>,
        attendant: &dyn Attendant,
    ) -> Result<Vec<Closing>> {
        let (board, mut now, mut pending) = (self.board(), self.circumstances()?, Vec::new());
        for id in ids.iter().filter(|id| !refusals.contains_key(*id)) {
            let task = board.find(id)?;
            let sensitivity = rationale::found(task, &self.root);
            let packet = task
                .strategic
                .then(|| board.packet(task, &now, sensitivity.as_ref()))
                .transpose()?;
            let ripe = packet
                .as_ref()
                .filter(|packet| !task.status.is_closed() && packet.blocker.is_none());
            let closer = ripe
                .and_then(|packet| attendant.closes(packet))
                .map_or(Closer::Unattended, Closer::Person);
            if closer != Closer::Unattended {
                // The question may have stood for hours.
                now = self.circumstances()?;
            }
            pending.push((id, sensitivity, closer, packet));
        }
        let mut closed = BTreeMap::new();
        Board::edit(&self.root, |draft| {
            // One that is completed may be what another waits for.
            loop {
                let count = closed.len();
                for (id, sensitivity, closer, packet) in &mut pending {
                    if closed.contains_key(*id) {
                        continue;
                    }
                    match draft.complete(id, &now, sensitivity.as_ref(), closer) {
                        Ok(task) => drop(closed.insert(*id, (task, packet.take()))),
                        Err(cause @ BoardError::Refused(_)) => {
                            drop(refusals.insert((*id).clone(), cause))
                        }
                        Err(other) => return Err(other),
                    }
                }
                if closed.len() == count {
                    return Ok(());
                }
            }
        })?;
        let outcome = |id: &String| match closed.remove(id) {
            Some((task, _)) if task.status == Status::Completed => Ok(Closing::Completed(task)),
            Some((task, packet)) => {
                let packet = packet.map_or_else(|| board.packet(&task, &now, None), Ok)?;
                Ok(Closing::Waiting(task, Box::new(packet)))
            }
            None => {
                let cause = refusals
                    .remove(id)
                    .unwrap_or_else(|| unreachable!("each task was closed or refused"));
                Ok(Closing::Refused { id: id.clone(), cause })
            }
        };
        ids.iter().map(outcome).collect()
    }
}
