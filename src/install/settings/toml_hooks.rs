//! Adds our hooks to a TOML list of tables, and takes them out again. They are known by the
//! program that they run, so this needs no record.

use serde_json::Value;
use toml_edit::Item;

use super::toml::{dotted, item_at, literal, parse, remove_table, spanned};
use crate::agents::plan::{Entry, Key, our_handlers, value_at};
use crate::install::error::Malformation;
use crate::install::lines;

/// The text with these hooks and no others of ours in their list.
pub fn merge(text: &str, entries: &[Entry]) -> Result<String, Malformation> {
    let Some((list, wanted)) = hooks_in(entries) else { return Ok(text.to_owned()) };
    let settings = parse(text)?;
    let present = our_handlers(value_at(&settings, list).unwrap_or(&Value::Null));
    if present.map(|(_, _, hook)| hook).eq(wanted.iter().copied()) {
        return Ok(text.to_owned());
    }
    let mut text = retract(text, entries)?;
    let place = item_at(&spanned(&text)?, list).map(|item| (item.is_array(), item.span()));
    match place.clone() {
        Some((true, Some(array))) => {
            let tables = wanted.iter().map(|hook| format!("{{ {} }}, ", fields(hook).join(", ")));
            text.insert_str(array.start + 1, &tables.collect::<String>());
        }
        _ => {
            for hook in wanted {
                let gap = if text.is_empty() { "" } else { "\n" };
                let table = format!("{gap}[[{}]]\n{}", dotted(list), fields(hook).join("\n"));
                lines::append(&mut text, &table);
            }
        }
    }
    parse(&text).map_err(|_| Malformation {
        line: lines::number(&text, place.and_then(|(_, span)| span).map_or(0, |span| span.start)),
        cause: format!("`{}` is not a list of tables", dotted(list)),
    })?;
    Ok(text)
}

/// The text without our hooks in the list that these entries name.
pub fn retract(text: &str, entries: &[Entry]) -> Result<String, Malformation> {
    let mut rest = text.to_owned();
    let Some((list, _)) = hooks_in(entries) else { return Ok(rest) };
    let (settings, document) = (parse(text)?, spanned(text)?);
    let (Some(hooks), Some(item)) = (value_at(&settings, list), item_at(&document, list)) else {
        return Ok(rest);
    };
    let ours: Vec<_> = our_handlers(hooks).filter_map(|(index, ..)| item.get(index)).collect();
    // From the end, so that the places of the others stay true.
    for hook in ours.into_iter().rev() {
        let Some(span) = hook.span() else { continue };
        if let Item::Table(table) = hook {
            let ends = table.iter().filter_map(|(_, value)| Some(value.span()?.end));
            let end = lines::around(&rest, ends.max().unwrap_or(span.end)).end;
            let start = lines::around(&rest, span.start).start;
            remove_table(&mut rest, start..end, lines::ending(text));
        } else {
            let after = &rest[span.end..];
            let comma = after.trim_start().strip_prefix(',');
            let kept = comma.map_or(after, |after| after.strip_prefix(' ').unwrap_or(after));
            rest.replace_range(span.start..rest.len() - kept.len(), "");
        }
    }
    parse(&rest).map(|_| rest)
}

fn hooks_in(entries: &[Entry]) -> Option<(&Key, Vec<&Value>)> {
    let hooks = entries.iter().filter_map(|entry| match entry {
        Entry::Hook { list, element } => Some((list, element)),
        _ => None,
    });
    Some((hooks.clone().next()?.0, hooks.map(|(_, hook)| hook).collect()))
}

fn fields(hook: &Value) -> Vec<String> {
    let fields = hook.as_object().into_iter().flatten();
    fields.map(|(name, value)| format!("{name} = {}", literal(value))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::agents::plan::key;

    fn entries(program: &str) -> Vec<Entry> {
        let hook = |event| json!({ "event": event, "command": format!("{program} hook a") });
        ["before", "after"]
            .map(|it| Entry::Hook { list: key(&["hooks"]), element: hook(it) })
            .into()
    }

    #[test]
    fn every_layout_takes_the_hooks_and_comes_back_whole() {
        let own = "[[hooks]]\nevent = 'x'\ncommand = 'lint' # mine\n";
        let (old, new) = (entries("/old/readignore"), entries("'/it is/readignore'"));
        for (original, others) in [
            ("", 0),
            ("a = 1", 0),
            ("a = 1\n\n", 0),
            ("a = 1\r\n[b]\r\nc = 2\r\n", 0),
            ("hooks = []\n[b]\n", 0),
            ("hooks = [\n  { command = 'lint' },\n]\n", 1),
            (own, 1),
            (&format!("{own}\n[b]\nc = 2\n# end"), 1),
        ] {
            let merged = merge(&merge(original, &old).unwrap(), &new).unwrap();
            let hooks = parse(&merged).unwrap()["hooks"].take();
            assert_eq!(hooks.as_array().unwrap().len(), others + 2, "{merged}");
            assert!(!merged.contains("/old/"), "{merged}");
            assert_eq!(merge(&merged, &new).unwrap(), merged);
            assert_eq!(retract(&merged, &new).unwrap(), original);
        }
    }

    #[test]
    fn a_key_that_is_no_list_is_left_alone() {
        let error = merge("a = 1\nhooks = true\n", &entries("readignore")).unwrap_err();
        assert_eq!(error.line, 2);
    }
}
