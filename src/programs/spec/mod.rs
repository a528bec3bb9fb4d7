//! What each program does with its options and operands, as data.
