//! Our entries among the user's settings, and how later runs know them for ours.

use serde_json::Value;

use crate::host::ours;

/// The names that lead from the top of a settings file to one value.
pub type Key = Vec<String>;

pub fn key(names: &[&str]) -> Key {
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The value that a key leads to.
pub fn value_at<'a>(settings: &'a Value, key: &[String]) -> Option<&'a Value> {
    key.iter().try_fold(settings, |value, name| value.get(name))
}

/// Something of ours in a settings file.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry {
    /// Our one element in an event's list: a handler, or a group with handlers under `hooks`. It
    /// takes the place of whatever [`runs_readignore`] there. In TOML all events share one list.
    Hook { list: Key, element: Value },
    /// Strings in a list. Those that the user already has stay the user's.
    Items { list: Key, items: Vec<String> },
    /// A value that the file needs, such as its format version. The user's own wins.
    Default { key: Key, value: Value },
    /// A boolean or string that must be so. The user's own boolean comes back on uninstall.
    Pin { key: Key, value: Value },
    /// A string that must be so. The user's own value waits at `keep_as`, a key of the same table,
    /// and comes back on uninstall. If the file has none, `keep_as` gets the `inherited` one.
    Interpose { key: Key, value: String, keep_as: Key, inherited: Option<String> },
    /// What the Go tool would have written. If all of it stands there, it is removed.
    Superseded(Vec<(Key, Value)>),
}

impl Entry {
    /// Where it goes.
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Hook { list, .. } | Self::Items { list, .. } => Some(list),
            Self::Default { key, .. } | Self::Pin { key, .. } | Self::Interpose { key, .. } => {
                Some(key)
            }
            Self::Superseded(_) => None,
        }
    }
}

/// The fields of a handler that say which program runs.
pub const COMMAND_FIELDS: [&str; 5] = ["command", "exec", "bash", "powershell", "args"];

/// Whether a handler calls `readignore hook`, or the Go tool's script.
pub fn runs_readignore(handler: &Value) -> bool {
    let fields = COMMAND_FIELDS.iter().filter_map(|&field| handler.get(field));
    let strings = fields
        .flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
    let words: Vec<&str> = strings
        .filter_map(Value::as_str)
        .flat_map(|text| text.split(|c: char| c.is_whitespace() || "'\";".contains(c)))
        .collect();
    let mut from_binary = words.iter().skip_while(|word| !ours::has_our_name(word));
    from_binary.any(|&word| {
        word == "hook" || word == "hook-check" || word.ends_with("hooks/readignore.sh")
    })
}

/// The handlers of one element in an event's list.
pub fn handlers(element: &Value) -> &[Value] {
    element
        .get("hooks")
        .and_then(Value::as_array)
        .map_or(std::slice::from_ref(element), Vec::as_slice)
}

/// Our handlers in an event's list, each with the index of its element and its index within that.
pub fn our_handlers(list: &Value) -> impl Iterator<Item = (usize, usize, &Value)> {
    let elements = list.as_array().into_iter().flatten().enumerate();
    elements
        .flat_map(|(outer, element)| {
            handlers(element).iter().enumerate().map(move |(inner, h)| (outer, inner, h))
        })
        .filter(|(_, _, handler)| runs_readignore(handler))
}
