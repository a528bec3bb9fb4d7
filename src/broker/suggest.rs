//! The servers that a file names for a secret. Each counts only once the user has seen it.

use super::endpoint::{Endpoint, Protocol};
use super::value::Value;

const ADDRESS_WORDS: [&str; 9] =
    ["url", "uri", "host", "hostname", "endpoint", "server", "domain", "addr", "address"];
/// Words that say what a value is, and not which service it is for.
const COMMON_WORDS: [&str; 22] = [
    "access", "anon", "api", "auth", "base", "client", "id", "key", "next", "pass", "passwd",
    "password", "port", "private", "public", "pwd", "role", "secret", "service", "session",
    "token", "vite",
];
const OWN_WORDS: [&str; 6] = ["admin", "app", "better", "django", "nextauth", "site"];
const POSTGRES_WORDS: [&str; 4] = ["pg", "pgsql", "postgres", "postgresql"];
/// How far a neighbour may stand, which keeps the search of a large file linear.
const NEARBY: usize = 200;

pub fn endpoints(values: &[Value], position: usize) -> Vec<Endpoint> {
    let secret = &values[position];
    if secret.text.contains("://") {
        return Endpoint::parse(&secret.text, Protocol::Https).into_iter().collect();
    }
    // As in `.npmrc`'s `//host/:_authToken`, and the tables of gh, Docker and Terraform.
    let is_address = |name: &&String| name.contains('.') && !name.contains(' ');
    let own_name = secret.names.iter().take(1).filter(|name| name.starts_with("//"));
    let mut addresses = own_name.chain(secret.names.iter().skip(1).filter(is_address));
    if let Some(found) = addresses.find_map(|name| Endpoint::parse(name, Protocol::Https)) {
        return vec![found];
    }
    let nearby = &values[position.saturating_sub(NEARBY)..values.len().min(position + NEARBY)];
    let service = service_words(secret.name());
    if is_the_apps_own(secret, &service) {
        return Vec::new();
    }
    let is_related = |it: &&Value| it.table == secret.table && service_words(it.name()) == service;
    let related: Vec<&Value> = nearby.iter().filter(is_related).collect();
    let named = |word: &'static str| {
        related.iter().filter(move |it| words(it.name()).last().is_some_and(|last| last == word))
    };
    let port: Option<u16> = named("port").find_map(|it| it.text.parse().ok());
    let protocol = protocol_for(secret, port, nearby);

    let endpoint = |address: &&Value| match (address.text.contains("://"), port) {
        (true, _) => Endpoint::parse(&address.text, Protocol::Https),
        (false, Some(port)) => {
            Some(Endpoint { port, ..Endpoint::parse(&address.text, protocol?)? })
        }
        (false, None) => Endpoint::parse(&address.text, protocol?),
    };
    ADDRESS_WORDS.into_iter().flat_map(named).filter_map(endpoint).collect()
}

/// `APP_KEY` and `AUTH_SECRET` sign the app's own cookies. `APP_URL` is not where they are sent.
fn is_the_apps_own(secret: &Value, service: &[String]) -> bool {
    let names_no_service = service.iter().all(|word| OWN_WORDS.contains(&word.as_str()));
    names_no_service && secret.names.len() == 1 && !words(secret.name()).contains(&"api".to_owned())
}

/// What a bare host name speaks. None for mail servers and for databases that are not brokered.
fn protocol_for(secret: &Value, port: Option<u16>, nearby: &[Value]) -> Option<Protocol> {
    let own_words: Vec<String> = secret.names.iter().flat_map(|name| words(name)).collect();
    let mentions = |list: &[&str]| own_words.iter().any(|word| list.contains(&word.as_str()));
    let names_postgres = |it: &Value| POSTGRES_WORDS.iter().any(|word| it.text.ends_with(word));
    if mentions(&POSTGRES_WORDS) || port == Some(Protocol::Postgres.default_port()) {
        Some(Protocol::Postgres)
    } else if mentions(&["redis", "valkey"]) {
        Some(Protocol::Redis)
    } else if mentions(&["db", "database"]) {
        nearby.iter().any(names_postgres).then_some(Protocol::Postgres)
    } else {
        let is_other = mentions(&["mail", "email", "smtp", "mysql", "mongo", "ldap", "ftp", "ssh"]);
        (!is_other).then_some(Protocol::Https)
    }
}

fn service_words(name: &str) -> Vec<String> {
    let is_common = |word: &str| COMMON_WORDS.contains(&word) || ADDRESS_WORDS.contains(&word);
    words(name).into_iter().filter(|word| !is_common(word)).collect()
}

fn words(name: &str) -> Vec<String> {
    // libpq's variables, such as `PGHOST`, have no separator.
    match name.strip_prefix("PG") {
        Some(rest) => crate::secrets::words(&format!("PG_{rest}")),
        None => crate::secrets::words(name),
    }
}
