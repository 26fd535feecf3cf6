//! Telegram and the webhook, against mocks.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::*;
use crate::loopback::{reply, serve};
use crate::run::has;

const OURS: i64 = -100_200_300_400;
const STRANGER: i64 = 7;
const UPGRADED: i64 = -9;

#[derive(Default)]
struct Traffic {
    updates: Vec<Value>,
    sent: Vec<Value>,
    was_busy: bool,
}

struct Bot {
    url: String,
    traffic: Arc<Mutex<Traffic>>,
}

fn token() -> String {
    format!("{}:{}", 1234, "t".repeat(12))
}

impl Bot {
    fn start() -> Self {
        let traffic = Arc::new(Mutex::new(Traffic::default()));
        let shared = traffic.clone();
        let url = serve(move |request| {
            let (mut traffic, body) = (shared.lock().unwrap(), request.json());
            let result = match request.line.strip_prefix(&format!("POST /bot{}/", token())) {
                None => {
                    return reply(
                        401,
                        "",
                        r#"{"ok":false,"error_code":401,"description":"Unauthorized"}"#,
                    );
                }
                Some(method) if method.starts_with("getUpdates") => {
                    let (offset, count) =
                        (body["offset"].as_i64().unwrap(), traffic.updates.len() as i64);
                    let from = if offset < 0 { count + offset } else { offset };
                    json!(traffic.updates[from.clamp(0, count) as usize..])
                }
                Some(method) if method.starts_with("getMe") => {
                    json!({ "id": 1234, "username": "Our_Bot" })
                }
                Some(_) if body["chat_id"] == UPGRADED => {
                    let moved =
                        json!({ "ok": false, "parameters": { "migrate_to_chat_id": -1009 } });
                    return reply(400, "", &moved.to_string());
                }
                Some(_) if !std::mem::replace(&mut traffic.was_busy, true) => {
                    return reply(
                        429,
                        "",
                        r#"{"ok":false,"error_code":429,"parameters":{"retry_after":1}}"#,
                    );
                }
                Some(_) => {
                    traffic.sent.push(body);
                    json!({ "message_id": 1 })
                }
            };
            reply(200, "", &json!({ "ok": true, "result": result }).to_string())
        });
        Self { url, traffic }
    }

    fn attach(&self, mut command: Command) -> Command {
        command.env("BABA_TELEGRAM_URL", &self.url).env("BABA_TELEGRAM_TOKEN", token());
        command.env("BABA_TELEGRAM_CHATS", OURS.to_string());
        command
    }

    fn tell(&self, chat: i64, person: i64, text: &str) {
        let updates = &mut self.traffic.lock().unwrap().updates;
        let message = json!({ "chat": { "id": chat }, "from": { "id": person }, "text": text });
        updates.push(json!({ "update_id": updates.len(), "message": message }));
    }

    /// Waits for a message that has `words`, and takes it.
    #[track_caller]
    fn says(&self, words: &str) -> String {
        let find = || {
            self.traffic
                .lock()
                .unwrap()
                .sent
                .iter()
                .position(|it| text(&it["text"]).contains(words))
        };
        assert!(
            wait_until(|| find().is_some()),
            "no {words:?} in {:#?}",
            self.traffic.lock().unwrap().sent
        );
        let at = find().unwrap();
        let message = self.traffic.lock().unwrap().sent.remove(at);
        assert_eq!((&message["chat_id"], &message["parse_mode"]), (&json!(OURS), &Value::Null));
        text(&message["text"]).to_owned()
    }

    #[track_caller]
    fn ask(&self, order: &str, answer: &str) -> String {
        self.tell(OURS, 1, order);
        self.says(answer)
    }
}

