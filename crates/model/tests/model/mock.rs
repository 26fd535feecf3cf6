//! An HTTP/1.1 server that answers as a test says, and keeps what it was asked.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;

#[derive(Clone)]
pub struct Asked {
    pub path: String,
    pub headers: HashMap<String, String>,
    /// Null for a `GET`.
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Answer {
    /// With 0, not even a head is sent.
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// Each is a chunk, and so a read of its own for the client.
    pub pieces: Vec<Vec<u8>>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Default)]
pub enum Ending {
    #[default]
    Proper,
    HangUp,
    /// Until the client hangs up.
    Stall,
}

impl Answer {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, pieces: vec![body.to_string().into_bytes()], ..Self::default() }
    }

    pub fn events(events: &[Value]) -> Self {
        Self::new(200, sse(events))
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn then(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }
}

/// A string stands for itself, as in `[DONE]`.
pub fn sse(events: &[Value]) -> String {
    let data = |event: &Value| event.as_str().map_or_else(|| event.to_string(), String::from);
    events.iter().map(|event| format!("data: {}\n\n", data(event))).collect()
}

#[derive(Default)]
pub struct Mock {
    pub url: String,
    pub asked: Mutex<Vec<Asked>>,
    pub connections: AtomicUsize,
    pub abandoned: AtomicUsize,
}

impl Mock {
    pub fn new(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Arc::new(Self { url, ..Self::default() });
        let (shared, answer) = (Arc::clone(&mock), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                shared.connections.fetch_add(1, SeqCst);
                let (mock, answer) = (Arc::clone(&shared), Arc::clone(&answer));
                thread::spawn(move || mock.serve(&stream, &*answer));
            }
        });
        mock
    }

    /// One answer for each `POST`; the last is repeated.
    pub fn script(answers: impl IntoIterator<Item = Answer>) -> Arc<Self> {
        let (answers, next) = (Vec::from_iter(answers), AtomicUsize::new(0));
        Self::new(move |asked| match asked.body {
            Value::Null => Answer::new(404, ""),
            _ => answers[next.fetch_add(1, SeqCst).min(answers.len() - 1)].clone(),
        })
    }

    pub fn pages(pages: &[(&'static str, Value)]) -> Arc<Self> {
        let pages: HashMap<_, _> = pages.iter().cloned().collect();
        Self::new(move |asked| match pages.get(asked.path.as_str()) {
            Some(page) => Answer::new(200, page),
            None => Answer::new(404, ""),
        })
    }

    pub fn posts(&self) -> Vec<Value> {
        let asked = self.asked.lock().unwrap();
        asked.iter().map(|asked| asked.body.clone()).filter(|body| !body.is_null()).collect()
    }

    pub fn last(&self) -> Asked {
        self.asked.lock().unwrap().last().unwrap().clone()
    }

    fn serve(&self, mut stream: &TcpStream, answer: &dyn Fn(&Asked) -> Answer) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        while let Some(asked) = read(&mut reader) {
            self.asked.lock().unwrap().push(asked.clone());
            let Answer { status, headers, pieces, ending } = answer(&asked);
            let mut out = Vec::new();
            if status != 0 {
                write!(out, "HTTP/1.1 {status} X\r\ntransfer-encoding: chunked\r\n")?;
                headers.iter().try_for_each(|(name, value)| write!(out, "{name}: {value}\r\n"))?;
                write!(out, "\r\n")?;
            }
            for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
                write!(out, "{:x}\r\n", piece.len())?;
                out.extend(piece.iter().chain(b"\r\n"));
            }
            if let Ending::Proper = ending {
                write!(out, "0\r\n\r\n")?;
            }
            stream.write_all(&out)?;
            match ending {
                Ending::Proper => {}
                Ending::HangUp => break,
                Ending::Stall => {
                    read(&mut reader);
                    self.abandoned.fetch_add(1, SeqCst);
                }
            }
        }
        Ok(())
    }
}

fn read(reader: &mut BufReader<&TcpStream>) -> Option<Asked> {
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| line.split_once(": ").map(|(a, b)| (a.to_lowercase(), b.into()));
    let headers: HashMap<String, String> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Asked { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

pub fn wait_until(is_so: impl Fn() -> bool) {
    let mut tries = (0..12_000).inspect(|_| thread::sleep(Duration::from_millis(5)));
    assert!(tries.any(|_| is_so()), "it never came to pass");
}
