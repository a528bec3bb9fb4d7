//! Gives programs stand-ins, and puts the real values in on the wire.
