use super::{check, labels, only, outline, tree};

#[test]
fn modules() {
    check(
        r#"
--- core/Cargo.toml
[package]
name = "shop-core"
--- core/src/lib.rs
macro_rules! cfg_net { ($($item:item)*) => { $($item)* } }
cfg_net! { //> cfg_net
    pub mod net;
}
#[path = "sys/unix.rs"]
mod imp;
pub use net::{self as network, send::*};
fn root() {}
--- core/src/net.rs
pub mod send;
pub use self::send::send as post;
--- core/src/net/send.rs
pub fn send() { crate::imp::open(); } //> open
--- core/src/sys/unix.rs
pub fn open() { super::root(); } //> root
mod tests {
    use super::*;
    fn f(root: fn()) { assert!(matches!(open(), ())); root(); } //> open
}
--- app/src/main.rs
use shop_core::{network::post, send};
fn main() { post(); send(); std::fs::open(); } //> send send
"#,
    );
}

#[test]
fn types() {
    check(
        r#"
--- src/lib.rs
use std::sync::{Arc, Mutex};
struct Job { run: bool }
impl Job {
    fn new() -> Self { Self::load().unwrap() } //> Job.load
    fn load() -> Result<Self> { todo!() }
    fn run(&self) {}
    async fn next(&self) -> Option<Box<Job>> { None }
}
type Result<T> = std::result::Result<T, ()>;
struct Handle<T>(T);
impl<T> std::ops::Deref for Handle<T> {
    type Target = T;
    fn deref(&self) -> &T { &self.0 }
}
enum State { Busy { job: Job }, Done(u8, Job) }
fn with<F>(f: F) where F: FnOnce(&Job) {}
async fn f(shared: Arc<Mutex<Vec<Job>>>, handle: Handle<Job>, state: State) {
    Job::load()?.next().await?.run(); //> Job.load Job.next Job.run
    for job in shared.lock().unwrap().iter() { job.run(); } //> Job.run
    handle.run(); //> Job.run
    Arc::new(Job::new()).clone().run(); //> Job.new Job.run
    with(|job| job.run()); //> with Job.run
    handle.next().await.map(|job| job.run()); //> Job.next Job.run
    match state {
        State::Busy { job } => job.run(), //> Job.run
        State::Done(_, job) => job.run(), //> Job.run
    }
}
"#,
    );
}

#[test]
fn macros_and_associated_types() {
    check(
        r#"
--- src/lib.rs
struct Job;
impl Job { fn new() -> Job { Job } fn run(&self) {} }
trait Source { type Item; }
trait Print { fn print(&self); }
impl Source for Job { type Item = Job; }
struct Queue<S: Source> { head: Option<S::Item> }
thread_local!(static JOB: Job = Job::new()); //> Job.new
fn show<S: Source>(item: S::Item) where S::Item: Print { item.print(); } //> ~Print.print
async fn f(queue: Queue<Job>, job: Job) {
    queue.head.unwrap().run(); //> Job.run
    JOB.with(|job| job.run()); //> Job.run
    select! {
        _ = job.run() => { Job::new(); } //> Job.run Job.new
        Some(x) = job.run(), if true => Job::new(), //> Job.run Job.new
    }
    json!({ "a": Job::new(), "b": [job.run()] }); //> Job.new Job.run
    info!(name = %job.run(), "{}", Job::new()); //> Job.run Job.new
    assert!(matches!(job.run(), Some(x) if job.run())); //> Job.run Job.run
}
"#,
    );
}

const TRAITS: &str = r#"
--- src/lib.rs
trait Read { fn read(&self); fn skip(&self) { self.read() } } //> Read.read
trait ReadExt: Read { fn all(&self) {} }
impl<R: Read> ReadExt for R {}
struct File;
impl Read for File { fn read(&self) {} }
fn f<R: Read>(file: File, any: R, boxed: Box<dyn Read>) {
    file.read(); file.skip(); //> File.read Read.skip
    any.read(); boxed.read(); //> Read.read Read.read
    file.all(); //> ~ReadExt.all
}
"#;

#[test]
fn traits() {
    check(TRAITS);
    let tree = tree(TRAITS);
    let graph = tree.graph();
    assert_eq!(labels(&graph, graph.bases(only(&graph, "File"))), ["Read"]);
    assert_eq!(labels(&graph, graph.subtypes(only(&graph, "Read"))), ["ReadExt", "File"]);
}

#[test]
fn symbols() {
    let text = "impl<'a, T> Run for &'a Job<T> {\n    cfg_x! { fn run() {} }\n}\nmod tests {\n    #[tokio::test]\n    // Slow.\n    #[ignore]\n    async fn runs() {}\n}\n";
    let expected = ["method Job.run 2-2", "module tests 4-9", "function tests.runs 5-8 test"];
    assert_eq!(outline("a.rs", text), expected);
}
