//! Spans as the official OTLP schema reads them, from the file and from a server on loopback.
#![cfg(test)]

mod collector;
mod export;
mod file;
mod run;
mod settings;
