//! The conservative check of PowerShell and cmd.

use readignore::guard::{Action, Dialect};

use crate::{assert_commands, assert_split, decide, project};

#[test]
fn readers_writers_removers_and_redirections_are_judged() {
    let scratch = project();
    assert_split(
        &[
            "Get-Content .env",
            r"gc -Path .\config\prod.yml -TotalCount 5",
            "TYPE README.md,.env",
            r"cd config; cat prod.yml",
            r"cd /d config && type *.yml",
            "$f = '.env'; Get-Content $f",
            "$text = Get-Content '.env'",
            r"set F=.env& type %F%",
            "Write-Host \"key: $(Get-Content .env)\"",
            "[IO.File]::ReadAllText('.env')",
            "Get-Content (Join-Path config prod.yml)",
            r"Get-Content $env:USERPROFILE\app\.env",
            "Get-ChildItem -Recurse | Get-Content",
            "gci certs | ForEach-Object { Get-Content $_ }",
            "Get-Item .env | Get-Content",
            "findstr /s SECRET *.yml",
            "sls -Pattern x -Path .env",
            "if (Test-Path .env) { G`et-Content .env }",
            "more < .env",
            "Copy-Item -Destination out.txt -Path .env",
            "'x' | Set-Content spec.md",
            "echo x >> spec.md",
            r"Remove-Item -Recurse -Force .\docs",
            r"del /q docs\a.md",
            "cmd /c type .env",
            r#"cmd /c "@type .env""#,
            r#"cmd /d /s /c "if exist .env (type .env) else (echo none)""#,
            r#"cmd /c "for %f in (README.md .env) do type %f""#,
            r#"cmd /c "for /r %%f in (*.key) do @type ""%%~ff""""#,
            r#"cmd /c "for /f ""tokens=*"" %l in (.env) do @echo %l""#,
            r#"cmd /c "for /f %f in ('dir /b certs') do type certs\%f""#,
            "cmd /c fc .env README.md",
            "cmd /c sort .env",
            "'gc .env' | pwsh -Command -",
            "powershell -ExecutionPolicy Bypass 'gc .env'",
            "pwsh -NoLogo -Com 'gc .env'",
            "pwsh -WorkingDirectory certs -c 'gc a.key'",
            "pwsh -EncodedCommand ZwBjACAALgBlAG4AdgA=",
            r"git.exe diff --no-index README.md .\.env",
            "Get-Content 'unclosed",
        ],
        &[
            r"Get-Content .\README.md 2>&1",
            "Get-ChildItem -Force -Recurse | Format-Table",
            "Test-Path .env",
            "Write-Host 'see .env' # type .env",
            "Add-Content .gitignore .env",
            "Select-String -Pattern .env -Path README.md",
            r"Get-ChildItem src -Recurse | Select-String x",
            r#"cmd /c "echo it's 100% done (really) & dir /b | sort""#,
            r#"cmd /c "if not exist spec.md copy README.md spec.md""#,
            r#"cmd /c "for %f in (*) do @echo %f""#,
            "cmd /c rem type .env",
            "Get-ChildItem -Force | findstr env | more",
            "icacls .env; attrib .env",
            "Copy-Item spec.md copy.md",
            "Remove-Item -Recurse dist",
            "npm test 2>$null; git commit -m 'ignore .env'",
        ],
        |command| {
            decide(
                &scratch,
                Action::Shell {
                    command: (*command).to_owned(),
                    dialect: Dialect::Windows,
                    cwd: None,
                },
            )
        },
    );
    assert_commands(
        &scratch,
        &["powershell.exe -NoProfile -Command 'gc .env'"],
        &["pwsh -c 'gc README.md'"],
    );
}
