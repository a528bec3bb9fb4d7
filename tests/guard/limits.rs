//! Large input is judged, and input past a limit is refused.

use readignore::guard::Decision;

use crate::{project, refusal, shell};

#[test]
fn large_ordinary_commands_are_judged_to_their_end() {
    let scratch = project();
    let code = "let s = `it's ${a.b}`; // (\n".repeat(40_000);
    for command in [
        format!("cat > a.js <<'E'\n{code}E\n"),
        format!("git commit -m \"$(cat <<'E'\n{code}E\n)\"\n"),
        format!("node <<'E'\n{code}E\n"),
        format!("cat > a.txt <<E\n{}E\n", "home is $HOME\n".repeat(5_000)),
        "echo a; ".repeat(10_000),
        "cat README.md | ".repeat(1_000),
        "[ -f a ] && x=$x.a || y=$y.b\n".repeat(30),
        "for f in {1..300}; do if [ -f $f ]; then all=\"$all $f\"; fi; done; ".to_owned(),
    ] {
        assert_eq!(shell(&scratch, &format!("{command}true")), Decision::Pass, "{:.40}", command);
        assert!(
            refusal(shell(&scratch, &format!("{command}cat .env"))).contains("would read .env"),
            "{:.40}",
            command
        );
    }
}

#[test]
fn what_passes_a_limit_is_refused_with_its_cause() {
    let scratch = project();
    for (command, cause) in [
        (format!("{}ls{}", "(".repeat(5000), ")".repeat(5000)), "levels deep"),
        (format!("{}ls{}", "$(".repeat(5000), ")".repeat(5000)), "levels deep"),
        ("env ".repeat(5000) + "ls", "levels deep"),
        ("a='eval $a'; eval $a".to_owned(), "levels deep"),
        ("echo {1..99999999999}".to_owned(), "too many"),
        (format!("a=aaaaaaaaaaaaaaaa; {}", "a=$a$a$a$a$a$a$a$a; ".repeat(40)), "too many"),
        ("ls 'a".to_owned(), "not valid shell syntax"),
        ("cat .e\0nv".to_owned(), "NUL"),
    ] {
        let message = std::thread::scope(|scope| {
            let judge = std::thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, || refusal(shell(&scratch, &command)));
            judge.unwrap().join().unwrap()
        });
        assert!(message.contains(cause), "{command:.40}: {message}");
    }
}

#[test]
fn inputs_that_fuzzing_found_are_judged_safely() {
    crate::assert_commands(
        &project(),
        &["rg -uu x . -g", "grep -r x . -e", "grep -r x . -i\\"],
        &["ls ~99999999999999999999999"],
    );
}

#[test]
fn padding_hides_nothing() {
    let names = "'a', ".repeat(300);
    let marker = readignore::mask::MARKER_PREFIX;
    crate::assert_commands(
        &project(),
        &[
            &format!("python3 -c \"for f in [{names}'.env']: print(open(f).read())\""),
            &format!("node -e \"[{names}'.env'].forEach(f => fs.readFileSync(f))\""),
            &format!("python3 -c \"[open(f, 'w') for f in [{names}'spec.md']]\""),
            &format!("some-tool {}.env", "a,".repeat(100)),
            &format!("cat > a <<'E'\n{}{marker}KEY in .env]\nE", format!("{marker}\n").repeat(100)),
        ],
        &[
            &format!("python3 -c \"words = [{names}]; print(shuffle(words))\""),
            &format!("some-tool {}b", "a,".repeat(100)),
        ],
    );
}
