//! The log of what was refused, narrowed or masked.
