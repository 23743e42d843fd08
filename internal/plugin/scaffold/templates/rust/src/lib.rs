//! my-plugin is a firewall plugin for elfhost.

pub mod command;

use command::Command;
use extism_pdk::{FnResult, Json, plugin_fn};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const RULE: &str = "my-plugin.releases";
const REASON: &str = "published releases never change";
const HINT: &str = "Ask the user to make a new release.";
const YANK_RULE: &str = "my-plugin.yank";
const YANK_REASON: &str = "people depend on published releases";

/// What a call would do, whichever tool or shell syntax it uses. Declare the fields that you need.
#[derive(Deserialize)]
pub struct Effects {
    workspace: String,
    accesses: Vec<Access>,
    commands: Vec<Command>,
    /// What plugins left on the session in earlier calls.
    #[serde(default)]
    pub labels: Vec<String>,
}

/// The output of `check`. A finding's verdict is "advise", "ask" or "deny".
#[derive(Default, Serialize)]
pub struct Answer {
    findings: Vec<Value>,
    /// Left on the session if the call is let through.
    labels: Vec<String>,
}

#[derive(Deserialize)]
struct Access {
    op: String,
    path: String,
    resolved: String,
    #[serde(default)]
    recursive: bool,
}

impl Access {
    /// A kind of access that this plugin does not know counts as a write.
    fn changes(&self) -> bool {
        !matches!(self.op.as_str(), "stat" | "list" | "read" | "execute")
    }

    /// Holds for the path as written and as resolved, and for a recursive change to a parent.
    fn reaches(&self, folder: &str) -> bool {
        [&self.path, &self.resolved]
            .iter()
            .any(|path| within(path, folder) || self.recursive && within(folder, path))
    }
}

fn within(path: &str, folder: &str) -> bool {
    let plain = |p: &str| format!("{}/", p.trim_end_matches('/').to_lowercase());
    plain(path).starts_with(&plain(folder))
}

#[plugin_fn]
pub fn describe() -> FnResult<Value> {
    Ok(json!({
        "abi": 1,
        "kind": "firewall",
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": [
            {"id": RULE, "verdict": "deny", "reason": REASON, "hint": HINT},
            {"id": YANK_RULE, "verdict": "ask", "reason": YANK_REASON},
        ],
    }))
}

#[plugin_fn]
pub fn check(Json(effects): Json<Effects>) -> FnResult<Json<Answer>> {
    let protected = format!("{}/releases", effects.workspace);
    let mut findings: Vec<Value> = effects
        .accesses
        .iter()
        .filter(|a| a.changes() && a.reaches(&protected))
        .map(|a| {
            let reason = format!("{}: {REASON}", a.path);
            json!({"verdict": "deny", "rule": RULE, "reason": reason, "hint": HINT, "path": a.path})
        })
        .collect();
    for command in &effects.commands {
        if command.is("acme release {yank,delete} !--dry-run") {
            let reason = format!("{}: {YANK_REASON}", command.name());
            findings.push(json!({"verdict": "ask", "rule": YANK_RULE, "reason": reason}));
        }
    }
    Ok(Json(Answer {
        findings,
        ..Answer::default()
    }))
}
