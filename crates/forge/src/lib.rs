//! GitHub and Gitea, over a blocking client. The token goes to one origin, and into no message.

mod address;
mod client;
mod error;
mod issues;
mod labels;
mod limits;

pub use crate::address::{ApiUrl, Kind, Repository};
pub use crate::client::Access;
pub use crate::error::{ForgeError, Result};
pub use crate::issues::{Issue, IssueChange, IssueState, Issues, Label, NewIssue};
