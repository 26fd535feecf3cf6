//! An HTTP server on loopback, for the mocks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use serde_json::Value;

pub struct Request {
    /// Such as `GET /path HTTP/1.1`.
    pub line: String,
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        let pairs = self.headers.iter().filter_map(|line| line.split_once(':'));
        pairs.filter(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, text)| text.trim()).next()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map_while(Result::ok).take_while(|l| !l.is_empty());
        let mut request = Self { line: head.next()?, headers: head.collect(), body: Vec::new() };
        while request.header("transfer-encoding") == Some("chunked") {
            let size = reader.by_ref().lines().map_while(Result::ok).find(|l| !l.is_empty())?;
            let size = u64::from_str_radix(&size, 16).ok()?;
            if reader.by_ref().take(size).read_to_end(&mut request.body).ok()? == 0 {
                reader.read_line(&mut String::new()).ok()?;
                return Some(request);
            }
        }
        let length = request.header("content-length").map_or(0, |length| length.parse().unwrap());
        reader.take(length).read_to_end(&mut request.body).ok()?;
        Some(request)
    }
}

/// `headers` are whole lines.
pub fn reply(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n{body}"
    )
}

/// Returns the server's address. An empty answer closes the connection with no reply.
pub fn serve(answer: impl Fn(&Request) -> String + Send + Sync + 'static) -> String {
    serve_bytes(move |request| answer(request).into_bytes())
}

pub fn serve_bytes(answer: impl Fn(&Request) -> Vec<u8> + Send + Sync + 'static) -> String {
    let (listener, answer) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(answer));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = Arc::clone(&answer);
            std::thread::spawn(move || {
                let request = Request::read(&stream)?;
                stream.write_all(&answer(&request)).ok()
            });
        }
    });
    url
}
