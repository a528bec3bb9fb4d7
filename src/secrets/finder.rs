//! Judges one value, and opens it up to judge what is inside.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::formats::{commands, loose, pem};
use super::looks;
use super::names::{self, Hint};
use super::secret::{Judging, LEAST_BYTES, Reach, Secret};
use super::shapes::find_shapes;
use super::span::Found;
use super::vocabulary::{COMMON, COMMONPLACE};
use super::words::is_number;

/// How far a value is opened up: JSON in base64 in YAML is three levels.
const MOST_DEPTH: usize = 3;
/// How much of a generated secret is masked wherever it stands.
const PIECE_BYTES: usize = 12;
/// A private key shares shorter pieces with its certificate.
const PRIVATE_KEY_PIECE_BYTES: usize = 40;

#[derive(Default)]
pub struct Finder {
    pub found: Vec<Secret>,
    known: FxHashSet<String>,
    pub judging: Judging,
    /// The node whose value is being judged.
    pub node: Option<usize>,
    /// The passwords in a manual are examples, unless they look like none.
    pub is_manual: bool,
}

impl Finder {
    pub fn new(judging: Judging) -> Self {
        Self { judging, ..Self::default() }
    }

    fn add(&mut self, value: &str, reach: Reach, is_certain: bool) {
        if value.len() >= LEAST_BYTES && self.known.insert(value.to_owned()) {
            self.found.push(Secret { value: value.into(), reach, node: self.node, is_certain });
        }
    }

    /// Adds a value if it is a secret, and the secrets inside it.
    pub fn judge(&mut self, value: &str, hint: Hint, depth: usize) {
        let (value, hint) =
            (value.trim(), if self.is_manual { hint.min(Hint::Possible) } else { hint });
        let is_short_setting =
            hint <= Hint::Silent && value.len() < 12 || hint == Hint::Doubtful && value.len() < 6;
        if value.len() < LEAST_BYTES || depth > MOST_DEPTH || is_short_setting {
            return;
        }
        if value.contains(pem::BEGIN) {
            self.add_blocks(value);
            return pem::surroundings(value).for_each(|text| self.judge_parts(text, hint, depth));
        }
        if looks::is_placeholder(value) || looks::is_public(value) || looks::is_version(value) {
            return;
        }
        let is_json = value.starts_with(['{', '[']) && value.contains('"');
        let is_compound = is_json || has_url(value) || value.contains('\n') || has_login(value);
        let is_issued = !is_compound && looks::is_issued(value);
        let is_secret = is_issued || !is_compound && self.is_secret(value, hint, depth);
        if is_secret {
            self.add_value(value, is_issued || hint >= Hint::Possible);
        }
        if hint == Hint::Secret && value.contains('\n') && !value.starts_with(['{', '[']) {
            self.add(value, Reach::Word, true);
            let lines = value.lines().filter(|line| line.trim().len() >= 8);
            lines.for_each(|line| self.judge(line, hint, depth + 1));
        }
        if is_compound || value.trim_end_matches('=').contains([' ', ';', ',', ':', '=']) {
            self.judge_parts(value, hint, depth);
        } else if is_secret {
            self.judge_decoded(value, hint, depth);
        }
    }

    fn is_secret(&self, value: &str, hint: Hint, depth: usize) -> bool {
        let doubts = self.judging == Judging::DoubtIsSecret;
        let is_one_word = !value.contains([' ', ';', ',']);
        match hint {
            Hint::Identifier | Hint::Name | Hint::Ordinary => false,
            Hint::Silent => {
                is_one_word && looks::is_token(value) && (doubts || !looks::is_identifier(value))
            }
            Hint::Doubtful | Hint::Possible if value.contains(' ') => {
                looks::is_secret_phrase(value)
            }
            Hint::Doubtful => !looks::is_plainly_setting(value) && !is_list_of_pairs(value),
            Hint::Possible if is_reference(value) || is_list_of_pairs(value) => false,
            Hint::Possible if doubts && depth == 0 && !self.is_manual && is_rare_word(value) => {
                true
            }
            Hint::Possible if doubts => is_unlike_a_setting(value),
            Hint::Possible => !looks::is_plainly_setting(value),
            Hint::Secret => {
                !looks::is_file(value) && (doubts || !is_reference(value) && !is_sentence(value))
            }
        }
    }

