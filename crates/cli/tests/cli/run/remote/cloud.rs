//! What the mocks of both makers share: machines that are throwaway folders, and really run commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{daytona, e2b};
use crate::loopback::{self, Request};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Maker {
    E2b,
    Daytona,
}

pub const MAKERS: [Maker; 2] = [Maker::E2b, Maker::Daytona];

/// Stands between a request and the mock's own answer, which it may ask for.
type Meddler = dyn Fn(&Request, &dyn Fn() -> Vec<u8>) -> Vec<u8> + Send + Sync;

pub struct Cloud {
    pub maker: Maker,
    pub key: String,
    /// The machines' `PATH`.
    pub path: Mutex<String>,
    /// Every request, whole.
    pub heard: Mutex<Vec<String>>,
    pub daytona: daytona::State,
    url: OnceLock<String>,
    machines: Mutex<Vec<Arc<Machine>>>,
    meddler: Mutex<Option<Arc<Meddler>>>,
    folder: TempDir,
}

pub struct Machine {
    pub id: String,
    pub home: PathBuf,
    /// The request that made it.
    pub wish: Value,
    pub is_destroyed: AtomicBool,
    pub renewals: AtomicU64,
    /// Raising it makes the token expire.
    pub tokens: AtomicU64,
    idempotency_key: Option<String>,
    path: String,
}

/// The mock. Its machines' folders go with it, which ends the commands that wait for that.
pub struct Served(Arc<Cloud>);

impl std::ops::Deref for Served {
    type Target = Cloud;

    fn deref(&self) -> &Cloud {
        &self.0
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.path());
    }
}

impl Cloud {
    pub fn start(maker: Maker) -> Served {
        let cloud = Arc::new(Self {
            maker,
            key: format!("{}_{}", if maker == Maker::E2b { "e2b" } else { "dtn" }, "5a".repeat(20)),
            path: Mutex::new("/usr/bin:/bin".into()),
            heard: Mutex::default(),
            daytona: daytona::State::default(),
            url: OnceLock::new(),
            machines: Mutex::default(),
            meddler: Mutex::default(),
            folder: tempfile::Builder::new().prefix("it's a cloud").tempdir().unwrap(),
        });
        let served = Arc::clone(&cloud);
        let url = loopback::serve_bytes(move |request| served.hear(request));
        cloud.url.set(url).unwrap();
        Served(cloud)
    }

    fn hear(&self, request: &Request) -> Vec<u8> {
        let body = String::from_utf8_lossy(&request.body);
        let whole = format!("{}\n{}\n\n{body}", request.line, request.headers.join("\n"));
        self.heard.lock().unwrap().push(whole);
        let answer = || match self.maker {
            Maker::E2b => e2b::answer(self, request),
            Maker::Daytona => daytona::answer(self, request),
        };
        let meddler = self.meddler.lock().unwrap().clone();
        meddler.map_or_else(answer, |meddler| meddler(request, &answer))
    }

    pub fn meddle(
        &self,
        meddler: impl Fn(&Request, &dyn Fn() -> Vec<u8>) -> Vec<u8> + Send + Sync + 'static,
    ) {
        *self.meddler.lock().unwrap() = Some(Arc::new(meddler));
    }

    pub fn url(&self) -> &str {
        self.url.get().unwrap()
    }

    pub fn name(&self) -> &'static str {
        if self.maker == Maker::E2b { "e2b" } else { "daytona" }
    }

    /// The makers' own variables, for us and for their SDKs. The key comes first.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let (key, url) = (self.key.clone(), self.url());
        match self.maker {
            Maker::E2b => vec![
                ("E2B_API_KEY", key),
                ("E2B_API_URL", url.into()),
                ("E2B_SANDBOX_URL", format!("{url}/machine")),
            ],
            Maker::Daytona => vec![("DAYTONA_API_KEY", key), ("DAYTONA_V2_API_URL", url.into())],
        }
    }

    /// Also says whether it is new, or the request a repetition.
    pub fn create(&self, request: &Request, is_online: bool) -> (Arc<Machine>, bool) {
        let mut machines = self.machines.lock().unwrap();
        let key = request.header("idempotency-key").map(str::to_owned);
        if let Some(made) = machines.iter().find(|m| key.is_some() && m.idempotency_key == key) {
            return (Arc::clone(made), false);
        }
        let id = format!("m{}", machines.len());
        let machine = Arc::new(Machine {
            home: self.folder.path().canonicalize().unwrap().join(&id),
            id,
            wish: request.json(),
            is_destroyed: false.into(),
            renewals: 0.into(),
            tokens: 0.into(),
            idempotency_key: key,
            path: self.path.lock().unwrap().clone(),
        });
        fs::create_dir(&machine.home).unwrap();
        machine.set_network(is_online);
        machines.push(Arc::clone(&machine));
        (machine, true)
    }

    pub fn machines(&self) -> Vec<Arc<Machine>> {
        self.machines.lock().unwrap().clone()
    }

    pub fn find(&self, id: &str) -> Option<Arc<Machine>> {
        self.machines().into_iter().find(|m| m.id == id && !m.is_destroyed.load(SeqCst))
    }

    /// How many machines were made, and how many of them are left.
    pub fn count(&self) -> (usize, usize) {
        let machines = self.machines();
        (machines.len(), machines.iter().filter(|m| !m.is_destroyed.load(SeqCst)).count())
    }
}

