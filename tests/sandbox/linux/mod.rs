mod access;
mod containment;
mod git;
mod options;
mod over_time;
mod process;
mod rig;
mod work;