    fn add_value(&mut self, value: &str, is_certain: bool) {
        let is_one_class = is_number(value) || value.chars().all(char::is_alphabetic);
        let reach = match value.len() {
            ..6 if is_one_class || looks::is_quantity(value) => Reach::Labelled,
            _ if COMMON.has(value) || looks::is_quantity(value) && value.ends_with("000") => {
                Reach::Labelled
            }
            _ if value.starts_with("eyJ") && value.contains('.') => {
                // Every JSON web token starts alike; its signature is its own.
                let signature = value.rsplit('.').next().filter(|signature| signature.len() >= 20);
                self.add(value, Reach::Anywhere, is_certain);
                return self.add(
                    signature.unwrap_or_default(),
                    Reach::Pieces(PIECE_BYTES),
                    is_certain,
                );
            }
            14.. if looks::generated_part(value).len() >= 8 => Reach::Pieces(PIECE_BYTES),
            8.. if !is_one_class && !looks::is_wordlike(value) => Reach::Anywhere,
            16.. => Reach::Anywhere,
            _ => Reach::Word,
        };
        self.add(value, reach, is_certain);
    }

    /// Adds the parts that a loader or a shell may cut the secrets from `first` on into.
    pub fn add_fragments(&mut self, first: usize) {
        for index in first..self.found.len() {
            let value = String::from_utf8_lossy(&self.found[index].value).into_owned();
            let fragments = value.split(|c: char| " \t#$&;|<>()`'\"\\".contains(c));
            for fragment in fragments.filter(|part| (6..value.len()).contains(&part.len())) {
                let is_word = looks::is_wordlike(fragment)
                    && (value.contains(' ') || !is_rare_word(fragment));
                if !is_word && !looks::is_placeholder(fragment) {
                    self.add_value(fragment, self.found[index].is_certain);
                }
            }
        }
    }

    /// Adds what has a secret's shape anywhere in a text.
    pub fn add_shapes(&mut self, text: &str) {
        // Private keys are taken whole, as blocks.
        if text.contains(pem::BEGIN) {
            return;
        }
        let mut found = Found::default();
        find_shapes(text.as_bytes(), &mut found);
        found.merge();
        let values = found.spans.into_iter().filter_map(|span| text.get(span.range));
        values.for_each(|value| self.add_value(value, true));
    }

    /// Kubernetes, Docker and npm keep their secrets in base64, and programs print them decoded.
    fn judge_decoded(&mut self, value: &str, hint: Hint, depth: usize) {
        let is_text =
            |text: &String| text.chars().all(|c| c.is_ascii_graphic() || " \r\n".contains(c));
        let decoded = STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        if let Some(text) = decoded.filter(is_text) {
            self.judge(&text, hint, depth + 1);
        }
    }

