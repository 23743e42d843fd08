//! A firewall plugin that lets an agent contact only the hosts in the setting "allow".
//!
//! `example.org` allows that host, and `*.example.org` those below it. This machine is always allowed.

use extism_pdk::{Error, FnResult, Json, config, plugin_fn};
use serde::Deserialize;
use serde_json::{Value, json};
use std::net::IpAddr;

const RULE: &str = "hosts.unlisted";
const REASON: &str = "this host is not on the allowlist";
const HINT: &str = "Use an allowed mirror, or ask the user to add the host.";

#[derive(Deserialize)]
pub struct Effects {
    hosts: Vec<String>,
}

fn allowlist() -> Result<Vec<String>, Error> {
    let setting = config::get("allow")?.unwrap_or_else(|| "[]".into());
    serde_json::from_str(&setting.to_lowercase())
        .map_err(|_| Error::msg(r#"the setting "allow" must be a list of hosts"#))
}

fn is_allowed(host: &str, allowlist: &[String]) -> bool {
    let host = host.trim_end_matches('.');
    host == "localhost"
        || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
        || allowlist
            .iter()
            .any(|entry| match entry.strip_prefix("*.") {
                Some(domain) => host.ends_with(&format!(".{domain}")),
                None => host == entry,
            })
}

#[plugin_fn]
pub fn describe() -> FnResult<Value> {
    allowlist()?; // a bad setting stops the load, rather than every call
    Ok(json!({
        "abi": 1,
        "kind": "firewall",
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": [{"id": RULE, "verdict": "deny", "reason": REASON, "hint": HINT}],
    }))
}

#[plugin_fn]
pub fn check(Json(effects): Json<Effects>) -> FnResult<Value> {
    let allowlist = allowlist()?;
    let findings: Vec<Value> = effects
        .hosts
        .iter()
        .filter(|host| !is_allowed(host, &allowlist))
        .map(|host| json!({"verdict": "deny", "rule": RULE, "reason": format!("{host}: {REASON}"), "hint": HINT}))
        .collect();
    Ok(json!({"findings": findings}))
}
