//! Signals, forks and the controlling terminal, for a program that runs under this one.