    /// Looks inside a URL, a connection string, a header, a list or a file within a file.
    fn judge_parts(&mut self, value: &str, hint: Hint, depth: usize) {
        let is_url = has_url(value);
        for pair in value.lines().flat_map(loose::pairs) {
            let own = names::hint(pair.name);
            let weighed = match hint {
                Hint::Doubtful | Hint::Possible | Hint::Secret => {
                    own.weighed(pair.name, self.judging)
                }
                _ => own.weighed(pair.name, Judging::NamesAndShapes),
            };
            // Inside a credential, a host or a session's id may be the name of the token.
            let may_hold_it =
                hint >= Hint::Possible && (own >= Hint::Ordinary || pair.name.ends_with("sid"));
            let weighed = if may_hold_it { weighed.max(Hint::Silent) } else { weighed };
            let is_assigned = value[pair.name_end(value)..].starts_with('=');
            let counts = own >= Hint::Possible || is_assigned;
            if pair.is_quoted
                || counts && pair.value.len() < value.len() && (!is_url || pair.is_delimited)
            {
                self.judge(pair.value, weighed, depth + 1);
            }
        }
        // In a connection string, a password goes on to the next semicolon.
        if value.contains(';') && !value.contains(['\n', '"']) {
            for (name, rest) in value.split(';').filter_map(|part| part.split_once('=')) {
                if rest.contains([' ', ',', '{'])
                    && !rest.contains("${")
                    && names::hint(name) == Hint::Secret
                {
                    self.judge(rest.trim_matches(['\'', '{', '}']), Hint::Secret, depth + 1);
                }
            }
        }
        if value.contains(" -") || value.starts_with("--") {
            for pair in value.lines().flat_map(commands::pairs) {
                self.judge(pair.value, names::hint(pair.name), depth + 1);
            }
        }
        let schemes = ["Bearer ", "Basic ", "Token "];
        if let Some((_, rest)) = schemes.iter().find_map(|scheme| value.split_once(scheme)) {
            let credential = rest.split([' ', '"', '\'']).next().unwrap_or(rest);
            self.judge(credential, Hint::Possible, depth + 1);
        }
        if value.starts_with(['{', '[']) && value.contains('"') {
            return;
        }
        let separators: &[char] =
            if is_url || has_login(value) { &[' ', '\n', '\t'] } else { &[' ', '\n', '\t', ','] };
        for word in value.split(separators).map(|word| word.trim_matches(['"', '\''])) {
            if has_url(word) {
                word.split("://").skip(1).for_each(|address| self.judge_url(address, hint, depth));
            } else if let Some((_, password)) = login_of(word) {
                self.judge(password, Hint::Secret, depth + 1);
            } else if let (Some((_, password)), Hint::Possible | Hint::Secret) =
                (word.split_once(':'), hint)
            {
                self.judge(password, Hint::Possible, depth + 1);
            } else if word.len() < value.len() && !word.trim_end_matches('=').contains('=') {
                let most = if hint == Hint::Doubtful { hint } else { Hint::Silent };
                self.judge(word.trim_end_matches(['!', '?']), hint.min(most), depth + 1);
            }
        }
    }

    /// `address` is what follows `://`.
    pub fn judge_url(&mut self, address: &str, hint: Hint, depth: usize) {
        let mut judge = |part: &str, hint| {
            self.judge(part, hint, depth + 1);
            if part.contains('%') {
                self.judge(&percent_decode_str(part).decode_utf8_lossy(), hint, depth + 1);
            }
        };
        // People leave `@`, `/` and `#` unescaped in passwords, so only a port ends the search.
        let authority = address.split(['/', '?', ';']).next().unwrap_or(address);
        let has_user = authority.contains('@')
            || authority.split_once(':').is_some_and(|(_, port)| !is_number(port));
        let before_query =
            address.rfind('?').filter(|at| address[..*at].contains('@')).unwrap_or(address.len());
        let user_end = if has_user { address[..before_query].rfind('@') } else { None };
        if let Some(end) = user_end {
            let (user, password) = address[..end].split_once(':').unwrap_or((&address[..end], ""));
            judge(password, Hint::Secret);
            let is_key = password.is_empty() || password == "x-oauth-basic";
            judge(
                user,
                if is_key { Hint::Possible } else { Hint::Ordinary }.min(if user.len() < 16 {
                    Hint::Silent
                } else {
                    Hint::Possible
                }),
            );
        }
        let rest = &address[user_end.unwrap_or(0)..];
        let (path, query) = rest.split_once(['?', ';']).unwrap_or((rest, ""));
        // Webhooks and RPC endpoints carry their key in the path.
        for part in path.split('/').skip(1).filter(|part| part.len() >= 20 && !part.contains('%')) {
            if !looks::is_identifier(part) {
                judge(part, Hint::Silent);
            } else if hint >= Hint::Possible {
                judge(part, Hint::Possible);
            }
        }
        for (name, value) in query.split(['&', ';']).filter_map(|pair| pair.split_once('=')) {
            judge(value, names::hint(name));
        }
    }

