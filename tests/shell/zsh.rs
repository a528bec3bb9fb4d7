//! Real zsh is the oracle: the arguments that a program gets are those that were foreseen.

use std::collections::BTreeSet;

use readignore::programs::{Access, Effect};
use readignore::shell::{Dialect, has_unknown_parts};

use crate::support::{Scratch, run};
use crate::{assert_no_faults, project, try_analysis};

/// The arguments of each call of the program `show`, joined by `|`.
fn foreseen_calls(scratch: &Scratch, dialect: Dialect, command: &str) -> BTreeSet<String> {
    match try_analysis(scratch, dialect, command) {
        Ok(analysis) => {
            let calls = analysis.commands.iter().filter_map(|call| call.expanded.split_first());
            let shown = calls.filter(|(name, _)| *name == "show");
            shown.map(|(_, arguments)| arguments.join("|")).collect()
        }
        Err(error) => [format!("error: {error}")].into(),
    }
}

fn real_calls(scratch: &Scratch, command: &str) -> BTreeSet<String> {
    let script =
        format!("show() {{ print -rn -- \"${{(j:|:)@}}\"$'\\0' >&3 }}\nexec 3>&1 >&2\n{command}");
    let ran = run(scratch.command("zsh").env("LC_ALL", "C").args(["-fc", &script]), "");
    assert!(!ran.stdout.is_empty(), "{command}: {}", ran.stderr);
    ran.stdout.split_terminator('\0').map(str::to_owned).collect()
}

/// Calls with unknown parts come from branches that are not taken, and are left aside.
#[track_caller]
fn assert_as_in_zsh(commands: &[&str]) {
    let scratch = project();
    assert_no_faults(commands, |command| {
        let mut foreseen = foreseen_calls(&scratch, Dialect::Zsh, command);
        foreseen.retain(|call| !has_unknown_parts(call));
        let real = real_calls(&scratch, command);
        (foreseen != real).then(|| format!("foreseen {foreseen:?}, but real {real:?}"))
    });
}

#[test]
fn parameters_are_not_split_and_arrays_count_from_one() {
    assert_as_in_zsh(&[
        "v='a b'; show $v $=v ${=v} \"$v\" x${v}y",
        "v='*.md'; show $v $~v ${~v} $(echo '*.md' x)",
        "a=(x 'y z' ''); show $a; show \"$a\"; show \"$a[@]\"; show \"${(@)a}\" ${a[*]}",
        "a=(p q r); show $a[1] ${a[2]} $a[-1] $a[2,3] \"$a[1,2]\" $#a ${#a} ${#a[1]} $a[4]",
        "a=(p q r); i=2; show $a[i] $a[$i] $a[i+1] ${a:1} ${a:0:1} ${a[2,-1][1]}",
        "a=(p q); a[1]=x; a+=y; a+=(z); show $a",
        "a=(p q r s t); shift a; show $a[1]; shift 2 a; show $a; shift -p a; show $a x",
        "a=(p q r); a[2]=(); show $a[2]; a[1]=x; show $a",
        "v=abcdef; v+=g; show $v[2] $v[2,4] ${v[-3,-1]} ${v:1:2} ${v: -2} $#v",
        "typeset -A h; h=(k one l two); h[m]=three; show $h[k] ${h[m]} ${(ok)h}",
        "typeset -A h=([k]=one); for k v in ${(kv)h}; show $k $v",
        "set -- a 'b c'; show $1 $@ \"$*\" $# $argv[2] ${@[1]} ${@:2} \"$@\"",
        "set -A a x y; show $a; read -A b <<< 'p q'; show $b[2]",
        "v=; show ${v:-a b} ${v-c} ${w:=d} $w ${w:+e} ${v:-*.md} \"${v:-'q'}\"",
        "v=a/b.c.d; show ${v#*/} ${v%.*} ${v%%.*} ${v/b/x} ${v//./-}",
        "v=a/b.c.d; show ${v/#a/z} ${v/%d/z} ${v%.(c|d)}",
        "a=(x.js y.ts); show ${a%.*} ${a:#*.js} ${(M)a:#*.js} src/${^a}.bak ${a/x/z}",
        "a=(x y z); b=(y); show ${a:|b} ${a:*b}",
        "setopt sh_word_split; v='a b'; show $v",
        "show $ a$ \"$\" $'a\\tb' a\\ b \"a\\b\\$\" 'it'\"'\"s '' ~/x \"it's\" {a,b}c",
        "read -r l <<E\n${${:-a.b}:r} \"q\" 'r'\nE\nshow $l",
    ]);
}

#[test]
fn flags_and_modifiers_change_values() {
    assert_as_in_zsh(&[
        "show ${(f)\"$(<list)\"}; show \"${(@f)$(cat list)}\"; show $(<list)",
        "v=a,b,,c; show ${(s:,:)v} ${(s.,.)v} ${${(s/,/)v}[2]}",
        "a=(b a b); show ${(j:-:)a} ${(o)a} ${(O)a} ${(u)a} ${(U)a} \"${(j:,:)a}\"",
        "n=v; v=AB; show ${(P)n} ${(L)v} $v:l ${(z)${:-a b}}",
        "f=src/lib/b.ts; show $f:h $f:t $f:r $f:e ${f:t:r} ${f:h:h} \"$f:t\" ${f:h1} ${f:t2} $f:u",
        "f=src/../a.a; show ${f:a} ${f:s/a/b/} ${f:gs/a/b/} ${${f:t}%.a} $f:/x",
        "a=(x/1.c y/2.c); show $a:t ${a:r}",
    ]);
}

