use readignore::broker::{self, Binding, Broker, Confirmation, bindings};
use readignore::host::Places;

use crate::stripe_key;
use crate::support::Scratch;

const SHOP: &str = "SHOP_API_URL=https://api.shop.test/v1\nSHOP_API_KEY=Zk3Wb8Nc5Lm9Rt4X\n";
const DATABASE: &str = "DATABASE_URL=postgres://app:Zk3Wb8Nc5@localhost/app\n";

struct Project(Scratch, Places);

impl Project {
    fn with(file: &str, text: &str) -> Self {
        let scratch = Scratch::with(&[(file, text)]);
        let places = Places::under_home(&scratch.home);
        Self(scratch, places)
    }

    fn suggested(&self, file: &str) -> Vec<Binding> {
        broker::unconfirmed(&self.1, &[self.0.root.join(file)]).unwrap()
    }

    fn routes(&self) -> Vec<String> {
        let broker = Broker::new(&self.1).unwrap();
        broker.load_file(&self.0.root.join(".env"), self.0.read(".env").as_bytes());
        broker.routes().iter().map(|route| format!("{}:{}", route.host, route.port)).collect()
    }
}

#[test]
fn a_file_names_the_server() {
    for (file, text, server) in [
        (".env", SHOP, "https://api.shop.test"),
        (".env", DATABASE, "postgres://localhost"),
        (".env", "PGHOST=db\nPGPORT=6000\nPGPASSWORD=Zk3Wb8Nc5\n", "postgres://db:6000"),
        (".env", "DB_CONNECTION=pgsql\nDB_HOST=db\nDB_PASSWORD=Zk3Wb8Nc5\n", "postgres://db"),
        (".env", "REDIS_HOST=cache\nREDIS_PASSWORD=Zk3Wb8Nc5\n", "redis://cache"),
        (".env", "DB_HOST=db\nDB_PORT=3306\nDB_PASSWORD=Zk3Wb8Nc5\n", ""),
        (".env", "SHOP_URL=http://api.shop.test\nSHOP_KEY=Zk3Wb8Nc5Lm9Rt4X\n", ""),
        (".env", "APP_URL=https://shop.test\nJWT_SECRET=Zk3Wb8Nc5Lm9Rt4X\n", ""),
        (".env", "APP_URL=https://shop.test\nAPP_KEY=Zk3Wb8Nc5Lm9Rt4X\n", ""),
        (".env", "BASE_URL=https://shop.test\nSECRET_KEY=Zk3Wb8Nc5Lm9Rt4X\n", ""),
        (".env", "API_URL=https://shop.test\nAPI_KEY=Zk3Wb8Nc5Lm9Rt4X\n", "https://shop.test"),
        (".npmrc", "//npm.shop.test/:_authToken=Zk3Wb8Nc5Lm9Rt4X\n", "https://npm.shop.test"),
        ("hosts.yml", "git.shop.test:\n  oauth_token: Zk3Wb8Nc5Lm9Rt4X\n", "https://git.shop.test"),
        (".netrc", "machine git.shop.test password Zk3Wb8Nc5\n", "https://git.shop.test"),
    ] {
        let suggested = Project::with(file, text).suggested(file);
        let servers: Vec<_> = suggested.iter().map(|it| it.endpoint.to_string()).collect();
        assert_eq!(servers.join(" "), server, "{text}");
    }
}

#[test]
fn an_issuers_host_needs_no_confirmation() {
    let project = Project::with(".env", &format!("KEY={}\n", stripe_key()));
    assert!(project.routes().contains(&"api.stripe.com:443".to_owned()));
}

#[test]
fn a_host_from_a_file_counts_once_it_is_confirmed_and_cannot_be_redirected() {
    let project = Project::with(".env", SHOP);
    assert!(project.routes().is_empty());
    bindings::confirm(&project.1, &project.suggested(".env")).unwrap();
    assert_eq!(project.routes(), ["api.shop.test:443"]);
    assert!(project.suggested(".env").is_empty());

    project.0.write(".env", SHOP.replace("api.shop", "elsewhere"));
    assert!(project.routes().is_empty());
}

#[test]
fn a_database_waits_for_allow_where_an_encryption_key_is_a_stand_in() {
    let project = Project::with(".env", &format!("{DATABASE}ENCRYPTION_KEY=Lm9Rt4XvQ2p7wZk3\n"));
    let mut suggested = project.suggested(".env");
    bindings::confirm(&project.1, &suggested).unwrap();
    assert!(project.routes().is_empty());

    suggested[0].confirmed_in = Confirmation::Allow;
    bindings::confirm(&project.1, &suggested).unwrap();
    assert_eq!(project.routes(), ["localhost:5432"]);
}

#[test]
fn so_it_does_where_the_key_is_in_another_file_of_the_app() {
    let project = Project::with(".env", DATABASE);
    bindings::confirm(&project.1, &project.suggested(".env")).unwrap();
    for (file, is_brokered) in [(".env.local", false), ("other/.env", true)] {
        let broker = Broker::new(&project.1).unwrap();
        broker.load_file(&project.0.root.join(".env"), DATABASE.as_bytes());
        broker.load_file(&project.0.root.join(file), b"ENCRYPTION_KEY=Lm9Rt4XvQ2p7wZk3\n");
        assert_eq!(!broker.routes().is_empty(), is_brokered, "{file}");
    }
}
