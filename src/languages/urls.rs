//! Finds the hosts that URLs name.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::analysis::Command;
use crate::rulebook::program::Files;
use crate::text::{is_known, is_unknown};

#[derive(Debug, Default, PartialEq)]
pub struct Hosts {
    /// In lower case, without a port, and an IPv6 address without its brackets.
    pub names: Vec<String>,
    /// One more is only known at run time, or is spelt so that programs read it differently.
    pub is_unclear: bool,
}

impl Hosts {
    pub fn add_command(&mut self, command: &Command) {
        let grammar = &command.arguments.grammar;
        let mut urls = Vec::new();
        for selector in command.arguments.select(&grammar.urls) {
            urls.extend(selected(command, &selector.target));
        }
        for url in &urls {
            self.add_url(url);
        }
        for selector in command.arguments.select(&grammar.remotes) {
            for word in selected(command, &selector.target) {
                self.add_remote(word);
            }
        }
        let words = command.words.iter().map(|word| word.text.as_str());
        for word in words.filter(|word| !urls.contains(word)) {
            self.add_text(word);
        }
    }

    /// Adds each `scheme://host` in prose, and a text that is all `user@host:path`.
    pub fn add_text(&mut self, text: &str) {
        for word in text.split_whitespace() {
            let mut parts = word.split("://");
            let mut before = parts.next().unwrap_or("");
            for after in parts {
                let authority = authority_of(after);
                let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
                // What closes a sentence, a quote or a Markdown link is no part of the host.
                let host = host.split(['"', '\'', '`', '<', '>', ')', ',', ';']).next();
                let host = host.unwrap_or("").trim_end_matches(['.', '!', ':']);
                let host = if host.starts_with('[') {
                    host
                } else {
                    host.split(']').next().unwrap_or(host)
                };
                if !before.ends_with("file") {
                    self.add_authority(&format!("{user}@{host}"));
                }
                before = after;
            }
        }
        let start = text.split_once(':').map_or("", |(start, _)| start);
        if let Some((user, host)) = start.split_once('@')
            && !user.is_empty()
            && host.contains('.')
            && !text.contains(char::is_whitespace)
        {
            self.add_remote(text);
        }
    }

    /// Adds a text that is one URL, with or without its scheme.
    pub fn add_url(&mut self, url: &str) {
        let is_scheme = |text: &str| !text.contains(['/', '?', '#']) && is_known(text);
        match url.trim().split_once("://") {
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("file") => {}
            Some((scheme, rest)) if is_scheme(scheme) => self.add_authority(authority_of(rest)),
            _ => self.add_authority(authority_of(url.trim())),
        }
    }

    /// As to git and scp, `host:path` is remote unless a `/` comes before the colon.
    fn add_remote(&mut self, word: &str) {
        let start = word.split('/').next().unwrap_or(word);
        let end = start.find("]:").map(|at| at + 1).or(start.find(':'));
        match end.and_then(|end| start.get(..end)) {
            _ if word.contains("://") => {}
            Some(authority) => self.add_authority(authority),
            None => self.is_unclear |= start.starts_with(is_unknown),
        }
    }

    fn add_authority(&mut self, authority: &str) {
        let host = authority.rsplit('@').next().unwrap_or(authority);
        // In `https://a.com\@b.com`, a browser goes to the first and curl to the second.
        match usual_host(host).filter(|_| !authority.contains('\\')) {
            Some(name) if name.is_empty() || self.names.contains(&name) => {}
            Some(name) => self.names.push(name),
            None => self.is_unclear = true,
        }
    }
}

fn authority_of(after_scheme: &str) -> &str {
    let rest = after_scheme.trim_start_matches('/');
    rest.split(['/', '?', '#']).next().unwrap_or(rest)
}

/// The host in `host:port`, unless it takes decoding, as `%41.com` and `0x7f.1` do.
fn usual_host(text: &str) -> Option<String> {
    if let Some(bracketed) = text.strip_prefix('[') {
        let address: Ipv6Addr = bracketed.split_once(']')?.0.parse().ok()?;
        return Some(address.to_string());
    }
    let (host, port) = text.split_once(':').unwrap_or((text, ""));
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let last = host.rsplit('.').next().unwrap_or("");
    let is_number = last.starts_with("0x") || last.parse::<u64>().is_ok();
    let is_plain = host
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        && port.chars().all(|c| c.is_ascii_digit() || is_unknown(c))
        && (!is_number || host.parse::<Ipv4Addr>().is_ok());
    is_plain.then_some(host)
}

fn selected<'a>(command: &'a Command, which: &'a Files) -> Vec<&'a str> {
    let operands = command.arguments.rest().iter();
    // After an option that no grammar lists, as in `--odd 3`, a word must look like an address.
    let operands = operands.filter_map(|operand| {
        let word = command.word(operand.at);
        let is_address = word.contains(['.', ':']) || word.starts_with("localhost");
        (operand.after.is_none() || is_address || !is_known(word)).then_some(word)
    });
    match which {
        Files::ValueOf(option) => command.arguments.values(option).collect(),
        Files::First => operands.take(1).collect(),
        _ => operands.collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_read_as_a_url_parser_reads_it() {
        for (url, host) in [
            ("HTTPS://me:p@ss@Docs.RS.:8443/a@b", "docs.rs"),
            ("https://docs.rs@example.com", "example.com"),
            ("https://example.com#@docs.rs", "example.com"),
            ("example.com/?next=https://docs.rs", "example.com"),
            ("http://[2001:DB8:0::1]:80/", "2001:db8::1"),
        ] {
            let mut hosts = Hosts::default();
            hosts.add_url(url);
            assert_eq!(
                (hosts.names, hosts.is_unclear),
                (vec![host.to_owned()], false)
            );
        }
    }

    #[test]
    fn a_host_that_takes_decoding_is_unclear() {
        for url in [
            r"http://a.test\@b.test",
            "http://%61.test",
            "http://0x7f.1",
            "https:a.test",
        ] {
            let mut hosts = Hosts::default();
            hosts.add_url(url);
            assert!(hosts.is_unclear && hosts.names.is_empty(), "{url}");
        }
    }
}
