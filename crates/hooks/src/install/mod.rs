//! Puts our hooks into the settings of each client, and takes them out again.
