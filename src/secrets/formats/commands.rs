//! Names and values with only space between them: in commands, and in the rows of tables.

use super::loose::Pair;
use super::syntax::unquoted;

/// The pairs in `--password VALUE`, `mysql -pVALUE`, `curl -u user:VALUE`, fish's
/// `set -x NAME VALUE`, `tool config set NAME VALUE`, `#define NAME VALUE`, SQL's
/// `PASSWORD 'VALUE'`, `| NAME | VALUE |` and a line of two words.
pub fn pairs(line: &str) -> Vec<Pair<'_>> {
    let is_border = |word: &&str| word.chars().all(|c| "|│┃║.".contains(c));
    let words: Vec<&str> = line.split_whitespace().filter(|word| !is_border(word)).collect();
    let runs =
        |programs: &[&str]| words.iter().any(|word| programs.iter().any(|own| word.contains(own)));
    let mut pairs = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let next = words
            .get(index + 1)
            .map(|next| unquoted(next))
            .filter(|next| !next.starts_with(['-', '=', '<', '>']));
        let follows_set = words[..index]
            .iter()
            .rev()
            .take(2)
            .any(|word| matches!(*word, "set" | "setenv" | "setx" | "#define"));
        let is_row = (index == 0 || line.contains('\t'))
            && word.len() > 3
            && word.contains('_')
            && !word.contains(char::is_lowercase);
        let pair = match (*word, next) {
            ("-u" | "--user", Some(login)) if runs(&["curl"]) => {
                login.split_once(':').map(|(_, password)| ("password", password))
            }
            ("-p", Some(password)) if runs(&["login", "sshpass", "mongo"]) => {
                Some(("password", password))
            }
            ("-a", Some(password)) if runs(&["redis-cli"]) => Some(("password", password)),
            ("PASSWORD" | "password" | "BY" | "by", Some(_))
                if runs(&["USER", "user", "ROLE", "role"])
                    && words[index + 1].starts_with('\'') =>
            {
                Some(("password", unquoted(words[index + 1].trim_end_matches(';'))))
            }
            _ if word.starts_with("-p") && runs(&["mysql", "mariadb"]) => {
                Some(("password", unquoted(&word[2..])))
            }
            _ if word.contains('=') || word.ends_with("-stdin") || word.starts_with("--no-") => {
                None
            }
            (_, Some(value)) if word.starts_with("--") || follows_set || is_row => {
                Some((word.trim_start_matches('-'), value))
            }
            _ => None,
        };
        if let Some((name, value)) = pair {
            pairs.push(Pair { name, value, is_delimited: true, is_quoted: false });
        }
    }
    // It may as well be a short sentence.
    if let [name, value] = words[..]
        && name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
        && !value.contains(['(', '='])
    {
        let value = unquoted(value.trim_end_matches(';'));
        pairs.push(Pair { name, value, is_delimited: false, is_quoted: false });
    }
    pairs
}
