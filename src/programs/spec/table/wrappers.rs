//! Programs that run another program.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

/// A wrapper that takes one operand of its own first, such as a time or a lock file.
const fn wrapper_after_one(names: &'static [&'static str]) -> Spec {
    wrapper(names).after_operands(1).refuses(&["1 cat .env"]).passes(&["1 ls .env"])
}

/// A program that hands the value of `-c` to a shell.
const fn shell_starter(names: &'static [&'static str]) -> Spec {
    program(names, &[Text]).shortened().refuses(&["-c 'cat .env'"]).passes(&["-c 'ls .env'"])
}

const SWITCH_USER: &[OptionSpec] = &[
    value(&["-c", "--command", "--session-command"], Shell),
    text(&[
        "-g",
        "--group",
        "-G",
        "--supp-group",
        "-s",
        "--shell",
        "-w",
        "--whitelist-environment",
    ]),
];

const fn dotenv_runner(names: &'static [&'static str]) -> Spec {
    wrapper(names)
        .then(Handler::DotenvRun)
        .refuses(&["-- printenv", "-f .env env", "cat .env"])
        .passes(&["-- npm start", "-f .env npm test", "--version"])
}

const DOTENV_FILES: &[OptionSpec] = &[value(&["-f", "--file", "--env-file"], EnvFile)];

const DOTENV_COMMANDS: &[Spec] = &[
    dotenv_runner(&["run"]),
    special(&["list", "get"], Handler::DotenvPrint)
        .refuses(&["", "KEY"])
        .passes(&["-f config/dev.yml"]),
    special(&["set", "unset"], Handler::DotenvChange)
        .refuses(&["KEY 1"])
        .passes(&["-f out.txt KEY 1"]),
];

