//! The words by which names and values are judged.

use super::words::WordSet;

/// In a name, these say that its value is a secret.
pub static SECRET: WordSet<64> = WordSet::new(
    "apikey contrasena credential credentials creds kennwort mnemonic otp pass passcode \
     passphrase passwd password passwords passwort pat pepper phrase pin psk pw pwd pword salt \
     secret secrets senha token totp",
);

/// These also name things that are not secret.
pub static POSSIBLE: WordSet<64> = WordSet::new(
    "auth authorization bearer cookie dsn hmac jwt key keys nonce private seed session sig \
     signature sk tokens webhook",
);

/// Words after which `key` means something to look up by.
pub static LOOKUPS: WordSet<128> = WordSet::new(
    "cache column composite config cookie dedup feature field flag foreign hash header hot id \
     idempotency index label lock lookup map name object partition prefix primary project queue \
     range redis restore routing row s shard shortcut sort state tag topology translation \
     unique",
);

/// Last words that say how a value is stored, and not what it is.
pub static WRAPPERS: WordSet<64> = WordSet::new(
    "b base current data default dev development encoded hex live local new old plain previous \
     prod production raw staging str string test v val value values",
);

/// Last words that explain a value which looks generated.
pub static IDENTIFYING: WordSet<128> = WordSet::new(
    "addr address arn aud audience branch bucket build checksum cluster commit database db \
     digest dir directory domain etag file filename fingerprint folder host hostname hosts id \
     identifier ids image instance integrity ip issuer kid machine model namespace org \
     organization project ref region release repo repository revision schema sha sid sock socket \
     subscription tag team tenant thumbprint uid uuid version workspace zone",
);

/// Last words for a name that someone chose. A generated one may be a credential.
pub static NAMING: WordSet<64> = WordSet::new(
    "account alias author channel email group login name names owner path prefix queue realm \
     sender slug suffix table topic user username",
);

/// Other last words that name something about a secret, and not the secret.
pub static DESCRIPTIVE: WordSet<256> = WordSet::new(
    "age agent alg algorithm attempts backend ca cert certificate class color command count \
     created date days description driver enabled endpoint env environment expiration expires \
     expiry field format from hash hasher hashers header helper hours index interval kind label \
     length level lifetime limit locale location mechanism message method minutes mode ms \
     origin origins page param pattern policy port profile provider regex required role root \
     rounds route rules scheme scope scopes seconds server size source status store strategy \
     strength subject template time timeout timezone title ttl type uri url urls validator \
     validators view",
);

/// Defaults, switches and the words of placeholders. A value made of these alone is no secret.
pub static COMMONPLACE: WordSet<256> = WordSet::new(
    "a access add admin allow an anonymous api app ask auth auto bar basic bcrypt be bearer \
     change changeit changeme client config database db debug default demo deny dev development \
     disabled docker dummy elastic empty enabled enter env example fake false fill fixme foo \
     goes guest here id in info insert is it jwt key keys local localhost main mariadb me minio \
     minioadmin mock mongo mongodb my mysql name nil no none not now null off on optional \
     oracle pass passwd password placeholder please postgres postgresql private prod production \
     public put rabbitmq read redacted redis refresh replace required root sa sample secret \
     server service set some staging string tbd test testing the this to todo token true \
     undefined unset user username value with write yes your",
);

/// With the commonplace words, what manuals and tests make their passwords of.
pub static STOCK: WordSet<64> = WordSet::new(
    "abc baz correct first geheim hunter incorrect invalid letmein new old other pwd qwerty \
     random real safe second secure strong super temp top valid very word wrong xyz",
);

/// Words that code, logs and paths are full of. As a password, one is masked only where it stands
/// as one.
pub static COMMON: WordSet<1024> = WordSet::new(
    "about account action active address after again agent alert allow alpha always amazon \
     analytics android angular another answer apache append apple application archive array \
     article assert assets async author backend backup batch before begin beta billing binary \
     black block board boolean border bottom branch break bridge browser bucket buffer build \
     bundle business button cache calendar callback cancel canvas catalog catch center chart \
     check checkout child class clean clear click close cloud cluster coffee color column \
     command comment commit common company compile complete component compose computer connect \
     connection console constant contact container content context continue control controller \
     cookie count country create current custom customer daemon dashboard debian define delete \
     deploy design desktop detail develop developer device digital direct directory display \
     django document domain double download driver dynamic editor element email engine \
     enterprise entry environment error event export express extension external factory failed \
     failure feature field filter final finance first flask float folder footer format forum \
     forward frame framework friend frontend function gateway general generic github gitlab \
     global golang google grafana graph green group handler header health hello hidden history \
     image import include index initial input install instance integer integration interface \
     internal internet inventory invoice issue items java javascript jenkins kafka kernel \
     keycloak kibana kubernetes label lambda language laravel latest launch layout legacy length \
     letter level library license light limit linux loader localstack location logger login \
     logout machine manage manager manual market master matrix media member memory merge message \
     method metrics middle migrate mobile model module monitor native network nginx nothing \
     notice number object office online openid operator option orange order orders origin output \
     owner package parent parser patch payload payment people person phone pipeline platform \
     player plugin policy portal power preview primary print process product profile program \
     project promise proxy publish python query queue quick rails random range react reader \
     ready record register registry regular release remote remove render replica report \
     repository request require reset resource response result return review right route router \
     runner runtime sandbox scale schema school scope screen script search section secure \
     security select session setting settings setup shadow share shared shell signal simple \
     single site socket software source space spring stable stack stage standard start state \
     static status storage store stream strict struct student style submit success summary super \
     support switch symfony syntax system table target template temporary terminal theme thread \
     ticket timeout title topic total trace travis trigger trunk ubuntu unique unknown update \
     upgrade upload upstream users vagrant valid validate values vault vendor verify version \
     video viewer virtual volume warning watch website welcome while white widget window windows \
     wordpress worker workflow workspace world wrapper writer",
);
