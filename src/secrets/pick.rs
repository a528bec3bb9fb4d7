//! Picks the secrets out of a file, and leaves its ordinary values alone.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashSet;

use super::formats::{Content, Document, Format, loose, pem};
use super::looks;
use super::names::{self, Hint};
use super::words::{is_number, listed};

/// The shortest value that can be masked.
pub const LEAST_BYTES: usize = 4;
/// How far a value is opened up: JSON in base64 in YAML is three levels.
const MOST_DEPTH: usize = 3;

/// Where an occurrence of a value counts. The likelier a chance meeting, the stricter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// After a name such as `password`, or in a URL's place for one.
    Labelled,
    /// Not as part of a longer word.
    Word,
    Anywhere,
    /// Anywhere, and so does any piece of this many bytes.
    Pieces(usize),
}

/// It has no `Debug`, so that it cannot be logged.
pub struct Secret {
    pub value: Vec<u8>,
    pub reach: Reach,
    /// The node of the document that holds it.
    pub node: Option<usize>,
    /// Whether its name or issuer says so, and not only its looks.
    pub is_certain: bool,
}

/// How a keyed value is judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Judging {
    /// It is a secret unless it is plainly a setting: `[read]` and `[use]` files.
    #[default]
    DoubtIsSecret,
    /// Its name or its shape must say so: `[mask]` files, unlisted files and the environment.
    NamesAndShapes,
}

/// The secrets in one value.
pub fn find_in_value(name: &str, value: &str, judging: Judging) -> Vec<Secret> {
    find_by_hint(value, names::hint(name), judging)
}

pub fn find_by_hint(value: &str, hint: Hint, judging: Judging) -> Vec<Secret> {
    let mut finder = Finder { judging, ..Finder::default() };
    finder.judge(value, hint, 0);
    finder.found
}

/// Every secret of a file, each once.
pub fn find(path: &Path, text: &str, document: &Document, judging: Judging) -> Vec<Secret> {
    // The passwords in a manual are examples, unless they look like none.
    let is_manual = path
        .extension()
        .is_some_and(|ending| listed(" adoc html md mdx rst ", &ending.to_string_lossy()));
    let mut finder = Finder {
        is_manual: is_manual && file_hint(path) != Hint::Secret,
        judging,
        ..Finder::default()
    };
    let mut seen_tokens = FxHashSet::default();
    let mut ordinary = FxHashSet::default();
    for (index, scalar) in document.scalars() {
        let hint = hint_at(path, document, index);
        if hint == Hint::Ordinary || document.nodes[index].name.as_ref() == Some(&scalar.text) {
            ordinary.insert(scalar.text.as_bytes());
        }
        finder.node = Some(index);
        for value in std::iter::once(&scalar.text).chain(&scalar.written) {
            finder.judge(value, hint, 0);
            seen_tokens.extend(looks::tokens(value));
        }
    }
    finder.node = None;
    if finder.judging == Judging::DoubtIsSecret {
        finder.sweep(text, document, file_hint(path), &seen_tokens);
    }
    // A password that is also the user's or the database's name would mask that name everywhere.
    for secret in &mut finder.found {
        if ordinary.contains(secret.value.as_slice()) && !matches!(secret.reach, Reach::Pieces(_)) {
            secret.reach = Reach::Labelled;
        }
    }
    finder.found
}

/// What the names around a value say of it.
pub fn hint_at(path: &Path, document: &Document, index: usize) -> Hint {
    let mut around = document.names(index).take(8).filter(|name| !names::is_wrapper(name));
    let Some(own) = sibling_name(document, index).or_else(|| around.next()) else {
        return match file_hint(path) {
            hint if document.format != Format::Token => hint.max(Hint::Silent),
            Hint::Ordinary => Hint::Silent,
            Hint::Secret => Hint::Secret,
            _ if is_lone_word(document) => Hint::Secret,
            _ => Hint::Possible,
        };
    };
    match names::hint(own) {
        Hint::Silent if around.next().is_some_and(|parent| names::hint(parent) == Hint::Secret) => {
            Hint::Possible
        }
        hint => hint,
    }
}

