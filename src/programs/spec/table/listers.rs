//! Programs that list files.

use crate::programs::spec::handler::Handler;
use crate::programs::spec::meaning::Meaning::*;
use crate::programs::spec::option::*;
use crate::programs::spec::program::*;
use crate::programs::spec::role::Role::*;

pub const SPECS: &[Spec] = &[
    text_only(&["ls", "gls", "dir", "vdir"])
        .shortened()
        .only_looks()
        .then(Handler::Ls)
        .options(&[
            flag(&["-a", "--all", "-A", "--almost-all", "-f"], Hidden),
            flag(&["-d", "--directory"], FolderItself),
            flag(&["-p", "-F", "--classify"], MarkFolders),
            flag(&["-R", "--recursive"], Recursive),
            text(&["-I", "--ignore", "--hide"]).means(Exclude).gnu(),
            text(&["-w", "--width", "-T", "--tabsize"]).gnu(),
            text(&[
                "--sort",
                "--time",
                "--time-style",
                "--format",
                "--block-size",
                "--indicator-style",
                "--quoting-style",
            ]),
            text(&["-D"]).bsd(),
        ])
        .refuses(&["cat $($0 -A)", "$0 -d certs/* | xargs cat"])
        .passes(&["-l .env secrets", "$0 src | wc -l"]),
    text_only(&["exa", "eza", "lsd"])
        .only_looks()
        .then(Handler::Ls)
        .options(&[
            flag(&["-a", "--all", "-A", "--almost-all"], Hidden),
            flag(&["-d", "--list-dirs", "--directory-only"], FolderItself),
            text(&["-I", "--ignore-glob", "-L", "--level", "--depth", "--sort"]),
        ])
        .refuses(&["cat $($0 -a)"]),
    text_only(&["tree"])
        .only_looks()
        .then(Handler::ListTree)
        .options(&[
            flag(&["-a"], Hidden),
            text(&["-L"]).means(MaxDepth),
            text(&["-I"]).means(Exclude),
            value(&["-o"], Write).means(Output),
            value(&["--hintro", "--houtro", "--infofile"], Read),
            flag(&["--fromfile", "--fromtabfile"], Makes(Read)),
            text(&[
                "-P",
                "-H",
                "-T",
                "--charset",
                "--filelimit",
                "--timefmt",
                "--sort",
                "--gitfile",
            ]),
        ])
        .refuses(&["-o spec.md", "--fromfile .env"])
        .passes(&["-a secrets"]),
    // The handler has the tests and actions that it follows. These are the others with a value.
    special(&["find", "gfind", "bfs"], Handler::Find)
        .style(OptionStyle::Own)
        .only_looks()
        .options(&[
            text(&["-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum", "-samefile"]),
            text(&["-lname", "-ilname", "-fstype", "-xtype", "-context", "-used", "-flags"]),
            text(&["-atime", "-amin", "-anewer", "-ctime", "-cmin", "-cnewer", "-Btime", "-Bmin"]),
            value(&["-files0-from"], List),
        ])
        .refuses(&[
            ". -name '.en*' -exec cat {} +",
            "docs -delete",
            "src -fprint spec.md",
            "$0 certs -type f | xargs cat",
            ". -name '*.md' -exec sed -i s/a/b/ {} +",
        ])
        .narrows(&[". -name .env"])
        .passes(&[
            "src -name .env",
            "src -type f -exec cat {} ';'",
            "src -name '*.js' -exec sed -i s/a/b/ {} +",
        ]),
    special(&["fd", "fdfind"], Handler::Fd)
        .options(&[
            flag(&["-x", "--exec", "-X", "--exec-batch"], Execute).last(),
            flag(&["-H", "--hidden"], Hidden),
            flag(&["-I", "--no-ignore", "--no-ignore-vcs", "--no-ignore-parent"], NoIgnore),
            flag(&["-u", "--unrestricted"], Unrestricted),
            flag(&["-L", "--follow"], FollowLinks),
            flag(&["-p", "--full-path"], FullPath),
            flag(&["-g", "--glob"], Glob),
            flag(&["-F", "--fixed-strings"], Fixed),
            flag(&["-0", "--print0"], NullOutput),
            text(&["-t", "--type"]).means(FileType),
            text(&["-e", "--extension"]).means(Extension),
            text(&["-E", "--exclude"]).means(Exclude),
            text(&["-d", "--max-depth", "--exact-depth"]).means(MaxDepth),
            text(&["--search-path"]).means(Root),
            value(&["--base-directory"], Folder),
            text(&[
                "-S",
                "--size",
                "-j",
                "--threads",
                "-c",
                "--color",
                "-o",
                "--owner",
                "--and",
                "--min-depth",
            ]),
            text(&[
                "--changed-within",
                "--changed-after",
                "--change-newer-than",
                "--change-older-than",
                "--newer",
                "--older",
                "--changed-before",
                "--batch-size",
                "--ignore-file",
                "--max-results",
                "--path-separator",
                "--format",
            ]),
        ])
        .refuses(&[
            "-HI env -x cat",
            "-HIx cat",
            "-I --search-path certs -X cat",
            "-I -t d -t f key -x cat",
        ])
        .passes(&["-e js -x wc", "-H env"]),
];
