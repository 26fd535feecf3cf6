//! The helper process, and our side of it.
//!
//! The helper's stdin is a socket. It brings the order and takes back the report, and in between
//! it is the tether: when our end closes, even because we were killed, the command is ended.

pub(crate) mod helper;
pub(crate) mod owner;
mod supervise;
pub(crate) mod watch;
mod wire;

/// The helper's only argument.
const FLAG: &str = "--sandbox-helper";

/// How the command ended, or why it did not start.
type Report = Result<crate::Ending, String>;
