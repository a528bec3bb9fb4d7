//! The little arithmetic that is worked out.

use crate::shell::marks;
use crate::shell::state::ShellState;

/// Sums of numbers and variables, which is what subscripts and file numbers use.
pub fn sum(expression: &str, state: &ShellState) -> Option<i64> {
    let expression = expression.trim().trim_matches(['(', ')']).replace(' ', "").replace('-', "+-");
    expression.strip_prefix('+').unwrap_or(&expression).split('+').try_fold(0_i64, |sum, term| {
        let (sign, name) = term.strip_prefix('-').map_or((1, term), |name| (-1, name));
        // An inherited variable may have changed in the agent's shell.
        let value: i64 = if state.variables.contains_key(name) {
            state.value(name)?.parse().ok()?
        } else {
            name.parse().ok()?
        };
        sum.checked_add(value.checked_mul(sign)?)
    })
}

/// Arithmetic is not worked out, so whatever it may assign becomes unknown.
pub fn forget_names_in(expression: &str, state: &mut ShellState) {
    for name in expression
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|name| name.starts_with(char::is_alphabetic))
    {
        state.set_value(name, marks::NUMBER);
    }
}
