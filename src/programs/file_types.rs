//! Ripgrep's file types.

/// The file names of one of ripgrep's types, or more. An unlisted type may be anything.
pub fn names_of_type(name: &str) -> &'static [&'static str] {
    match name {
        "c" | "cpp" | "h" => &[
            "*.[cChH]",
            "*.[cChH].in",
            "*.cats",
            "*.[ch]pp*",
            "*.[ch]xx*",
            "*.cc",
            "*.cc.in",
            "*.hh",
            "*.hh.in",
            "*.inl",
        ],
        "cs" | "csharp" => &["*.cs"],
        "css" => &["*.css", "*.scss"],
        "dart" => &["*.dart"],
        "go" => &["*.go"],
        "html" => &["*.ejs", "*.htm", "*.html"],
        "java" => &["*.java", "*.jsp", "*.jspx", "*.properties"],
        "js" => &["*.js", "*.jsx", "*.vue", "*.cjs", "*.mjs"],
        "json" => &["*.json", "*.sarif", "composer.lock"],
        "kotlin" => &["*.kt", "*.kts"],
        "lua" => &["*.lua"],
        "markdown" | "md" => {
            &["*.markdown", "*.md", "*.mdown", "*.mdwn", "*.mkd", "*.mkdn", "*.mdx"]
        }
        "php" => &["*.php", "*.php?", "*.pht", "*.phtml"],
        "py" | "python" => &["*.py", "*.pyi"],
        "ruby" => {
            &["*.gemspec", "*.rb", "*.rbw", "*.rake", ".irbrc", "Gemfile", "Rakefile", "config.ru"]
        }
        "rust" => &["*.rs"],
        "sql" => &["*.psql", "*.sql"],
        "swift" => &["*.swift"],
        "toml" => &["*.toml", "Cargo.lock"],
        "ts" | "typescript" => &["*.ts", "*.tsx", "*.cts", "*.mts"],
        "txt" => &["*.txt"],
        "yaml" => &["*.yaml", "*.yml"],
        _ => &["*"],
    }
}
