//! The languages that go by scope and name.
