//! Turns an agent's plan into file changes, and back.
