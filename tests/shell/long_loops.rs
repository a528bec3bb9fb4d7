//! A loop over a whole tree is judged by the files that matter.

use readignore::programs::Access;
use readignore::shell::Dialect;

use crate::{project, try_analysis};

const FILES: usize = 2000;

#[test]
fn a_long_loop_is_shortened_unless_it_makes_other_paths() {
    let scratch = project();
    for number in 0..FILES {
        scratch.write(format!("many/{number}.js"), "");
    }
    scratch.write("many/999.key", "secret");
    for (command, is_shortened) in [
        ("for f in many/*; do cat \"$f\"; done", true),
        ("for f in $(find many -type f); do echo \"$f: $(wc -l < $f)\"; done", true),
        ("find many -type f | while read -r f; do head ${f}; done", true),
        ("find many -print0 | while IFS= read -r -d '' f; do cat \"$f\"; done", true),
        ("for f in many/*.js; do cat ${f%.js}.key; done", false),
        ("for f in many/*.js; do cat many/$(basename $f .js).key; done", false),
        ("ls many/*.js | while read f; do cat $(echo $f | sed s/js/key/); done", false),
    ] {
        let accesses = try_analysis(&scratch, Dialect::Posix, command).unwrap().accesses;
        let is_key =
            |access: &Access| matches!(access, Access::Path(at, _) if at.ends_with("999.key"));
        assert!(accesses.iter().any(is_key), "{command}");
        assert_eq!(accesses.len() < FILES, is_shortened, "{command}");
    }
}
