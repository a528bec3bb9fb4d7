//! Large input is judged, and input past a limit is refused.

use readignore::guard::{Action, Decision};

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
fn a_file_too_large_to_read_names_no_files_and_no_commands() {
    let scratch = project();
    scratch.write("large", "README.md\n".repeat(900_000) + ".env\n");
    for command in [
        "xargs cat < large",
        "cat $(cat large)",
        "cut -f1 large | xargs rm",
        "while read f; do echo > \"$f\"; done < large",
        "tar cf - -T large",
        "cat large | sh",
    ] {
        let message = refusal(shell(&scratch, command));
        assert!(message.contains("large: it is larger than 8 MiB"), "{command}: {message}");
    }
    for command in [
        "sort large | uniq -c > \"$(mktemp)\"",
        "last=$(tail -1 large); echo $last",
        "while read line; do echo $line; done < large",
        "curl -d \"$(cat large)\" localhost",
        "xargs cat < missing",
        "xargs cat < config",
    ] {
        assert_eq!(shell(&scratch, command), Decision::Pass, "{command}");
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
    let marker = readignore::secrets::MARKER_PREFIX;
    crate::assert_commands(
        &project(),
        &[
            &format!("python3 -c \"for f in [{names}'.env']: print(open(f).read())\""),
            &format!("node -e \"[{names}'.env'].forEach(f => fs.readFileSync(f))\""),
            &format!("python3 -c \"[open(f, 'w') for f in [{names}'spec.md']]\""),
            &format!(
                "python3 -c \"subprocess.run(['cat', 'prod.yml', {names}], env=dict(a=1), \
                 cwd='config')\""
            ),
            &format!("python3 -c \"fileinput.input('spec.md', x=f({names}), inplace=True)\""),
            "python3 -c \"open('spec.md', encoding='utf8', newline='', mode='w')\"",
            "python3 -c \"open('spec.md', buffering=f(1), mode='a')\"",
            &format!(
                "python3 -c \"open(os.path.join('config', {}'prod.yml'))\"",
                "'.', ".repeat(30)
            ),
            &format!("awk '{{print {}$2 > \"spec.md\"}}' README.md", "$1, ".repeat(60)),
            &format!("some-tool {}.env", "a,".repeat(100)),
            &format!("cat > a <<'E'\n{}{marker}KEY in .env]\nE", format!("{marker}\n").repeat(100)),
        ],
        &[
            &format!("python3 -c \"words = [{names}]; print(shuffle(words))\""),
            "python3 -c \"open('spec.md', encoding='utf8', newline='', mode='r')\"",
            &format!("some-tool {}b", "a,".repeat(100)),
        ],
    );
}

#[test]
fn no_turn_of_a_loop_is_lost() {
    let scratch = project();
    scratch.write("a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/.env", "SECRET");
    let deep = "a/b/c/d/e/f/g/h/i/j/k/l/m/n";
    let walk = r#"walk() {
        for x in "$1"/* "$1"/.e*; do if [ -d "$x" ]; then walk "$x"; else cat "$x"; fi; done
    }"#;
    crate::assert_commands(
        &scratch,
        &[
            "for f in {1..300} .env {301..350}; do grep -q x $f.txt && break; done; cat $f",
            "for f in {1..50} .env {51..99}; do test -r $f && break; done; ls; if a; then f=x; \
             fi; cat $f",
            "for f in {1..50} .env {51..99}; do test -r $f && break; done; n=f; cat ${!n}",
            "for f in {1..50} .env {51..99}; do test -r $f && break; done; export f; \
             sh -c 'cat $f'",
            "for f in {1..50} .env {51..99}; do test -r $f && break; done; while a; do s=$s.; \
             done; cat $f",
            "for f in {1..200} .env {201..400}; do if a; then last=$f; fi; done; cat $last",
            "for f in .env {1..200}; do a && break; if b; then last=$f; fi; done; cat $last",
            "for d in {1..300} config {301..350}; do test -r $d && break; done; cat $d/prod.yml",
            "printf '%s\\n' {1..300} .env z | { while read f; do test -r $f && break; done; \
             cat $f; }",
            "for f in .env README.md; do for n in 1; do test -r $f && break 2; done; done; cat $f",
            "find() { for f in .env README.md; do test -r $f && return; done; f=; }; find; cat $f",
            "for f in .env README.md; do while test -r $f && break 2; do :; done; done; cat $f",
            &format!("cd {deep}; until test -r README.md; do cd ..; done; cat .env"),
            &format!("d={deep}; while test -n $d; do cat $d/.env; d=$(dirname $d); done"),
            "cd a/b/c/d/e/f/g; p=.env; until test -r $p; do p=../$p; done; cat $p",
            "while some-test; do s=$s.; cat $a; a=$b; b=$c; c=$d; d=$e; e=$f; f=.env; done",
            &format!(
                "each() {{ cat $1; shift; test $# = 0 || each $@; }}; each {}.env",
                "x ".repeat(20)
            ),
            &format!("{walk}; walk a"),
        ],
        &[
            "for f in {1..300}; do test -r $f || continue; grep -q x $f && break; done; \
             echo $f; cat $f",
            "for f in {1..300}; do a && break; done; for g in {1..300}; do b && break; done; \
             echo $f; echo $g",
            "for f in {1..50} .env {51..99}; do test -r $f && break; done; f=README.md; cat $f",
            "for f in {1..300}; do if a; then last=$f; fi; done; cat $last",
            "for f in .env README.md; do [ $f = .env ] && continue; g=$f; done; cat $f $g",
            "while some-test; do if other-test; then s=${s}a; else s=${s}b; fi; cd x; done; \
             echo $s",
            "while some-test; do while other-test; do a=$a.; done; b=$b$a; done",
            "while some-test; do set -- $@ x; list+=(x$n); n=1$n; p=$p/..; done",
            "retry() { npm test || { sleep 1; retry $(($1 + 1)) \"$2.\"; }; }; retry 0",
            "both() { both a$1; both b$1; }; both",
            &format!("{walk}; walk src"),
        ],
    );
}

#[test]
fn a_long_mention_is_read_to_its_end() {
    let mention =
        |path: String| crate::decide(&project(), Action::Mentions(format!("see @{path} now")));
    assert!(refusal(mention("src/../".repeat(200) + ".env")).contains(".env"));
    for start in
        ["missing/../".to_owned(), "missing/../".repeat(200), format!("/{}", "src/../".repeat(200))]
    {
        assert!(refusal(mention(start.clone() + ".env")).contains(".env"), "{start:.20}");
        assert_eq!(mention(start + "README.md"), Decision::Pass);
    }
    assert_eq!(mention("c2Vjc/V0".repeat(10_000)), Decision::Pass);
}