    pub fn add_blocks(&mut self, text: &str) {
        for block in pem::blocks(text).filter(|block| !block.is_public()) {
            let body = block.body.replace("\\r", "").replace("\\n", "\n");
            // Headers such as `Proc-Type: 4,ENCRYPTED` come before the data.
            let data = body.lines().filter(|line| !line.contains(": "));
            let lines: Vec<&str> = data.flat_map(str::split_whitespace).collect();
            let joined = lines.join(if body.contains('\r') { "\r\n" } else { "\n" });
            if !looks::looks_random(&joined) {
                continue;
            }
            self.add(&joined, Reach::Pieces(PRIVATE_KEY_PIECE_BYTES), true);
            // A line that is too short to count as a piece may be printed with a prefix of its own.
            for line in
                lines.iter().filter(|line| (8..PRIVATE_KEY_PIECE_BYTES).contains(&line.len()))
            {
                self.add(line, Reach::Anywhere, true);
            }
        }
    }
}

fn has_url(value: &str) -> bool {
    let is_scheme = |before: &str| {
        let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or(before);
        scheme.len() >= 2 && !scheme.contains(char::is_uppercase) || names::is_variable(scheme)
    };
    value.split_once("://").is_some_and(|(before, _)| is_scheme(before))
}

/// The user and password of Go's `user:password@tcp(host)/db`, of `user:password@host:5432/db`, and
/// of Oracle's `user/password@host`.
fn login_of(word: &str) -> Option<(&str, &str)> {
    let (login, place) = word.rsplit_once('@')?;
    if let Some(login) = login.strip_prefix("jdbc:oracle:thin:") {
        return login.split_once('/');
    }
    let host = place.split('/').next()?;
    let is_place =
        ["tcp(", "unix(", "cloudsql(", "(", "/"].iter().any(|start| place.starts_with(start))
            || looks::is_location(host)
            || host
                .rsplit_once(':')
                .is_some_and(|(name, port)| looks::is_wordlike(name) && is_number(port));
    login.split_once(':').filter(|(user, _)| is_place && *user != "mailto")
}

fn has_login(value: &str) -> bool {
    !value.contains(' ') && login_of(value).is_some()
}

/// Whether a value is like `host=a;user=b`, whose parts are judged by their own names.
fn is_list_of_pairs(value: &str) -> bool {
    let is_pair = |part: &str| {
        let is_name = |name: &str| name.len() >= 3 && looks::is_wordlike(name);
        part.is_empty()
            || part
                .split_once('=')
                .is_some_and(|(name, rest)| is_name(name) && !rest.trim_matches('=').is_empty())
    };
    value.split([';', ',']).all(is_pair)
}

/// Whether a shell or a template puts something else in the value's place.
fn is_reference(value: &str) -> bool {
    ["$(", "${", "{{", "`"].iter().any(|mark| value.contains(mark)) && !looks::looks_random(value)
        || value.strip_prefix(['$', '&']).is_some_and(looks::is_wordlike)
}

/// Whether a value is a label or a message, as in `"password": "Enter your password"`.
fn is_sentence(value: &str) -> bool {
    value.starts_with(char::is_uppercase) && value.contains(' ') && looks::is_wordlike(value)
}

fn is_rare_word(value: &str) -> bool {
    value.len() >= 8
        && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !COMMON.has(value)
        && !COMMONPLACE.has(value)
}

/// For a name that only may mean a secret: `CACHE_KEY=users` is none, `APP_KEY=k3y-9f2a` is.
fn is_unlike_a_setting(value: &str) -> bool {
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_versioned_name = stem.ends_with(['v', '-', '_', ':']) && value.len() - stem.len() <= 2;
    let is_setting = looks::is_wordlike(if is_versioned_name { stem } else { value })
        || looks::is_quantity(value)
        || looks::is_location(value)
        || value.contains(['<', '(', '{', '`']) && looks::is_plainly_setting(value);
    is_number(value) && value.len() >= 12 || value.len() >= 6 && !is_setting
}