/// Values with no names of their own are named by their file.
fn file_hint(path: &Path) -> Hint {
    match path.file_stem().unwrap_or_default().to_string_lossy().as_ref() {
        "db" | "database" | "root" => Hint::Silent,
        name => names::hint(name),
    }
}

/// Whether a file's one value is a long word, as a password that a person chose is.
fn is_lone_word(document: &Document) -> bool {
    let is_word = |text: &str| {
        text.len() >= 8
            && !text.contains(' ')
            && !looks::is_quantity(text)
            && !looks::is_location(text)
    };
    document.scalars().all(|(_, value)| is_word(&value.text))
}

/// The name in `{name: DB_PASSWORD, value: ...}`.
fn sibling_name(document: &Document, index: usize) -> Option<&str> {
    let (node, before) = (&document.nodes[index], document.nodes.get(index.checked_sub(1)?)?);
    let Content::Scalar(name) = &before.content else { return None };
    let is_pair = node.name.as_ref()?.eq_ignore_ascii_case("value")
        && ["name", "key"]
            .iter()
            .any(|key| before.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(key)));
    (is_pair && before.parent == node.parent).then_some(&name.text)
}

#[derive(Default)]
struct Finder {
    found: Vec<Secret>,
    known: FxHashSet<String>,
    node: Option<usize>,
    is_manual: bool,
    judging: Judging,
}

impl Finder {
    fn add(&mut self, value: &str, reach: Reach, is_certain: bool) {
        if value.len() >= LEAST_BYTES && self.known.insert(value.to_owned()) {
            self.found.push(Secret { value: value.into(), reach, node: self.node, is_certain });
        }
    }

    /// Adds a value if it is a secret, and the secrets inside it.
    fn judge(&mut self, value: &str, hint: Hint, depth: usize) {
        let (value, hint) =
            (value.trim(), if self.is_manual { hint.min(Hint::Possible) } else { hint });
        if value.len() < LEAST_BYTES || depth > MOST_DEPTH {
            return;
        }
        if value.contains(pem::BEGIN) {
            self.add_blocks(value);
            return pem::surroundings(value).for_each(|text| self.judge_parts(text, hint, depth));
        }
        if looks::is_placeholder(value) || looks::is_public(value) || looks::is_version(value) {
            return;
        }
        let has_url = value.contains("://");
        let is_compound =
            has_url || value.starts_with(['{', '[']) && value.contains('"') || value.contains('\n');
        let is_one_word = !is_compound && !value.contains([' ', ';', ',']);
        let is_secret = match hint {
            _ if is_one_word && looks::has_issuer_prefix(value) => true,
            _ if is_compound => false,
            Hint::Ordinary => false,
            Hint::Silent => is_one_word && looks::is_token(value),
            Hint::Possible => is_unlike_a_setting(value),
            Hint::Secret => !looks::is_file(value),
        };
        if is_secret {
            self.add_value(value, hint > Hint::Silent || looks::has_issuer_prefix(value));
        }
        if hint == Hint::Secret && value.contains('\n') && !value.starts_with(['{', '[']) {
            self.add(value, Reach::Word, true);
            value
                .lines()
                .filter(|line| line.trim().len() >= 8)
                .for_each(|line| self.judge(line, hint, depth + 1));
        }
        if !is_one_word || value.trim_end_matches('=').contains([':', '=']) {
            self.judge_parts(value, hint, depth);
        } else if is_secret {
            self.judge_decoded(value, hint, depth);
        }
    }

