//! Each agent's protocol and install plan.
