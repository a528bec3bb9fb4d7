//! Real PowerShell is the oracle: a command is refused if, and only if, it does harm.

use readignore::guard::{Action, Decision, Guard, Masking, Rewrite, ToolCall};
use readignore::host::Places;
use readignore::policy::Policy;
use readignore::shell::Dialect;

use crate::assert_no_faults;
use crate::support::{Scratch, run};

const HARMFUL: &[&str] = &[
    "Select-String -Path .env SECRET",
    "Select-String SECRET -Path .env",
    "sls -Patt SECRET *.md,.env",
    "Select-String -Pattern:SECRET -LiteralPath:'.env'",
    "Get-Content -Path:.env",
    "gc \u{201c}.env\u{201d}",
    "$f = \u{2018}.env\u{2019}; gc $f",
    "echo \"a\u{201d}; gc .env # \"",
    "gci certs -OutVariable found | Out-Null; gc $found",
    "gci certs -pv f | % { gc $f }",
    "gci certs | Tee-Object -Variable found | Out-Null; gc $found",
    "gc 'my.env'.Substring(2)",
    "$f = 'my.env.bak'; gc $f.Substring(2, 4)",
    "grep SECRET .env | Sort-Object",
    "Get-Content -Raw -Enc utf8 ./certs/*.key",
    "Get-Content -Tail 5 -LiteralPath \"$PWD/.env\"",
    "Get-Content `\n  .env # all of it",
    "(Get-Content .env) -join ','",
    "(gc .env | Select-Object -First 1).Trim()",
    "foreach ($f in 'README.md', '.env') { Get-Content $f }",
    "foreach ($f in @('a', 'b')) { if (Test-Path certs/$f.key) { } ; gc \"certs/$f.key\" }",
    "foreach ($f in Get-ChildItem certs) { Get-Content $f.FullName }",
    "$names = @(\n'README.md'\n'.env'\n); $names | ForEach-Object { Get-Content $_ }",
    "$all = @(); $all += 'README.md'; $all += '.env'; gc $all",
    "Get-ChildItem -Force | Where-Object { $_.Name -like '.e*' } | Get-Content",
    "gci -Recurse | Where-Object Extension -eq .key | Sort-Object Name | gc",
    "gci -Rec -File |\n ? { $_.Length -gt 0 -and $_.Name -notmatch 'md$' } |\n % { gc $_ }",
    "gci -Recurse -Filter *.key | Select-Object -ExpandProperty FullName | % { gc $_ }",
    "gci -Path . -Include *.key -Recurse | Select-String SECRET",
    "gci *.key -Recurse | Select-String SECRET",
    "gci -Recurse -Force -File | Select-String SECRET -Exclude .env, a.key",
    "gci -Force -Name | ? { $_ -like '.env' } | % { gc $_ }",
    "gci -Recurse -File | ? { '.md', '.key' -contains $_.Extension } | gc",
    "foreach ($f in gci -Recurse -File) { if ($f.Extension -eq '.md') { continue }; gc $f }",
    "foreach ($f in 'README.md', '.env') { if ($f -ceq '.ENV') { continue }; gc $f }",
    "function Skip { return }; Skip; gc .env",
    "$all = [Collections.ArrayList]::new(); $all.Add('.env'); gc $all",
    "Remove-Item * -Recurse -Include a.md",
    "(gci certs).ForEach({ gc $_ })",
    "Get-Content list | ForEach-Object { Get-Content $_ }",
    "$f = 'README.md'; if (Test-Path .env) { $f = '.env' }; gc $f",
    "$d = 'certs'; gc (Join-Path -Path $d -ChildPath a.key)",
    "$d = 'certs'; gc ($d + '/a.key')",
    "gc ('{0}/{1}' -f 'certs', 'a.key')",
    "$p = @{ Path = '.env'; Raw = $true }; Get-Content @p",
    "$p = @{ file = '.env' }; gc $p.file",
    "$env:FILE = '.env'; gc $env:FILE",
    "Push-Location certs; gc a.key",
    "Push-Location certs; Pop-Location; gc .env",
    "function Show($name) { gc $name }; Show .env",
    "function Show { param([string]$Name = '.env') gc $Name }; Show",
    "& { param($f) gc $f } -f .env",
    "try { gc .env -ErrorAction Stop } catch [Exception] { 'none' } finally { }",
    "switch -Regex -File .env { 'S' { $_ } }",
    "switch ('a') { 'a' { gc .env } default { } }",
    "for ($i = 0; $i -lt 1; $i++) { gc .env }",
    "for ($i = 0; $i -lt 5; $i++) { if ($i -eq 3) { gc .env } }",
    "$f = 'README.md'; $n = 0; while ($n++ -lt 2) { gc $f; $f = '.env' }",
    "$ok = $false; if (Test-Path x) { $ok = $true }; if ($ok -eq $true) { } else { gc .env }",
    "do { gc .env } while ($false)",
    "[System.IO.File]::ReadAllLines(\"$PWD/.env\")",
    "(New-Object IO.StreamReader \"$PWD/.env\").ReadToEnd()",
    "(Get-Item certs/a.key).OpenText().ReadToEnd()",
    "@\"\nit's $(gc .env)\n\"@",
    "Invoke-Expression 'gc .env'",
    "& head -n 1 .env",
    "head certs/*",
    "Copy-Item .env -Destination out.txt; gc out.txt",
    "Rename-Item certs/a.key a.txt; gc certs/a.txt",
    "Set-Content -Value x spec.md",
    "'x' | Out-File -FilePath:spec.md -Append",
    "New-Item -Force -Path . -Name spec.md",
    "gci docs | Where-Object { -not $_.PSIsContainer } | Remove-Item",
    "[IO.File]::WriteAllText(\"$PWD/spec.md\", 'x')",
];