    fn add_value(&mut self, value: &str, is_certain: bool) {
        let is_one_class = is_number(value) || value.chars().all(char::is_alphabetic);
        let reach = match value.len() {
            ..6 if is_one_class || looks::is_quantity(value) => Reach::Labelled,
            // Round numbers are limits, as in `OUTPUT_TOKENS=100000`.
            _ if looks::is_quantity(value) && value.ends_with("000") => return,
            _ if value.starts_with("eyJ") && value.contains('.') => {
                // Every JSON web token starts alike; its signature is its own.
                let signature = value.rsplit('.').next().filter(|signature| signature.len() >= 20);
                self.add(value, Reach::Anywhere, is_certain);
                return self.add(signature.unwrap_or_default(), Reach::Pieces(20), is_certain);
            }
            20.. if looks::looks_random(value) => Reach::Pieces(20),
            8.. if !is_one_class && !looks::is_wordlike(value) => Reach::Anywhere,
            16.. => Reach::Anywhere,
            _ => Reach::Word,
        };
        self.add(value, reach, is_certain);
    }

    /// Kubernetes, Docker and npm keep their secrets in base64, and programs print them decoded.
    fn judge_decoded(&mut self, value: &str, hint: Hint, depth: usize) {
        let decoded = STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        if let Some(text) =
            decoded.filter(|text| text.chars().all(|c| c.is_ascii_graphic() || " \r\n".contains(c)))
        {
            self.judge(&text, hint, depth + 1);
        }
    }

    /// Looks inside a URL, a connection string, a header, a list or a file within a file.
    fn judge_parts(&mut self, value: &str, hint: Hint, depth: usize) {
        for pair in value.lines().flat_map(loose::pairs) {
            let hint = names::hint(pair.name);
            if hint > Hint::Silent && pair.value.len() < value.len() && !value.contains("://")
                || pair.is_quoted
            {
                self.judge(pair.value, hint, depth + 1);
            }
        }
        if let Some(credential) =
            ["Bearer ", "Basic "].iter().find_map(|scheme| Some(value.split_once(scheme)?.1))
        {
            self.judge(
                credential.split([' ', '"', '\'']).next().unwrap_or_default(),
                Hint::Possible,
                depth + 1,
            );
        }
        if value.starts_with(['{', '[']) && value.contains('"') {
            return;
        }
        for word in value.split([' ', '\n', '\t', ',']).map(|word| word.trim_matches(['"', '\''])) {
            if let Some((_, address)) = word.split_once("://") {
                self.judge_url(address, hint, depth);
            } else if let Some((_, password)) = word.split_once(':').filter(|_| hint > Hint::Silent)
            {
                self.judge(password, Hint::Possible, depth + 1);
            } else if word.len() < value.len() && !word.trim_end_matches('=').contains('=') {
                self.judge(word, hint.min(Hint::Silent), depth + 1);
            } else if let Some((_, password)) =
                word.rsplit_once("@tcp(").and_then(|(user, _)| user.split_once(':'))
            {
                self.judge(password, Hint::Secret, depth + 1);
            }
        }
    }

    /// `address` is what follows `://`.
    fn judge_url(&mut self, address: &str, hint: Hint, depth: usize) {
        let mut judge = |part: &str, hint| {
            self.judge(part, hint, depth + 1);
            self.judge(&percent_decode_str(part).decode_utf8_lossy(), hint, depth + 1);
        };
        // People leave `@`, `/` and `#` unescaped in passwords, so only a port ends the search early.
        let authority = address.split(['/', '?', ';']).next().unwrap_or_default();
        let has_user = authority.contains('@')
            || authority.split_once(':').is_some_and(|(_, port)| !is_number(port));
        let before_query =
            address.rfind('?').filter(|at| address[..*at].contains('@')).unwrap_or(address.len());
        let user_end = address[..before_query].rfind('@').filter(|_| has_user);
        if let Some(end) = user_end {
            let (user, password) = address[..end].split_once(':').unwrap_or((&address[..end], ""));
            judge(password, Hint::Secret);
            judge(user, if password.is_empty() { Hint::Silent } else { Hint::Ordinary });
        }
        let rest = &address[user_end.unwrap_or(0)..];
        let (path, query) = rest.split_once(['?', ';']).unwrap_or((rest, ""));
        // Webhooks and RPC endpoints carry their key in the path.
        let is_key = |part: &&str| {
            part.len() >= 20
                && !part.contains('%')
                && (hint > Hint::Silent || !looks::is_identifier(part))
        };
        path.split('/').skip(1).filter(is_key).for_each(|part| judge(part, Hint::Silent));
        for (name, value) in
            query.split(['&', ';']).filter_map(|parameter| parameter.split_once('='))
        {
            judge(value, names::hint(name));
        }
    }

