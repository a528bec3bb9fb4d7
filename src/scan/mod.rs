//! Finds secrets in the files where agents keep what they have seen.