#[test]
fn globs_descend_and_take_qualifiers() {
    assert_as_in_zsh(&[
        "show **/*(.)",
        "show **/*(/) **/*.(js|ts) (src|none)/*.js **",
        "show *(D.) .env(N) none(N) *.none(N)",
        "show src/**/*(.:t) *.md(:r) src/*(^/) src/*(.,/)",
        "show n<->.txt <1-9>*(N) '*'(N) \"src\"/*(/)",
        "setopt extendedglob; show ^*.txt *~*.txt~src n[0-9]##.txt",
        "setopt extendedglob; show (#i)readme.md src/^lib *.md(#q.)",
        "noglob show *.md; show *.md",
        "setopt GLOB_DOTS; show *e*",
        "show HEAD^ HEAD~1 ^a a#b stash@{0}",
    ]);
}

#[test]
fn short_and_alternate_forms_run() {
    assert_as_in_zsh(&[
        "for k v in one two three; do show $k-$v; done",
        "for f (src/*) show $f; show end",
        "for f (a b) { show $f }; for g in c; { show $g }; for h in d; show $h && show e",
        "for f (a\nb) do show $f; done",
        "foreach f (a b)\nshow $f\nend",
        "show $(for f (a b) echo $f) $(if [[ -d src ]] echo c)",
        "repeat 2 show a; repeat 1 { show b }; repeat 1; do show c; done",
        "if [[ -d src ]] { show a } elif (( 1 )) { : } else { : }; if [[ -d src ]] show b",
        "if true; then show a; elif false; then; else; fi",
        "while [[ -d src ]] { show a; break }; until false; do show b; break; done",
        "{ show a } always { show b }; {show c}; { }; ( show d ) 2>&1",
        "() { show $1 } a; function { show $@ } b c",
        "f() show $1; f a; function g { show $1 }; g b; function h() { show $1; }; h c",
        "case a.js in (*.(js|ts)) show a;| (a|b).js) show b;; esac",
        "v=a; [[ $v == (a|b) && -d src ]] && show a; (( 1 )) && show b",
        "echo a | read v; show $v",
        "show a &! show b >! /dev/null; true |& show c; sleep 0.1",
        "show $(cat =(echo a)) $(print -l b c) \"$(print -r -- 'd\\te')\" \"$(echo 'f\\tg')\"",
        "show $(< list < list | cat); show $(echo a > ~/out | cat)",
        "for ((i = 0; i < 1; i++)) show a; time show b; ! show c",
        "cd src/lib; cd /lib ''; show *.js",
        "emulate sh; v='a b'; show $v",
        "local -a a; a=(\n  x # one\n  (src|y)\n); integer n=1; show $a $n",
    ]);
}

#[test]
fn the_forms_combine() {
    assert_as_in_zsh(&[
        "files=(**/*(.N)); show $files[1] $#files ${files[-1]:t}",
        "dirs=(src src/lib); show $^dirs/*.(js|ts)(N) {a,none}.key(N) *.key(-.L+0) *.md(.mh-1)",
        "for f in *.(md|key)(.N); [[ -f $f ]] && show $f",
        "for f in ${(f)\"$(print -rl -- src/**/*(.))\"}; do show ${f:r}; done",
        "if [[ -d src ]] then show a; fi; if (( 1 )) then show b; fi; [[ -d src ]] && { show c }",
        "case a { (a) show a;; }; case b in\n a|b)\n show b\n ;;\nesac",
        "while read -r l; do show x$l; done < list",
        "f() { local -a a=($@); () { show $1 $a[2] } x }; f p q",
        "v=src; show $v/*.js ${v}/lib/*(:t) \"$v\"/a.js(N) $v/(a|b).js $PWD:t",
        "a=(x y); a=(${a/x/z} w); show $a",
        "for ((i = 1; i <= 2; i++)) { show x }; {show \"{\"}; {show '}'${HOME:t}}",
        "v=a:b; IFS=: read x y <<< $v; show $x $y ${(ps.:.)v} ${v//:/ }",
        "show '{\"a\":'${HOME:t}'}' \"}\"${HOME:t} {} a{1..2}",
        "eval 'for f (a b) show $f'; show `echo c d` ${$(echo e f)[2]}",
    ]);
}

#[test]
fn a_redirection_alone_prints_its_file() {
    let scratch = project();
    for (dialect, command) in [(Dialect::Zsh, "< a.key"), (Dialect::Posix, "zsh -c 'cat **/*(.)'")]
    {
        let analysis = try_analysis(&scratch, dialect, command).unwrap();
        let reads_key = |access: &Access| match access {
            Access::Path(path, Effect::Read) => path.ends_with("a.key"),
            _ => false,
        };
        assert!(analysis.accesses.iter().any(reads_key), "{command}");
    }
}

#[test]
fn each_shell_reads_its_own_text() {
    let scratch = project();
    let code = "'v=\"a b\"; show $v'";
    assert_eq!(
        foreseen_calls(&scratch, Dialect::Zsh, &format!("bash -c {code}")),
        ["a|b".to_owned()].into()
    );
    assert_eq!(
        foreseen_calls(&scratch, Dialect::Posix, &format!("zsh -c {code}")),
        ["a b".to_owned()].into()
    );
}

#[test]
fn broken_and_deep_text_is_an_error() {
    let scratch = project();
    let deep = ["{ ", "if a; then ", "for a (b) ", "() ", "repeat 1 ", "${", "a("]
        .map(|opening| opening.repeat(5000));
    let broken = ["if a; then b", "for a in b; do c", "a }", "a |", "case a in", "for", "a; done"];
    for command in deep.iter().map(String::as_str).chain(broken) {
        assert!(try_analysis(&scratch, Dialect::Zsh, command).is_err(), "{command:.30}");
    }
}
