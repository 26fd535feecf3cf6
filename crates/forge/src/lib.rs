//! GitHub and Gitea, over a blocking client. The token goes to one origin, and into no message.

mod address;
mod app;
mod client;
mod destination;
mod error;
mod issues;
mod labels;
mod limits;
mod pulls;
mod remote;
mod server;

pub use crate::address::{ApiUrl, Kind, Repository};
pub use crate::client::Access;
pub use crate::destination::{Destination, Servers};
pub use crate::error::{ForgeError, Result};
pub use crate::issues::{Issue, IssueChange, IssueState, Issues, Label, NewIssue};
pub use crate::pulls::{NewPull, Pulls};
pub use crate::remote::Remote;
