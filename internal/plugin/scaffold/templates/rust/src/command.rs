//! The commands that a call would run, and patterns for them.

use serde::Deserialize;
use std::collections::HashMap;

/// A fact's value where the host could not look. It matches every pattern.
pub const UNDETERMINED: &str = "$unknown";

/// One program run, with wrappers such as sudo removed and its words sorted by the host.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Command {
    pub program: String,
    pub subcommands: Vec<String>,
    /// Each is "--name" or "--name=value".
    pub flags: Vec<String>,
    pub operands: Vec<String>,
    pub cwd: String,
    pub env: HashMap<String, String>,
    pub facts: HashMap<String, Vec<String>>,
    /// The file and line, if it stands in a script on the disk.
    pub from: String,
}

impl Command {
    /// Holds if the command matches a pattern: a program, then the words that must follow it,
    /// whatever flags stand between, and the flags that must be given, anywhere.
    ///
    /// ```text
    /// {docker,podman} volume {rm,prune}    alternatives, of one word each
    /// aws * delete-*                       wildcards; ** is any number of words
    /// git push {-f,--force} !--dry-run     one of these flags, and not that one
    /// gh repo edit --visibility=public     a flag's value
    /// git stash !list                      none of the words is this
    /// ```
    pub fn is(&self, pattern: &str) -> bool {
        let mut terms = pattern.split_whitespace();
        let program = self.program.split('@').next().unwrap_or_default();
        let program = program.trim_end_matches(".cmd");
        let unversioned = program.trim_end_matches(|c: char| "0123456789.-".contains(c));
        let named = |term| matches(term, program) || matches(term, unversioned);
        let words: Vec<&String> = self.subcommands.iter().chain(&self.operands).collect();
        let mut wanted = Vec::new();
        terms.next().is_some_and(named)
            && terms.all(|term| {
                let (negated, text) = split_negation(term);
                if text.trim_start_matches('{').starts_with('-') {
                    self.has_flag(text, !negated) != negated
                } else if negated {
                    !words.iter().any(|word| matches(text, word))
                } else {
                    wanted.push(text);
                    true
                }
            })
            && self.starts_with(&words, &wanted)
    }

    /// The last value of the flag with any of the names, if that flag is in force.
    /// "--no-NAME" after it, or the value false, turns it off.
    pub fn flag(&self, names: &[&str]) -> Option<&str> {
        self.flags.iter().fold(None, |found, flag| {
            let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
            if names.contains(&name) {
                (value != "false").then_some(value)
            } else {
                found.filter(|_| !names.contains(&name.replacen("--no-", "--", 1).as_str()))
            }
        })
    }

    /// Holds if some value of a fact, such as "kube.context", matches; after "!", if some value does not.
    pub fn fact_is(&self, name: &str, pattern: &str) -> bool {
        let (negated, pattern) = split_negation(pattern);
        let holds = |value: &String| value == UNDETERMINED || matches(pattern, value) != negated;
        self.facts
            .get(name)
            .is_some_and(|all| all.iter().any(holds))
    }

    /// The program and its subcommands, for a finding's subject.
    pub fn name(&self) -> String {
        [std::slice::from_ref(&self.program), &self.subcommands]
            .concat()
            .join(" ")
    }

    /// A word that is only known at run time may be any word, except in a script on the disk.
    fn may_match(&self, pattern: &str, word: &str) -> bool {
        word.starts_with('$') && self.from.is_empty() || matches(pattern, word)
    }

    fn has_flag(&self, pattern: &str, guessing: bool) -> bool {
        alternatives(pattern).iter().any(|choice| {
            self.flags.iter().any(|flag| {
                let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
                match choice.split_once('=') {
                    Some((wanted, _)) if !glob(wanted, name) => false,
                    Some((_, wanted)) if guessing => self.may_match(wanted, value),
                    Some((_, wanted)) => matches(wanted, value),
                    None => glob(choice, name) && self.flag(&[name]).is_some(),
                }
            })
        })
    }

    /// The host lists a word that may be a flag's value as an operand too, so such a word may be skipped.
    fn starts_with(&self, words: &[&String], patterns: &[&str]) -> bool {
        let mut reached = vec![false; patterns.len() + 1];
        reached[0] = true;
        for word in words.iter().map(Some).chain([None]) {
            let is_value =
                |flag: &String| flag.split_once('=').map(|pair| pair.1) == word.map(|w| w.as_str());
            let skipped = word.is_some() && self.flags.iter().any(is_value);
            let mut next = vec![false; reached.len()];
            for (at, &pattern) in patterns.iter().enumerate() {
                if reached[at] {
                    reached[at + 1] |= pattern == "**";
                    next[at] |= skipped || pattern == "**";
                    next[at + 1] |= word.is_some_and(|word| self.may_match(pattern, word));
                }
            }
            if reached[patterns.len()] {
                return true;
            }
            reached = next;
        }
        false
    }
}

/// Compares a word with a pattern that may have * and {a,b}, in any letter case.
pub fn matches(pattern: &str, word: &str) -> bool {
    let word = word.to_lowercase();
    alternatives(&pattern.to_lowercase())
        .iter()
        .any(|choice| glob(choice, &word))
}

fn split_negation(term: &str) -> (bool, &str) {
    (term.starts_with('!'), term.trim_start_matches('!'))
}

fn alternatives(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.rsplit_once('{') else {
        return vec![pattern.to_string()];
    };
    let (list, after) = rest.split_once('}').expect("a { is not closed");
    list.split(',')
        .flat_map(|choice| alternatives(&format!("{before}{choice}{after}")))
        .collect()
}

fn glob(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == word;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = word
        .strip_prefix(start)
        .and_then(|word| word.strip_suffix(end));
    inner.is_some_and(|inner| {
        middle
            .split('*')
            .try_fold(inner, |left, part| Some(left.split_once(part)?.1))
            .is_some()
    })
}
