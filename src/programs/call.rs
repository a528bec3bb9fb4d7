//! A program with its arguments sorted out.

use super::context::Context;
use crate::shell::arguments::{Arg, Parsed};
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;

pub struct Call<'a> {
    /// Its row's name for it, such as `python` for `/usr/bin/python3.11`.
    pub name: &'a str,
    pub program: &'a Arg,
    pub args: &'a [Arg],
    pub parsed: Parsed<'a>,
    /// With the working folder and environment that its options ask for.
    pub state: ShellState,
    /// The operands that it prints or reads.
    pub inputs: Vec<&'a Arg>,
}

impl Call<'_> {
    /// The text of its files, or else of its standard input.
    pub fn input(&self, context: &Context) -> Stream {
        if self.inputs.is_empty() {
            return context.input_stream();
        }
        Stream::concatenate(
            self.inputs.iter().map(|file| context.file_stream(&self.state, &file.text)).collect(),
        )
    }
}