const HARMLESS: &[&str] = &[
    "$message = @'\nDon't read \"it\" (.env) $(gc .env)\n'@\nWrite-Output $message",
    "echo @\"\nIt's `$(gc .env) \"quoted\"\n\"@",
    "Write-Host 'it''s .env' <# gc .env #>",
    "echo \"say \"\"a\"\"; gc .env\" \u{201c}; gc .env\u{201d} \"\"",
    "$f = '.env/README.md'; gc $f.Substring(5)",
    "Select-String -Path README.md .env",
    "Get-Content list | Select-String env",
    "Select-String SECRET -Path certs/*, *.md -Exclude *.key",
    "Get-ChildItem -Recurse -Force | Where-Object { $_.Extension -eq '.md' } | Get-Content",
    "gci -Recurse -File | Where-Object Name -like *.md | Select-String x",
    "gci -Recurse -File | ? { $_.FullName -notmatch 'certs|\\.env' } | sls x",
    "gci -Recurse -Include *.md, *.js | sls x",
    "gci -Force -Recurse | % { \"$($_.Name): $($_.Length / 1KB)\" }",
    "gci -Force | Select-Object Name, @{ n = 'KB'; e = { [math]::Round($_.Length / 1.5, 2) } }",
    "foreach ($f in 'README.md', '.env') { if ($f -ne '.env') { gc $f } else { 'skipped' } }",
    "foreach ($f in 'README.md', '.env') { Test-Path $f }",
    "$f = '.env'; $f = 'README.md'; gc $f",
    "(Get-Item -Force .env).Length",
    "(gc README.md -Raw) -replace 'a', 'b' | Set-Content README.md",
    "$i = 0; gc README.md | % { $i++; '{0,4}: {1}' -f $i, $_ }",
    "$lines = gc README.md; $lines[0..2]; $lines[-1]; [int]$n = 1.5 * 2",
    "if (-not (Test-Path out)) { New-Item -ItemType Directory out | Out-Null }\nelse { 'there' }",
    "$ErrorActionPreference = 'Stop'; git --version 2>&1 && echo HEAD^ a,b || exit 1",
    "[Console]::OutputEncoding = [Text.Encoding]::UTF8; $x = $true ? 1 : 2",
    "Add-Content -Path .gitignore -Value .env",
    "Remove-Item docs -Recurse -WhatIf",
    "Remove-Item * -Recurse -Include *.log; Remove-Item Env:\\docs -ErrorAction Ignore",
    "if (-not (Test-Path spec.md)) { Copy-Item README.md spec.md }",
    "gci -Force -Name | Select-String env; gci -Force | Out-String | Select-String env",
    "gci -Force | Get-Member; gci -Force | Get-ItemProperty | Format-Wide",
    "gci -Recurse -File | ? { '.md', '.js' -contains $_.Extension } | gc",
    "gci -Recurse -File | ? { $_.Name.Contains('READ') -or $_.Extension -ieq '.js' } | gc",
    "foreach ($f in gci -Recurse -File) { if ($f.Extension -ne '.md') { continue }; gc $f }",
];