#[test]
fn a_listed_chat_starts_a_task_and_closes_it_after_its_packet() {
    let (project, bot) = (board(&["a", "b"]), Bot::start());
    bot.tell(OURS, 1, "/start loop");
    let listener = Background::start(&mut bot.attach(command(&project, MAKE, &["--listen"])));
    bot.says("Waiting");
    bot.tell(STRANGER, STRANGER, "/start loop");
    bot.tell(OURS, 1, "/start@other_bot a");
    bot.ask("/start", "/close ID");
    bot.ask("/close a", "does not wait to be closed");
    bot.ask("/cancel a", "/status");
    bot.ask("/start@our_bot b", "b is next");
    bot.says("Ended: no task is ready");
    assert_eq!(status(&project, "a"), "planned", "no old order counts, nor one from or for others");

    let code = |packet: String| packet.split("/confirm ").nth(1).unwrap()[..6].to_owned();
    let spoilt = code(bot.ask("/close b", "Decision packet for b"));
    bot.ask("/confirm 1", "confirms nothing");
    bot.ask(&format!("/confirm {spoilt}"), "confirms nothing");
    let confirmation = format!("/confirm {}", code(bot.ask("/close b", "Evidence: passed")));
    bot.tell(OURS, 2, &confirmation);
    bot.says("confirms nothing");
    assert_eq!(status(&project, "b"), "in-progress");
    bot.ask(&confirmation, "b is closed");
    assert_eq!(status(&project, "b"), "completed");
    has(text(&project.task("b")["notes"]), "[closed] by 1 on Telegram");
    project.json(&["loop", "stop"]);
    listener.end().exits(0);
    assert!(bot.traffic.lock().unwrap().sent.iter().all(|message| message["chat_id"] == OURS));
}

#[test]
fn it_pauses_checkpoints_and_resumes_a_running_loop() {
    let (project, bot) = (board(&["a", "b"]), Bot::start());
    let running = start_held(&project, &mut bot.attach(command(&project, &held(), &[])));
    bot.ask("/status", "Running at a.");
    bot.ask("/checkpoint", "handoff is written");
    has(text(&handoff(&project)["context"]), "a is under way");
    bot.ask("/pause", "pauses once");
    project.write("../home/go", "");
    bot.says("Paused");
    bot.tell(OURS, 1, "/resume");
    assert_eq!(fates(&ended(&project, &running.end(), "done")), "a:candidate b:candidate");
    bot.says("2 of 2 slices passed");
}

#[test]
fn a_bad_setting_is_refused_without_showing_the_token() {
    let (project, bot) = (board(&["a"]), Bot::start());
    let wrong = format!("{}x", token());
    for (name, value, words) in [
        ("BABA_TELEGRAM_TOKEN", &*wrong, "check BABA_TELEGRAM_TOKEN"),
        ("BABA_TELEGRAM_CHATS", "", "does not list chats"),
        ("BABA_WEBHOOK_URL", "ftp://127.0.0.1/hook", "give https"),
    ] {
        let refused = run(bot.attach(command(&project, MAKE, &[])).env(name, value)).exits(2);
        has(&refused.stderr, words);
        assert!(!(refused.stdout + &refused.stderr).contains(&token()));
    }
}

#[test]
fn a_group_that_became_a_supergroup_is_told_with_its_new_id() {
    let (project, bot) = (board(&["a"]), Bot::start());
    let mut command = bot.attach(command(&project, MAKE, &[]));
    let ran = run(command.env("BABA_TELEGRAM_CHATS", UPGRADED.to_string()));
    has(&ran.stderr, "put its new id, -1009, in BABA_TELEGRAM_CHATS");
}

#[test]
fn a_webhook_gets_alerts_that_call_nobody_and_its_failure_stops_nothing() {
    let posts = Arc::new(Mutex::new(String::new()));
    let heard = posts.clone();
    let url = serve(move |request| {
        assert_eq!(request.json()["text"], request.json()["content"]);
        *heard.lock().unwrap() += text(&request.json()["text"]);
        reply(500, "", "")
    });
    let project = board(&["a"]);
    let mut command = command(&project, "echo 'BLOCKED: ask @here <!channel>'", &[]);
    let ran = run(command.env("BABA_WEBHOOK_URL", format!("{url}/hook")));
    ended(&project, &ran, "done");
    has(&ran.stderr, "the webhook answered 500");
    let posts = posts.lock().unwrap();
    has(&*posts, "a is blocked");
    assert!(!posts.contains("@here") && !posts.contains("<!"), "{posts}");
}
