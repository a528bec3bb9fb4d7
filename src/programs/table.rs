//! What each program does with its operands and options. A program that is not here reads each
//! operand that names a protected file.

use super::git;
use super::roles::Role::*;
use super::row::Prints::{Input, Nothing};
use super::row::{PROSE, Program, row, special, wrapper};
use super::{
    archives, copying, find, interpreters, listing, make, own, patches, runners, searching, text,
};

const GREP_TEXT: &str = "-e --regexp -m --max-count -A -B -C --after-context --before-context --context --include --exclude \
    --exclude-dir -d --directories -D --devices --label --binary-files --group-separator";
const RIPGREP_TEXT: &str = "-e --regexp -g --glob --iglob -t --type -T --type-not -m --max-count -A -B -C --after-context \
    --before-context --context -M --max-columns -d --max-depth --maxdepth --max-filesize -r --replace -j --threads -E --encoding \
    --color --colors --sort --sortr --type-add --type-clear --pre --pre-glob --engine --path-separator --context-separator \
    --field-match-separator --field-context-separator --hyperlink-format --ignore-file --dfa-size-limit \
    --regex-size-limit --hostname-bin";
const CURL_TEXT: &str = "-X --request -u --user -A --user-agent -e --referer -m --max-time --connect-timeout -w --write-out -x \
    --proxy --retry --data-raw --form-string -E --cert --key --cacert --capath --netrc-file --resolve -r --range";