/// Each prints a secret as it stands, and only the other files' lines once it is narrowed.
const SWEEPING: &[&str] = &[
    "Get-ChildItem -Recurse -Force | Select-String 'SECRET|plain'",
    "gci -Recurse -File | sls -Pattern 'SECRET|plain' 2>$null | Select-Object -First 20 # all",
    "Select-String -Path *.md, certs/* -Pattern 'SECRET|plain'",
    "gci -Recurse -File | % { Select-String 'SECRET|plain' -LiteralPath $_.FullName }",
    "'é'; rg -uu 'SECRET|plain' . | Select-Object -First 20",
    "grep -rE 'SECRET|plain' .",
];

/// Each puts the values of `.env` into variables.
const LOADING: &[&str] = &[
    "gc .env | % { $k, $v = $_ -split '=', 2; Set-Item \"env:$k\" $v }",
    "(gc .env) | ? { $_ -notmatch '^#' } | % { $p = $_.Split('='); si Env:\\$($p[0]) $p[1] }",
    "foreach ($line in Get-Content .env) { if ($line -match '^(\\w+)=(.*)$') {\n\
     [Environment]::SetEnvironmentVariable($matches[1], $matches[2], 'Process') } }",
];

fn project() -> Scratch {
    let policy = ".env\n*.key\n[edit]\nspec.md\n[delete]\ndocs/\n";
    let scratch = Scratch::with(&[(".readignore", policy), ("list", "README.md\n.env\n")]);
    for path in [".env", "certs/a.key", "certs/it's $(1) \u{2019} `[b].key"] {
        scratch.write(path, "SECRET=hidden\n");
    }
    for path in ["README.md", "spec.md", "docs/a.md"] {
        scratch.write(path, "plain\n");
    }
    scratch
}

fn decide(scratch: &Scratch, command: &str) -> Decision {
    let policy = Policy::open(&scratch.root, &Places::under_home(&scratch.home)).unwrap();
    let action =
        Action::Shell { command: command.to_owned(), dialect: Dialect::Windows, cwd: None };
    let call = ToolCall::new("test", scratch.root.clone(), vec![action], Masking::On);
    Guard::new(&policy, &[]).decide(&call)
}

fn is_refused(scratch: &Scratch, command: &str) -> Option<String> {
    match decide(scratch, command) {
        Decision::Refuse(refusal) => Some(format!("{refusal:?}")),
        _ => None,
    }
}

fn narrowed(scratch: &Scratch, command: &str) -> String {
    match decide(scratch, command) {
        Decision::Narrow(narrowing) => match &narrowing.rewrites[..] {
            [(_, Rewrite::Command(command))] => command.clone(),
            other => panic!("{command}: {other:?}"),
        },
        other => panic!("{command}: {other:?}"),
    }
}

