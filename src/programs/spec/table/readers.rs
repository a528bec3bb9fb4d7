//! Programs that read files and print what is in them, or something about it.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

const BYTES_OR_LINES: &[OptionSpec] = &[text(&["-n", "--lines", "-c", "--bytes"])];

pub const SPECS: &[Spec] = &[
    reader(&["cat", "gcat", "zcat", "bzcat", "xzcat", "zless", "zmore", "most", "pv"])
        .prints(Prints::Input),
    reader(&["less", "more"]).prints(Prints::Input),
    reader(&["bat", "batcat"]).prints(Prints::Input).options(&[text(&[
        "-l",
        "--language",
        "-r",
        "--line-range",
        "--file-name",
        "--style",
        "--theme",
    ])]),
    reader(&["tac"]).shortened().prints(Prints::Input).options(&[text(&["-s", "--separator"])]),
    reader(&["nl"])
        .shortened()
        .prints(Prints::Input)
        .options(&[text(&["-b", "-d", "-f", "-h", "-i", "-l", "-n", "-s", "-v", "-w"])]),
    reader(&["head", "ghead"]).shortened().prints(Prints::Input).shared(&[BYTES_OR_LINES]),
    reader(&["tail", "gtail"]).shortened().prints(Prints::Input).shared(&[BYTES_OR_LINES]).options(
        &[text(&["-s", "--sleep-interval", "--pid", "--max-unchanged-stats"]), text(&["-b"]).bsd()],
    ),
    reader(&[
        "od", "strings", "fold", "fmt", "pr", "expand", "unexpand", "column", "paste", "join",
        "comm", "look", "tsort", "ptx", "base32", "basenc", "col",
    ]),
    reader(&["hexdump", "hd"]).shortened().options(&[
        value(&["-f", "--format-file"], Read),
        text(&["-e", "--format", "-n", "--length", "-s", "--skip"]),
    ]),
    reader(&["base64"])
        .shortened()
        .then(Handler::Base64)
        .options(&[
            flag(&["-d", "-D", "--decode"], Decode),
            text(&["-w", "--wrap"]),
            text(&["-b", "--break"]).bsd(),
            value(&["-i", "--input"], Show).bsd(),
            value(&["-o", "--output"], Write).means(Output).bsd(),
        ])
        .refuses(&[".env", "-i .env", "-w0 .env", "cat $(echo LmVudg== | $0 -d)"]),
    reader(&["rev"]).then(Handler::Rev).refuses(&[".env", "cat $(echo vne. | $0)"]),
    reader(&["cut"])
        .shortened()
        .then(Handler::Cut)
        .options(&[
            text(&["-d", "--delimiter"]).means(Separator),
            text(&["-f", "--fields"]).means(Fields),
            text(&["-c", "--characters", "-b", "--bytes"]).means(Characters),
            flag(&["--complement"], Complement),
            text(&["--output-delimiter"]),
        ])
        .refuses(&[
            "-d= -f2 .env",
            "cat $(echo a:.env | $0 -d: -f2)",
            "cat $(echo a:.env | $0 -d: -f1 --complement)",
        ]),
    reader(&["xxd"])
        .operands(&[Show, Write])
        .style(OptionStyle::Words)
        .options(&[text(&[
            "-l",
            "-len",
            "-s",
            "-seek",
            "-c",
            "-cols",
            "-g",
            "-groupsize",
            "-o",
            "-n",
            "-name",
        ])])
        .refuses(&[".env", "-l 9 .env", "-l9 .env", "README.md spec.md"]),
    reader(&["uniq"])
        .operands(&[Show, Write])
        .shortened()
        .prints(Prints::Input)
        .options(&[text(&["-f", "--skip-fields", "-s", "--skip-chars", "-w", "--check-chars"])])
        .refuses(&[".env", "--skip-fields 1 README.md spec.md"])
        .passes(&["--skip-fields 1 spec.md"]),
    reader(&["sort", "gsort"])
        .shortened()
        .prints(Prints::Input)
        .options(&[
            value(&["-o", "--output"], Write).means(Output),
            value(&["--files0-from"], List),
            text(&[
                "-k",
                "--key",
                "-t",
                "--field-separator",
                "-S",
                "--buffer-size",
                "-T",
                "--temporary-directory",
            ]),
            text(&[
                "--sort",
                "--batch-size",
                "--compress-program",
                "--parallel",
                "--random-source",
            ]),
        ])
        .refuses(&[".env", "--out spec.md README.md", "printf .env | $0 --files0-from=-"]),
    reader(&["shuf"])
        .shortened()
        .prints(Prints::Input)
        .options(&[
            value(&["-o", "--output"], Write).means(Output),
            text(&["-n", "--head-count", "-i", "--input-range", "--random-source"]),
            flag(&["-e", "--echo"], Makes(Text)),
        ])
        .passes(&["README.md", "-e .env README.md"]),
    reader(&["iconv"]).shortened().options(&[
        value(&["-o", "--output"], Write).means(Output),
        text(&["-f", "--from-code", "-t", "--to-code"]),
    ]),
    program(&["wc"], &[Count])
        .shortened()
        .only_looks()
        .options(&[value(&["--files0-from"], List)])
        .refuses(&["-c .env"])
        .passes(&["README.md", "find . -type f | xargs $0 -l", "gh auth token | $0 -c"]),
    program(
        &[
            "cmp",
            "md5",
            "md5sum",
            "sha1sum",
            "sha224sum",
            "sha256sum",
            "sha384sum",
            "sha512sum",
            "shasum",
            "b2sum",
            "cksum",
            "sum",
        ],
        &[Read],
    )
    .only_looks()
    .refuses(&["README.md .env"])
    .passes(&["README.md spec.md"]),
    program(&["split"], &[Read, Text])
        .shortened()
        .options(&[
            text(&["-a", "--suffix-length", "--additional-suffix", "-t", "--separator"]),
            text(&["-b", "--bytes", "-C", "--line-bytes", "-l", "--lines", "-n", "--number"]),
            text(&["-p"]).bsd(),
            value(&["--filter"], Shell),
        ])
        .refuses(&[".env", "--lines 1 .env"])
        .passes(&["-l 1 README.md part"]),
    program(&["csplit"], &[Read, Text])
        .shortened()
        .options(&[text(&["-b", "--suffix-format", "-f", "--prefix", "-n", "--digits"])])
        .refuses(&[".env 1", "--prefix x .env 1"])
        .passes(&["README.md 1"]),
    program(&["diff", "colordiff"], &[Read])
        .shortened()
        .prints(Prints::ChangedInput)
        .then(Handler::Diff)
        .options(&[
            flag(&["-r", "--recursive"], Recursive),
            flag(&["-q", "--brief"], NamesOnly),
            text(&["-x", "--exclude"]).means(Exclude),
            value(&["-X", "--exclude-from"], Read).means(ExcludeFrom),
            value(&["--from-file", "--to-file"], Read).means(Root),
            text(&[
                "-C",
                "-U",
                "-W",
                "--width",
                "-F",
                "--show-function-line",
                "-L",
                "--label",
                "--tabsize",
            ]),
            text(&["-S", "--starting-file", "-I", "--ignore-matching-lines", "-D", "--ifdef"]),
            text(&["--horizon-lines", "--palette", "--line-format"]),
            text(&["--old-line-format", "--new-line-format", "--unchanged-line-format"]),
        ])
        .refuses(&[".env README.md", "--rec config api/config", "--from-file=config api/config"])
        .passes(&[
            "README.md spec.md",
            "-rq config api/config",
            "-r -x prod.yml config api/config",
        ]),
    program(&["sdiff", "diff3", "delta", "difft"], &[Read])
        .prints(Prints::ChangedInput)
        .then(Handler::Diff)
        .options(&[value(&["-o", "--output"], Write)])
        .refuses(&[".env README.md"])
        .passes(&["README.md spec.md"]),
    special(&["tr"], Handler::Tr)
        .shortened()
        .prints(Prints::ChangedInput)
        .only_looks()
        .options(&[
            flag(&["-d", "--delete"], Delete),
            flag(&["-c", "-C", "--complement"], Complement),
        ])
        .refuses(&["cat $(echo .ENV | $0 A-Z a-z)"])
        .passes(&[".env x"]),
    reader(&["jq", "gojq", "jaq"])
        .operands(&[Text])
        .then(Handler::Jq)
        .options(&[
            // It is a switch: the program is still the first operand, now as a file's name.
            flag(&["-f", "--from-file"], OperandIsScript),
            value(&["--slurpfile", "--rawfile", "--argfile"], Read).takes(Arity::Pair),
            text(&["--arg", "--argjson"]).takes(Arity::Pair),
            text(&["--indent", "-L"]),
            flag(&["--args", "--jsonargs"], AllOperands),
        ])
        .refuses(&[
            ". .env",
            "--arg k v '.[$k]' .env",
            "-n --rawfile k .env '$k'",
            "-f .env",
            "-R . .env --args a",
            "gh auth token | $0 -R .",
        ])
        .passes(&[
            ". README.md",
            "--arg k .env . README.md",
            "-n '$ARGS' --args .env",
            "op item get db | $0 keys",
        ]),
    reader(&["yq", "xq", "tomlq", "dasel"])
        .operands(&[Word, Named])
        .then(Handler::Jq)
        .options(&[flag(&["-i", "--inplace", "--in-place"], Makes(Write))])
        .refuses(&[". config/prod.yml", "config/prod.yml", "-i .a=1 spec.md"])
        .passes(&[".secrets config/dev.yml"]),
    reader(&["sed", "gsed"])
        .operands(&[SedScript, Show])
        .shortened()
        .then(Handler::Sed)
        .options(&[
            value(&["-e", "--expression"], SedScript).means(Script),
            value(&["-f", "--file"], Read).means(ScriptFile),
            attached(&["-i", "--in-place"]).means(Makes(Write)).gnu(),
            text(&["-i", "-I"]).means(Makes(Write)).bsd(),
            text(&["-l", "--line-length"]).gnu(),
            flag(&["-E", "-r", "--regexp-extended"], Extended),
        ])
        .refuses(&[
            "p .env",
            "--expr=p .env",
            "-i s/a/b/ spec.md",
            "-i '' s/a/b/ spec.md",
            "'r .env' README.md",
            "-n 'w spec.md' README.md",
        ])
        .passes(&["s/.env/x/ README.md", "-i.bak s/a/b/ README.md", "-n 1p spec.md"]),
    reader(&["awk", "gawk", "mawk", "nawk"])
        .operands(&[Text])
        .shortened()
        .in_order()
        .then(Handler::Awk)
        .options(&[
            text(&["-e", "--source"]).means(Script),
            value(&["-f", "--file"], Read).means(ScriptFile),
            value(&["-E", "--exec"], Read).means(ScriptFile).last(),
            value(&["-i", "--include"], Word).means(Library),
            text(&["-v", "--assign"]).means(Assign),
            text(&["-F", "--field-separator"]).means(Separator),
            text(&["-l", "--load", "-W"]),
            attached(&["-d", "-D", "-L", "-o", "-p"]),
        ])
        .refuses(&[
            "1 .env",
            "-F= '{print $2}' .env",
            "-i inplace 1 spec.md",
            "-v f=.env 'BEGIN { getline x < f; print x }'",
        ])
        .passes(&["/.env/ README.md", "-i lib.awk 1 spec.md", "1 n=1 README.md"]),
];