const DOCKER_TEXT: &str = "-e --env -p --publish --name -w --workdir -u --user --network -t --tag --secret --build-arg --ssh \
    -l --label --platform --format --filter";

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    // Text, and names only
    special("echo print", text::echo),
    special("printf", text::printf),
    row(": true false test [ sleep wait kill umask ulimit hash sync clear disown", &[Text]).prints(Nothing),
    row("stat du df tree which whereis whoami id uname hostname ps pgrep pkill killall lsof fuser seq expr yes man help \
        getfacl lsattr namei mountpoint nproc tput jobs history logger", &[Text]).options(&[(Write, "--output")]),
    special("pwd", text::working_folder),
    special("basename dirname realpath readlink", text::path_part).options(&[(Text, "--relative-to --suffix")]),
    special("mktemp", text::temporary_path).options(&[(Text, "-p --tmpdir --suffix")]),
    special("printenv", runners::print_environment),
    special("ls dir vdir exa eza lsd", listing::ls).options(&[(Text, "-I --ignore --hide -w -T --sort --time-style")]),
    special("find gfind bfs", find::run).in_order(),
    special("fd fdfind", listing::fd).in_order(),
    row("date", &[Text]).options(&[(Read, "-f --file"), (Text, "-d --date -r --reference")]),

    // Readers
    row("cat tac nl less more most bat batcat zcat bzcat xzcat zless zmore pv", &[Show]).prints(Input),
    row("head tail", &[Show]).options(&[(Text, "-n --lines -c --bytes --pid")]).prints(Input),
    row("od hexdump hd strings fold fmt pr expand unexpand column paste join comm look tsort ptx base32 basenc col", &[Show]),
    row("base64", &[Show]).options(&[(Text, "-w --wrap -b"), (Write, "-o --output")]).then(text::base64),
    row("rev", &[Show]).then(text::reverse),
    row("cut", &[Show]).options(&[(Text, "-d --delimiter -f --fields -c --characters -b --bytes --output-delimiter")]).then(text::cut),
    row("xxd", &[Show, Write]).options(&[(Text, "-l -s -c -g -o -n -len -cols")]),
    row("uniq", &[Show, Write]).options(&[(Text, "-f -s -w")]).prints(Input),
    row("sort", &[Show]).options(&[(Write, "-o --output"), (List, "--files0-from"), (Text, "-k --key -t --field-separator -S -T")]).prints(Input),
    row("shuf", &[Show]).options(&[(Write, "-o --output"), (Text, "-n -i")]).modes(&[(Text, "-e --echo")]).prints(Input),
    row("iconv", &[Show]).options(&[(Write, "-o --output"), (Text, "-f -t --from-code --to-code")]),
    row("wc", &[Count]).options(&[(List, "--files0-from")]),
    row("cmp md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum", &[Read]),
    row("file", &[Text]).options(&[(Read, "-f --files-from -m --magic-file")]),
    row("split csplit", &[Read, Text]).options(&[(Text, "-l -b -n -a -C -f")]),
    row("diff colordiff sdiff diff3 delta difft", &[Read]).options(&[(Text, "-x --exclude -I -L --label -U -C -W -F"), (Read, "--from-file --to-file")]).then(copying::compare),
    special("tr", text::translate),
    row("jq gojq jaq", &[Text, Show]).options(&[(Read, "-f --from-file --slurpfile --rawfile"), (Text, "--arg --argjson --indent -L")])
        .paired("--arg --argjson --slurpfile --rawfile").instead_of_first("-f --from-file").modes(&[(Text, "--args --jsonargs")]).then(runners::jq),
    row("yq xq tomlq dasel", &[Word, Named]).modes(&[(Write, "-i --inplace --in-place")]).then(runners::jq),
    row("sed gsed", &[SedScript, Show]).options(&[(SedScript, "-e --expression"), (Read, "-f --file"), (Text, "-l")]).attached("-i -I")
        .instead_of_first("-e --expression -f --file").modes(&[(Write, "-i -I --in-place")]).then(text::sed),
    row("awk gawk mawk nawk", &[Text, Show]).options(&[(Code, "-e --source"), (Read, "-f --file"), (Text, "-v --assign -F -i --include")])
        .instead_of_first("-e --source -f --file").modes(&[(Write, "-i --include")]).then(text::awk),
    row("envsubst", &[Text]).then(runners::print_environment),

    // Searchers
    special("grep egrep fgrep rgrep ggrep zgrep ugrep ug", searching::grep).options(&[(Text, GREP_TEXT), (Read, "-f --file --exclude-from")]),
    special("rg", searching::ripgrep).options(&[(Text, RIPGREP_TEXT), (Read, "-f --file")]),
    special("ag ack ack-grep pt sift", searching::other).options(&[(Text, "-A -B -C -G -m --ignore --ignore-dir --depth")]),

    // Writers and removers
    row("tee sponge", &[Text]).then(text::tee),
    row("touch", &[Create]).options(&[(Text, "-d --date -r --reference -t")]).prints(Nothing),
    row("mkdir", &[MakeFolder]).options(&[(Text, "-m --mode")]).prints(Nothing),
    row("mkfifo", &[Write]),
    row("truncate fallocate", &[Write]).options(&[(Text, "-s --size -r --reference -l --length")]),
    row("vi vim nvim ex ed nano pico emacs micro dos2unix unix2dos", &[Write]).options(&[(Code, "-c --cmd --eval")]),
    row("sd", &[Text, Text, Write]).options(&[(Text, "-f -n")]).modes(&[(Show, "-p --preview")]),
    row("prettier eslint biome gofmt goimports clang-format shfmt stylelint autopep8 yapf markdownlint", &[Named])
        .options(&[(Text, "--ignore-path --ignore-pattern")]).modes(&[(Write, "-w --write --fix -i --in-place")]),
    row("ruff", &[Word]).subcommands(),
    row("ruff:check", &[Read]).options(&[(Text, "--select --ignore --exclude --config")]).modes(&[(Write, "--fix")]),
    row("black isort rustfmt ruff:format", &[Write]).options(&[(Text, "--exclude --config -l")]).modes(&[(Read, "--check --diff --check-only")]),
    row("rm unlink", &[Remove]).modes(&[(RemoveTree, "-r -R --recursive")]).prints(Nothing),
    row("rmdir", &[Remove]).prints(Nothing),
    row("rimraf trash trash-put del-cli srm", &[RemoveTree]),
    row("shred", &[Write]).options(&[(Text, "-n -s")]).modes(&[(Shred, "-u --remove")]),
    row("chmod chown chgrp chattr chflags setfacl xattr", &[Disturb]).prints(Nothing),
    special("dd", copying::dd),
    special("patch", patches::patch).options(&[(Text, "-p --strip -F -z -B"), (Read, "-i --input"), (Write, "-o --output -r"), (Folder, "-d --directory")]),

    // Copiers and archivers
    special("cp gcp ditto install", copying::copy).options(&[(Text, "-t --target-directory -S --suffix -m --mode -o --owner -g --group")]),
    special("mv gmv", copying::rename).options(&[(Text, "-t --target-directory -S --suffix")]),
    special("ln link", copying::link).options(&[(Text, "-t --target-directory -S --suffix")]),
    special("rename", copying::rename_by_pattern),
    special("rsync", copying::rsync).options(&[(Text, "--exclude --include -f --filter -e --rsh --exclude-from --password-file --chmod --chown"), (List, "--files-from")]),
    special("scp docker:cp podman:cp kubectl:cp aws:s3:cp aws:s3:sync gsutil:cp gsutil:rsync rclone:copy rclone:sync", copying::remote_copy)
        .options(&[(Text, "-i -P -o -F -J -c -n --exclude --include --acl --profile --region")]),
    row("aws:s3", &[Word]).subcommands(),
    special("tar gtar bsdtar", archives::tar).options(&[(Text, archives::TAR_VALUED)]),
    special("zip", archives::zip).in_order(),
    special("unzip", archives::unzip).options(&[(Folder, "-d"), (Text, "-x -P")]),
    special("7z:a 7z:u 7za:a 7zz:a jar:cf jar:cvf", archives::archive_trees),
    row("7z 7za 7zz jar", &[Named]).subcommands(),
    row("cpio pax", &[Tree]).then(archives::cpio),
    row("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 compress brotli pigz", &[Convert]).options(&[(Write, "-o"), (Text, "-S -T")])
        .modes(&[(Tree, "-c --stdout -k --keep -t --test -l --list")]),

    // The network, keys and databases
    row("curl", &[Text]).options(&[(Write, "-o --output -D --dump-header -c --cookie-jar"), (Read, "-T --upload-file -K --config"), (Text, CURL_TEXT),
        (Text, "-d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header --url --variable"), (Named, "-b --cookie")]).then(runners::curl),
    row("wget", &[Text]).options(&[(Write, "-O --output-document -o"), (Read, "-i --input-file --post-file --body-file"), (Text, "--private-key --certificate --ca-certificate --post-data --header")]),
    row("ssh ssh-add ssh-copy-id sftp mosh", &[Text]).options(&[(Text, "-i -p -o -l -L -R -D -J"), (Read, "-F")]),
    row("openssl", &[Named]).options(&[(Read, "-in -config"), (Write, "-out -keyout"), (Text, "-key -inkey -CAfile -CA -CAkey -cert -signkey -subj -sign")]),
    row("sqlite3 duckdb", &[Read, Code]).options(&[(Code, "-cmd -c"), (Read, "-init"), (Text, "-separator")]),

    // Shells and interpreters
    special("sh bash zsh dash ksh ash fish mksh", interpreters::shell).options(&[(Text, "-o -O"), (Read, "--rcfile --init-file")]).in_order(),
    special("powershell pwsh cmd", interpreters::windows_shell).in_order(),
    special("python pypy py ipython", interpreters::python).options(&[(Text, "-W -X")]).in_order(),
    special("node nodejs bun tsx ts-node", interpreters::script).in_order()
        .options(&[(Code, "-e --eval -p --print -pe"), (EnvFile, "--env-file --env-file-if-exists"), (Named, "-r --require --import --loader"), (Text, "--input-type")]),
    special("perl", interpreters::script).options(&[(Code, "-e -E"), (Text, "-I")]).attached("-i -M -m -F -C -x").in_order(),
    special("ruby", interpreters::script).options(&[(Code, "-e"), (Text, "-I -r -E"), (Folder, "-C")]).attached("-i -F").in_order(),
    special("php", interpreters::script).options(&[(Code, "-r"), (Text, "-d -S -t -c")]).in_order(),
    special("lua luajit Rscript julia osascript groovy elixir", interpreters::script).options(&[(Code, "-e --eval")]).in_order(),
    row("deno", &[Word]).options(&[(EnvFile, "--envfile")]).subcommands(),
    row("deno:eval", &[Code, Named]),
    row("deno:run deno:task deno:test deno:serve", &[Named]).options(&[(EnvFile, "--env-file"), (Text, "--allow-read --deny-read")]),

    // Programs that run another
    wrapper("env", 0).options(&[(Text, "-u --unset"), (Folder, "-C --chdir"), (Text, "-S --split-string")]).then(runners::env),
    wrapper("sudo doas pkexec", 0).options(&[(Text, "-u --user -g --group -h -p -C -r -t -T -U"), (Folder, "-D --chdir")]),
    wrapper("nice ionice nohup setsid time gtime stdbuf unbuffer caffeinate busybox toybox coreutils chronic cross-env shx xvfb-run \
        fakeroot valgrind command", 0).options(&[(Text, "-n --adjustment -c -f --format -i -o -e")]),
    wrapper("strace ltrace", 0).options(&[(Text, "-e -s -p -P"), (Write, "-o")]),
    wrapper("unshare", 0),
    wrapper("timeout gtimeout", 1).options(&[(Text, "-s --signal -k --kill-after")]),
    wrapper("taskset chrt", 1),
    wrapper("flock", 1).options(&[(Text, "-w -E"), (Shell, "-c --command")]),
    row("su runuser script sg", &[Text]).options(&[(Shell, "-c --command")]),
    row("hyperfine concurrently", &[Shell]).options(&[(Text, "-w --warmup -r --runs -n --names -c --export-json --export-markdown"), (Shell, "-p --prepare")]),
    special("watch", runners::watch).options(&[(Text, "-n --interval")]).in_order(),
    special("xargs gxargs", runners::xargs).options(&[(Text, "-I -J -n --max-args -P --max-procs -d --delimiter -L -s -E"), (Read, "-a --arg-file")]).attached("-i -l -e").in_order(),
    special("parallel", runners::parallel).options(&[(Text, "-j --jobs -n -N")]).in_order(),
    wrapper("npx bunx pnpx uvx npm:exec pnpm:exec pnpm:dlx yarn:exec yarn:dlx pipx:run", 0).options(&[(Text, "-p --package --from --with --python"), (Shell, "-c --call")]),
    wrapper("uv:run poetry:run pipenv:run pdm:run hatch:run rye:run pixi:run conda:run mamba:run micromamba:run bundle:exec composer:exec asdf:exec op:run doppler:run", 0)
        .options(&[(EnvFile, "--env-file"), (Folder, "--directory --cwd"), (Text, "--with -p --python --project --package --extra --group -n --name")]),
    special("mise:exec mise:x", runners::after_separator),
    wrapper("direnv:exec", 1),
    wrapper("dotenv dotenv-cli env-cmd godotenv dotenvx:run", 0).options(&[(EnvFile, "-e -f --file --env-file"), (Text, "-v")]).then(runners::dotenv),
    special("dotenvx:get", runners::dotenv),

    // Tools with subcommands
    special("git", git::run).in_order().options(&[(Folder, "-C"), (Text, "-c --git-dir --work-tree --namespace --config-env")]),
    special("readignore", own::readignore).in_order().options(&[(Folder, "-C")]),
    row("npm pnpm yarn uv poetry pipenv pdm hatch rye pixi conda mamba micromamba bundle composer asdf mise pipx pip cargo brew direnv dotenvx op doppler", &[Word])
        .options(&[(Folder, "-C --prefix --dir --cwd --directory"), (Text, "--filter -F -w --workspace")]).subcommands().then(own::package_manager),
    row("make gmake just task", &[Text]).options(&[(Read, "-f --file --makefile --justfile"), (Folder, "-C --directory"), (Text, "-E --eval")]).then(make::run),
    row("go dotnet mvn gradle gradlew terraform helm gcloud az vault fly flyctl wrangler vercel heroku systemctl apt apt-get rails", &[Word])
        .options(&[(EnvFile, "--env-file"), (Text, "-m -var-file --key-file"), (Text, PROSE)]),
    row("pytest jest vitest mocha", &[Word]).options(&[(EnvFile, "--env-file --envfile"), (Text, "-k -m -t -g --testNamePattern --deselect"), (Text, PROSE)]),
    row("uvicorn gunicorn hypercorn daphne flask http-server serve vite", &[Word])
        .options(&[(EnvFile, "-e --env-file"), (Text, "--ssl-keyfile --ssl-certfile --keyfile --certfile --key --cert --ssl-key --ssl-cert -K -C")]),
    row("kubectl aws gsutil rclone", &[Word]).options(&[(Text, "-n --namespace --context --kubeconfig")]).subcommands(),
    row("gh glab", &[Word]).options(&[(Text, "-t -b -m -q --jq -n --notes -S --search -l --label -f --raw-field -d"), (Text, PROSE), (Named, "-F --body-file --notes-file --field --input --env-file")]),
    row("docker podman nerdctl", &[Word]).options(&[(Text, "-H --host --context")]).subcommands(),
    row("docker:run docker:exec docker:create docker:build docker:buildx podman:run podman:exec podman:build", &[Word])
        .options(&[(EnvFile, "--env-file"), (Text, DOCKER_TEXT), (Named, "-v --volume --mount -f --file")]).then(runners::container),
    row("docker:compose podman:compose docker-compose podman-compose", &[Word])
        .options(&[(EnvFile, "--env-file"), (Text, "-p --project-name --profile -e --format"), (Read, "-f --file"), (Folder, "--project-directory")]).then(runners::compose),
];
