//! Text made of random pieces of syntax is judged or refused, and crashes nothing.

use readignore::host::Places;
use readignore::policy::Policy;
use readignore::programs::analyze;
use readignore::shell::Dialect;

const PIECES: &str = "show gc a é 1 -1 . , ; | & && ( ) { } [ ] ' \" ` \\ $ $a $_ ${ $( @( \
    @{ @' '@ \
    < > >> << <-> = += : :: :h :s/ :- # % / * ** ^ ~ ! (f) (s: (. (#i) [1] [@] for foreach in do \
    done if then else fi while case esac function repeat print -f -eq -Path param switch a=(";

#[test]
fn no_text_crashes_the_analysis() {
    let scratch = crate::project();
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    let pieces: Vec<_> = PIECES.split(' ').chain([" "; 20]).chain(["\n"]).collect();
    let rounds = std::env::var("ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (mut rng, mut judged) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..rounds {
        let middle: String = (0..rng.usize(1..8)).map(|_| *rng.choice(&pieces).unwrap()).collect();
        let frame = rng.choice(["@", "show @", "a=(é b); show ${@}", "show $a@", "show x*(@)"]);
        let command = frame.unwrap().replace('@', &middle);
        // A pattern from the root would list the whole machine.
        if command.contains("/*") {
            continue;
        }
        for dialect in [Dialect::Posix, Dialect::Zsh, Dialect::Windows] {
            let judge = || analyze(&command, dialect, &scratch.root, &policy, true).is_ok();
            let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(judge));
            judged += usize::from(result.unwrap_or_else(|_| panic!("{dialect:?}: {command:?}")));
        }
    }
    assert!(judged > rounds / 2, "only {judged} texts were valid");
}