    fn add_blocks(&mut self, text: &str) {
        for block in pem::blocks(text).filter(|block| !block.is_public()) {
            let body = block.body.replace("\\r", "").replace("\\n", "\n");
            // Headers such as `Proc-Type: 4,ENCRYPTED` come before the data.
            let data = body.lines().filter(|line| !line.contains(": "));
            let lines: Vec<&str> = data.flat_map(str::split_whitespace).collect();
            self.add(
                &lines.join(if body.contains('\r') { "\r\n" } else { "\n" }),
                Reach::Pieces(40),
                true,
            );
            // A line that is too short to count as a piece may be printed with a prefix of its own.
            for line in lines.iter().filter(|line| (8..40).contains(&line.len())) {
                self.add(line, Reach::Anywhere, true);
            }
        }
    }

    /// Searches what the format's reader passed over: comments, stray lines, keys and prose.
    fn sweep(
        &mut self,
        text: &str,
        document: &Document,
        file_hint: Hint,
        seen_tokens: &FxHashSet<&str>,
    ) {
        let is_free_text =
            matches!(document.format, Format::Text | Format::Pem) || !document.flaws.is_empty();
        if is_free_text || document.format == Format::Code {
            self.add_blocks(text);
        }
        for line in pem::surroundings(text).flat_map(str::lines).map(str::trim) {
            let is_comment = line.starts_with(['#', ';']) || line.starts_with("// ");
            let mut named = Vec::new();
            if is_comment || is_free_text {
                for pair in loose::pairs(line) {
                    let hint = names::hint(pair.name);
                    let is_assigned = pair.is_quoted || pair.is_delimited && line.contains('=');
                    self.judge(
                        pair.value,
                        if is_assigned { hint } else { hint.min(Hint::Possible) },
                        1,
                    );
                    named.extend(looks::tokens(pair.value));
                }
                let urls = line.split_whitespace().filter_map(|word| word.split_once("://"));
                for (_, address) in urls.filter(|(_, address)| !is_comment || address.contains('@'))
                {
                    self.judge_url(address, Hint::Silent, 1);
                }
                if !is_comment
                    && !line.contains([' ', '\t'])
                    && !line.contains("://")
                    && named.is_empty()
                {
                    self.judge(line, file_hint.clamp(Hint::Silent, Hint::Possible), 1);
                }
            }
            let named: FxHashSet<&str> = named.into_iter().collect();
            for token in looks::tokens(line)
                .filter(|token| !seen_tokens.contains(token) && !named.contains(token))
            {
                if !looks::is_identifier(token)
                    && !token.starts_with("//")
                    && !line.starts_with("ssh-")
                {
                    self.judge(token, Hint::Silent, 1);
                }
            }
        }
    }
}

/// For a name that only may mean a secret: `CACHE_KEY=users` is none, `APP_KEY=k3y-9f2a` is.
fn is_unlike_a_setting(value: &str) -> bool {
    let is_long_number = is_number(value) && value.len() >= 12;
    let stem = value.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_versioned_name = stem.ends_with(['v', '-', '_', ':']) && value.len() - stem.len() <= 2;
    let is_setting = looks::is_wordlike(if is_versioned_name { stem } else { value })
        || looks::is_quantity(value)
        || looks::is_location(value)
        || (value.contains([' ', '<', '(', '{', '`']) || value.starts_with(['$', '&']))
            && !looks::is_token(value);
    is_long_number || value.len() >= 6 && !is_setting
}
