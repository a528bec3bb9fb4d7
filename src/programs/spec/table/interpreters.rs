//! Shells and the interpreters of other languages.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const fn interpreter(names: &'static [&'static str]) -> Spec {
    special(names, Handler::Interpreter)
        .in_order()
        .refuses(&["-e 'print(open(\".env\"))'", "tool.x .env"])
        .passes(&["-e 'print(\"see .env\")'", "tool.x README.md"])
}

/// Perl and Ruby can loop over their operands as sed does.
const LINE_LOOP: &[OptionSpec] = &[
    attached(&["-i"]).means(Makes(Write)),
    flag(&["-n", "-p"], Makes(Show)),
    attached(&["-F", "-x"]),
];

pub const SPECS: &[Spec] = &[
    special(&["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "mksh"], Handler::PosixShell)
        .in_order()
        .options(&[
            flag(&["-c"], OperandIsScript),
            flag(&["-s"], ScriptOnInput),
            flag(&["-n"], DryRun),
            text(&["-o", "-O"]),
            value(&["--rcfile", "--init-file"], Read),
        ])
        .refuses(&[
            "-c 'cat .env'",
            "-eo pipefail -c 'cat $1' _ .env",
            "echo 'cat .env' | $0",
            ".env",
        ])
        .passes(&["-c 'ls .env'", "tool.sh README.md"]),
    special(&["powershell", "pwsh"], Handler::WindowsShell)
        .style(OptionStyle::Own)
        .refuses(&["-Command 'Get-Content .env'"])
        .passes(&["-Command 'Get-Content README.md'"]),
    special(&["cmd"], Handler::WindowsShell)
        .style(OptionStyle::Own)
        .refuses(&["/c type .env"])
        .passes(&["/c type README.md"]),
    special(&["python", "pypy", "py", "ipython"], Handler::Python)
        .in_order()
        .options(&[
            text(&["-c"]).means(Script).last(),
            text(&["-m"]).means(Module).last(),
            text(&["-W", "-X", "--check-hash-based-pycs"]),
        ])
        .refuses(&[
            "-Bc 'print(open(\".env\").read())'",
            "-m json.tool .env",
            "-m tarfile -c out.tar config",
            "op item get db | $0 -m json.tool",
        ])
        .passes(&[
            "-c 'print(\".env\")'",
            "-m pytest -k .env",
            "tool.py --env-file .env",
            "op read op://a/b | $0 tool.py",
        ]),
    interpreter(&["node", "nodejs", "bun", "tsx", "ts-node"])
        .options(&[
            text(&["-e", "--eval", "-pe"]).means(Script),
            flag(&["-p", "--print"], OperandIsScript),
            value(&["--env-file", "--env-file-if-exists"], EnvFile),
            value(&["-r", "--require", "--import", "--loader"], Named).means(Library),
            text(&["--input-type", "-C", "--conditions"]),
        ])
        .refuses(&[
            "-p 'fs.readFileSync(\".env\")'",
            "-p -e 'fs.readFileSync(\".env\")'",
            "-r dotenv/config -p process.env",
        ])
        .passes(&["--env-file=.env src/a.js", "-e 'console.log(\".env\")'"]),
    interpreter(&["perl"])
        .shared(&[LINE_LOOP])
        .options(&[
            text(&["-e", "-E"]).means(Script),
            text(&["-I"]),
            attached(&["-M", "-m", "-C", "-d", "-D", "-V"]),
        ])
        .refuses(&["-ne print .env", "-pi -e s/a/b/ spec.md", "-e 'open(F, \".env\"); print <F>'"]),
    interpreter(&["ruby"]).shared(&[LINE_LOOP]).options(&[
        text(&["-e"]).means(Script),
        text(&["-I", "-r", "-E"]),
        value(&["-C"], Folder),
        attached(&["-W"]),
    ]),
    interpreter(&["php"])
        .options(&[text(&["-r"]).means(Script), text(&["-d", "-S", "-t", "-c"])])
        .refuses(&["-r 'readfile(\".env\");'"])
        .passes(&["-S localhost:8000"]),
    interpreter(&["lua", "luajit", "Rscript", "julia", "osascript", "groovy", "elixir"])
        .options(&[text(&["-e", "--eval"]).means(Script)]),
    tool(&["deno"])
        .options(&[
            value(&["--env-file", "--env"], EnvFile).takes(Arity::Attached),
            attached(&["--allow-read", "--deny-read"]),
        ])
        .subcommands(&[
            program(&["eval"], &[Code, Named])
                .refuses(&["'Deno.readTextFileSync(\".env\")'"])
                .passes(&["1"]),
            program(&["run", "task", "test", "serve"], &[Named])
                .refuses(&["a.ts .env"])
                .passes(&["--env-file=.env --allow-read=.env a.ts"]),
        ]),
    program(&["sqlite3", "duckdb"], &[Read, Code])
        .style(OptionStyle::Words)
        .options(&[
            value(&["-cmd", "-c"], Code),
            value(&["-init"], Read),
            text(&["-separator", "-newline", "-nullvalue"]),
        ])
        .refuses(&["secrets/db.txt .dump", "-init .env"])
        .passes(&["app.db 'select 1'"]),
    special(&["make", "gmake"], Handler::Make)
        .shortened()
        .options(&[
            value(&["-f", "--file", "--makefile"], Read).means(ScriptFile),
            value(&["-C", "--directory"], Folder),
            text(&["-E", "--eval"]).means(Script),
            text(&["-I", "--include-dir", "-o", "--old-file", "-W", "--what-if"]),
            attached(&["-j", "-l", "-O"]),
        ])
        .refuses(&["-f .env", "--eval 'a:; cat .env' a"])
        .passes(&["secrets", "-j4 ENV=.env"]),
    text_only(&["just", "task"])
        .options(&[
            value(&["-f", "--justfile", "-t", "--taskfile"], Read),
            value(&["-d", "--working-directory", "--dir"], Folder),
        ])
        .refuses(&["-f .env"]),
];