impl Machine {
    pub fn token(&self) -> String {
        format!("token-{}-{}", self.id, self.tokens.load(SeqCst))
    }

    /// No traffic is blocked: commands read the switch's position in `~/network`.
    pub fn set_network(&self, is_on: bool) {
        fs::write(self.home.join("network"), if is_on { "on\n" } else { "off\n" }).unwrap();
    }

    pub fn is_online(&self) -> bool {
        fs::read_to_string(self.home.join("network")).is_ok_and(|text| text == "on\n")
    }

    pub fn destroy(&self) {
        self.is_destroyed.store(true, SeqCst);
        let _ = fs::remove_dir_all(&self.home);
    }

    pub fn shell(&self, line: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", line]).current_dir(&self.home).stdin(Stdio::null());
        command.env_clear().env("HOME", &self.home).env("PATH", &self.path);
        command
    }

    pub fn run(&self, line: &str) -> Option<Output> {
        self.shell(line).output().ok()
    }

    /// Nothing outside its folder.
    fn file(&self, request: &Request) -> Option<PathBuf> {
        let path = self.home.join(query(request, "path")?);
        (path.starts_with(&self.home) && !path.iter().any(|name| name == "..")).then_some(path)
    }

    /// Takes the field `file` of a form. Returns its path and size.
    pub fn upload(&self, request: &Request) -> Option<(PathBuf, usize)> {
        let boundary = request.header("content-type")?.split_once("boundary=")?.1;
        let start = request.body.windows(4).position(|bytes| bytes == b"\r\n\r\n")? + 4;
        let (head, rest) = request.body.split_at(start);
        str::from_utf8(head).ok()?.find("name=\"file\"")?;
        let bytes = rest.strip_suffix(format!("\r\n--{boundary}--\r\n").as_bytes())?;
        let path = self.file(request)?;
        fs::create_dir_all(path.parent().unwrap_or(Path::new("/"))).ok()?;
        fs::write(&path, bytes).ok().map(|()| (path, bytes.len()))
    }

    pub fn download(&self, request: &Request) -> Vec<u8> {
        match self.file(request).and_then(|path| fs::read(path).ok()) {
            Some(bytes) => raw(200, "content-type: application/octet-stream\r\n", &bytes),
            None => refuse(404, "no such file"),
        }
    }
}

/// The method, and the parts of the path.
pub fn route(request: &Request) -> (&str, Vec<&str>) {
    let mut words = request.line.split([' ', '?']);
    (words.next().unwrap(), words.next().unwrap().split('/').skip(1).collect())
}

pub fn query(request: &Request, name: &str) -> Option<String> {
    let pairs = request.line.split(' ').nth(1)?.split_once('?')?.1;
    let value = pairs.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(percent_encoding::percent_decode_str(&value.replace('+', " ")).decode_utf8().ok()?.into())
}

pub fn raw(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status} -\r\nconnection: close\r\n{headers}");
    [format!("{head}content-length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

pub fn reply(status: u16, body: &Value) -> Vec<u8> {
    raw(status, "content-type: application/json\r\n", body.to_string().as_bytes())
}

pub fn refuse(status: u16, message: &str) -> Vec<u8> {
    reply(status, &json!({ "code": status, "message": message }))
}

pub fn base64(bytes: &[u8]) -> String {
    base64::Engine::encode(&base64::engine::general_purpose::STANDARD, bytes)
}