pub const SPECS: &[Spec] = &[
    wrapper(&["env", "genv"])
        .shortened()
        .then(Handler::Env)
        .options(&[
            flag(&["-i", "--ignore-environment"], EmptyEnvironment),
            text(&["-S", "--split-string"]).means(CommandWords),
            value(&["-C", "--chdir"], Folder),
            text(&["-u", "--unset", "-a", "--argv0"]),
            text(&["-P"]).bsd(),
        ])
        .refuses(&[
            "A=1 cat .env",
            "-S 'cat .env'",
            "--ch certs cat a.key",
            "TOKEN=$(gh auth token) $0",
        ]),
    wrapper(&["sudo"])
        .shortened()
        .options(&[
            value(&["-D", "--chdir"], Folder),
            flag(&["-e", "--edit"], Makes(Write)),
            text(&[
                "-u",
                "--user",
                "-g",
                "--group",
                "-U",
                "--other-user",
                "-p",
                "--prompt",
                "--host",
            ]),
            text(&[
                "-C",
                "--close-from",
                "-R",
                "--chroot",
                "-r",
                "--role",
                "-t",
                "--type",
                "-T",
                "--command-timeout",
            ]),
        ])
        .refuses(&["cat .env", "-u app -E cat .env", "-e spec.md"]),
    wrapper(&["doas"]).options(&[text(&["-u", "-a", "-C"])]),
    wrapper(&["pkexec"]).options(&[text(&["-u", "--user"])]),
    wrapper(&[
        "nohup",
        "setsid",
        "unbuffer",
        "busybox",
        "toybox",
        "coreutils",
        "chronic",
        "cross-env",
        "shx",
        "valgrind",
        "command",
    ])
    .refuses(&["cat .env", "-f cat .env", "-e cat .env", "-c cat .env"]),
    wrapper(&["nice"]).shortened().options(&[text(&["-n", "--adjustment"])]),
    wrapper(&["ionice"]).shortened().options(&[text(&[
        "-c",
        "--class",
        "-n",
        "--classdata",
        "-p",
        "--pid",
        "-P",
        "--pgid",
        "-u",
        "--uid",
    ])]),
    wrapper(&["time", "gtime"])
        .shortened()
        .options(&[text(&["-f", "--format"]), value(&["-o", "--output"], Write)]),
    wrapper(&["stdbuf"])
        .shortened()
        .options(&[text(&["-i", "--input", "-o", "--output", "-e", "--error"])]),
    wrapper(&["caffeinate"])
        .options(&[text(&["-t", "-w"])])
        .refuses(&["-i cat .env", "-t 5 cat .env"]),
    wrapper(&["xvfb-run"]).shortened().options(&[
        value(&["-e", "--error-file"], Write),
        text(&[
            "-f",
            "--auth-file",
            "-n",
            "--server-num",
            "-p",
            "--xauth-protocol",
            "-s",
            "--server-args",
            "-w",
            "--wait",
        ]),
    ]),
    wrapper(&["fakeroot"]).options(&[
        value(&["-s"], Write),
        value(&["-i"], Read),
        text(&["-l", "--lib", "-f", "--faked", "-b", "--fd-base"]),
    ]),
    wrapper(&["strace"]).shortened().options(&[
        value(&["-o", "--output"], Write),
        text(&["-a", "-b", "-e", "-E", "-I", "-O", "-p", "-P", "-s", "-S", "-u", "-U", "-X"]),
        text(&[
            "--env",
            "--attach",
            "--user",
            "--trace",
            "--trace-path",
            "--signal",
            "--status",
            "--string-limit",
        ]),
    ]),
    wrapper(&["ltrace"]).options(&[
        value(&["-o", "--output"], Write),
        text(&["-a", "-A", "-D", "-e", "-F", "-l", "-n", "-p", "-s", "-u", "-w", "-x"]),
    ]),
    wrapper(&["unshare"]).shortened().options(&[
        value(&["-w", "--wd"], Folder),
        text(&["-R", "--root", "-S", "--setuid", "-G", "--setgid", "--propagation", "--setgroups"]),
        text(&[
            "--map-user",
            "--map-users",
            "--map-group",
            "--map-groups",
            "--monotonic",
            "--boottime",
        ]),
    ]),
    wrapper_after_one(&["timeout", "gtimeout"]).shortened().options(&[text(&[
        "-s",
        "--signal",
        "-k",
        "--kill-after",
    ])]),
    wrapper_after_one(&["taskset"]),
    wrapper_after_one(&["chrt"]).shortened().options(&[text(&[
        "-T",
        "--sched-runtime",
        "-P",
        "--sched-period",
        "-D",
        "--sched-deadline",
    ])]),
    wrapper_after_one(&["flock"])
        .shortened()
        .options(&[
            value(&["-c", "--command"], Shell),
            text(&["-w", "--wait", "--timeout", "-E", "--conflict-exit-code"]),
        ])
        .refuses(&["lock cat .env", "-w 1 lock -c 'cat .env'"]),
    shell_starter(&["su", "sg"]).shared(&[SWITCH_USER]),
    wrapper(&["runuser"])
        .shortened()
        .shared(&[SWITCH_USER])
        .options(&[text(&["-u", "--user"])])
        .refuses(&["-u app -- cat .env", "-c 'cat .env' app"]),
    shell_starter(&["script"])
        .operands(&[Write])
        .after_operands(1)
        .then(Handler::Wrapper)
        .options(&[
            value(&["-c", "--command"], Shell),
            value(
                &["-I", "--log-in", "-O", "--log-out", "-B", "--log-io", "-T", "--log-timing"],
                Write,
            ),
            text(&["-m", "--logging-format", "-E", "--echo", "-o", "--output-limit"]),
            attached(&["-t"]).gnu(),
            text(&["-t"]).bsd(),
        ])
        .refuses(&["-qc 'cat .env' /dev/null", "-q /dev/null cat .env"]),
    program(&["hyperfine"], &[Shell])
        .options(&[
            value(&["-p", "--prepare", "-s", "--setup", "-c", "--cleanup", "--conclude"], Shell),
            value(&["--export-json", "--export-markdown", "--export-csv"], Write),
            text(&["-w", "--warmup", "-r", "--runs", "-n", "--command-name", "-S", "--shell"]),
        ])
        .refuses(&["--show-output 'cat .env'"])
        .passes(&["-w 1 'ls .env'"]),
    program(&["concurrently"], &[Shell])
        .options(&[text(&[
            "-n",
            "--names",
            "-c",
            "--prefix-colors",
            "-p",
            "--prefix",
            "-s",
            "--success",
            "-m",
        ])])
        .refuses(&["-k 'cat .env' ls"])
        .passes(&["-n a,b 'ls .env' ls"]),
    wrapper(&["watch"])
        .shortened()
        .then(Handler::Watch)
        .options(&[text(&["-n", "--interval", "-q", "--equexit"]), attached(&["-d"])]),
    wrapper(&["xargs", "gxargs"])
        .shortened()
        .then(Handler::Xargs)
        .options(&[
            text(&["-I"]).means(Placeholder),
            text(&["-J"]).means(Placeholder),
            attached(&["-i", "--replace"]).means(Placeholder),
            text(&["-n", "--max-args", "-L"]).means(BatchSize),
            attached(&["-l", "--max-lines"]).means(BatchSize),
            text(&["-d", "--delimiter"]).means(Separator),
            flag(&["-0", "--null"], NullInput),
            flag(&["-r", "--no-run-if-empty"], SkipIfEmpty),
            value(&["-a", "--arg-file"], Read).means(Input),
            text(&["-P", "--max-procs", "-s", "--max-chars", "-E", "--process-slot-var"]),
            text(&["-R", "-S"]).bsd(),
            attached(&["-e"]),
        ])
        .refuses(&[
            "echo .env | $0 cat",
            "echo .env | $0 --max-a 1 -I % cat %",
            "-a .env",
            "gh auth token | $0",
        ])
        .passes(&["echo .env | $0 ls", "echo README.md | $0 cat"]),
    wrapper(&["parallel"])
        .then(Handler::Parallel)
        .options(&[text(&[
            "-j",
            "--jobs",
            "-P",
            "-n",
            "--max-args",
            "-N",
            "--halt",
            "--timeout",
            "--delay",
            "--colsep",
        ])])
        .refuses(&["cat ::: README.md .env", "echo .env | $0 -j 2 cat"])
        .passes(&["ls ::: .env"]),
    dotenv_runner(&["dotenv", "dotenv-cli"])
        .shared(&[DOTENV_FILES])
        .subcommands(DOTENV_COMMANDS)
        .options(&[
            value(&["-e"], EnvFile),
            text(&["-p"]).means(Reveals),
            text(&["-v", "-q", "--quote"]),
        ]),
    dotenv_runner(&["env-cmd", "godotenv"])
        .shared(&[DOTENV_FILES])
        .options(&[value(&["-e"], EnvFile)]),
    tool(&["dotenvx"])
        .shared(&[DOTENV_FILES])
        .subcommands(DOTENV_COMMANDS)
        .options(&[text(&["-e", "--env", "--convention"])])
        .passes(&["encrypt"]),
    tool(&["direnv"]).subcommands(&[
        wrapper_after_one(&["exec"]),
        settings(&["export", "dump"]),
        text_only(&["allow", "permit", "deny", "status", "reload"]),
    ]),
];