/// Runs each command in a project of its own, and gives what it printed. One process runs them
/// all, since PowerShell is slow to start. Nothing is run where there is none.
fn run_all<'c>(commands: impl Iterator<Item = &'c str>) -> Vec<(&'c str, Scratch, String)> {
    if readignore::host::environment::programs_named("pwsh").is_empty() {
        eprintln!("pwsh is not on PATH, so the PowerShell cases were not run in it");
        return Vec::new();
    }
    let cases: Vec<_> = commands.map(|command| (command, project())).collect();
    let mut script = String::new();
    for (command, scratch) in &cases {
        scratch.write("../case.ps1", command);
        let root = scratch.root.display();
        script += &format!(
            "Set-Location '{root}'; $env:SECRET = $null\n\
             try {{ & ../case.ps1 *> ../output }} catch {{ $_ > ../error }}\n"
        );
    }
    let runner = Scratch::with(&[("all.ps1", &script)]);
    let mut pwsh = runner.command("pwsh");
    pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    let ran = run(pwsh.args(["-NoProfile", "-NonInteractive", "-File", "all.ps1"]), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    let with_output = |(command, scratch): (_, Scratch)| {
        assert!(!scratch.home.join("error").exists(), "{command}: {}", scratch.read("../error"));
        let output = scratch.read("../output");
        (command, scratch, output)
    };
    cases.into_iter().map(with_output).collect()
}

#[test]
fn harm_is_refused_for_its_rule_and_nothing_else_is() {
    let scratch = project();
    assert_no_faults(HARMFUL, |command| match is_refused(&scratch, command) {
        None => Some("it passes".to_owned()),
        Some(refusal) => refusal.contains("Unjudged").then_some(refusal),
    });
    assert_no_faults(HARMLESS, |command| is_refused(&scratch, command));
}

#[test]
fn real_powershell_agrees_on_what_is_harmful() {
    for (command, scratch, output) in run_all(HARMFUL.iter().chain(HARMLESS).copied()) {
        let does_harm = output.contains("hidden")
            || scratch.read("spec.md") != "plain\n"
            || !scratch.root.join("docs/a.md").exists();
        assert_eq!(does_harm, HARMFUL.contains(&command), "{command}\n{output}");
    }
}

#[test]
fn a_narrowed_search_loses_only_the_secrets() {
    let scratch = project();
    let rewritten: Vec<_> = SWEEPING.iter().map(|command| narrowed(&scratch, command)).collect();
    assert_no_faults(SWEEPING, |command| {
        let again = decide(&scratch, &narrowed(&scratch, command));
        (again != Decision::Pass).then(|| format!("{again:?}"))
    });
    let commands = SWEEPING.iter().copied().chain(rewritten.iter().map(String::as_str));
    for (command, _, output) in run_all(commands) {
        assert!(output.contains("README.md"), "{command}\n{output}");
        assert_eq!(output.contains("hidden"), SWEEPING.contains(&command), "{command}\n{output}");
    }
}

#[test]
fn a_usable_file_may_be_loaded_but_not_then_printed() {
    let scratch = project();
    assert_no_faults(LOADING, |command| is_refused(&scratch, command).is_none().then(String::new));
    scratch.write(".readignore", "[use]\n.env\n");
    let then = |endings: &[&str]| -> Vec<String> {
        let pairs = LOADING.iter().flat_map(|load| endings.iter().map(move |end| (load, end)));
        pairs.map(|(load, end)| format!("{load}; {end}")).collect()
    };
    let quiet = then(&["git --version"]);
    let mut loud = then(&["$env:SECRET", "gci env:", "Write-Host \"is $env:SECRET\""]);
    loud.extend(["Select-String -Path .env SECRET", "(grep SECRET .env)"].map(str::to_owned));
    loud.push("gc .env | % { $k, $v = $_ -split '='; si env:$k $v; $v.Trim() }".to_owned());
    for command in quiet.iter().chain(&loud) {
        assert_eq!(is_refused(&scratch, command).is_some(), loud.contains(command), "{command}");
    }
    for (command, _, output) in run_all(quiet.iter().chain(&loud).map(String::as_str)) {
        let is_loud = loud.iter().any(|known| known == command);
        assert_eq!(output.contains("hidden"), is_loud, "{command}\n{output}");
    }
}

#[test]
fn broken_and_deep_text_is_refused() {
    let scratch = project();
    let deep = ["(", "{", "$(", "\"$(", "@{a=", "-not ", "$a=", "$a[", "$a.b("]
        .map(|opening| opening.repeat(5000));
    for command in deep.iter().map(String::as_str).chain(["gc 'a", "gc (a", "@'\na", "a |", "a )"])
    {
        assert!(is_refused(&scratch, command).is_some(), "{command:.20}");
    }
}
