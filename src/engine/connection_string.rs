//! Where a database's URL or connection string leads: `db.example.com` and `shop` for
//! `postgres://app:secret@db.example.com/shop`, and for `host=db.example.com dbname=shop`.

use super::situated::Values;
use crate::languages::urls::Hosts;

/// The keys of a connection string that say where it leads. Any other may be a secret.
const NAMING_KEYS: [&str; 3] = ["host", "dbname", "service"];

/// A name as it is, or the host and the database of a URL or a connection string. Never a password.
pub fn names_in(value: &str) -> Values {
    if let Some((_, rest)) = value.split_once("://") {
        let rest = rest.rsplit('@').next().unwrap_or(rest);
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (servers, database) = place.split_once('/').unwrap_or((place, ""));
        let mut hosts = Hosts::default();
        for server in servers.split(',') {
            hosts.add_url(server);
        }
        let mut names = Vec::from_iter(hosts.names.into_iter().map(Some));
        names.extend(hosts.is_unclear.then_some(None));
        names.extend((!database.is_empty()).then(|| Some(database.to_owned())));
        names.extend(named_by_keys(query));
        return names;
    }
    if value.contains('=') {
        named_by_keys(value)
    } else {
        vec![Some(value.to_owned())]
    }
}

fn named_by_keys(text: &str) -> Values {
    let pairs = text
        .split([' ', '&'])
        .filter_map(|pair| pair.split_once('='));
    let naming = pairs.filter(|(key, _)| NAMING_KEYS.contains(key));
    naming
        .map(|(_, name)| Some(name.trim_matches('\'').to_owned()))
        .collect()
}
