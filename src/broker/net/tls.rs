//! The run's own certificate authority, and the checks on real servers' certificates.

use std::io;
use std::net::TcpStream;
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, ServerConfig,
    ServerConnection, SignatureScheme,
};

use super::channel::{Channel, invalid};

/// Its key exists in the broker's memory alone, and ends with the run.
pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn generate() -> io::Result<Self> {
        let mut params = CertificateParams::default();
        params.distinguished_name = common_name("readignore broker authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let issuer = new_key().and_then(|key| CertifiedIssuer::self_signed(params, key));
        Ok(Self(issuer.map_err(io::Error::other)?))
    }

    pub fn certificate_pem(&self) -> String {
        let encoded = BASE64_STANDARD.encode(self.0.der());
        let lines: Vec<_> = encoded.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    }

    /// What it takes to answer as this host.
    pub fn identity(&self, host: &str) -> io::Result<Identity> {
        let mut params = CertificateParams::new([host.to_owned()]).map_err(io::Error::other)?;
        params.distinguished_name = common_name("readignore broker");
        // Python's strict verification asks for both.
        params.use_authority_key_identifier_extension = true;
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = new_key().map_err(io::Error::other)?;
        let certificate = params.signed_by(&key, &self.0).map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key.into());
        Ok(Identity(Arc::new(config.map_err(io::Error::other)?)))
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no large C build")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The library's default, P-384, would take a fifth of the sandbox's start.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

fn common_name(text: &str) -> DistinguishedName {
    let mut name = DistinguishedName::new();
    name.push(DnType::CommonName, text);
    name
}

#[derive(Clone)]
pub struct Identity(Arc<ServerConfig>);

impl Identity {
    pub fn accept(&self, socket: TcpStream) -> io::Result<Channel> {
        let session = ServerConnection::new(self.0.clone()).map_err(io::Error::other)?;
        Channel::encrypted(socket, session)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verification {
    /// Against the system's roots, `SSL_CERT_FILE` and `SSL_CERT_DIR`.
    Full,
    /// Against these certificates alone, in PEM.
    Against(Vec<u8>),
    /// Encryption alone, as PostgreSQL's clients do by default.
    None,
}

/// What a settings file says of the way to its server.
#[derive(Clone)]
pub struct OwnTls {
    pub verification: Verification,
    pub client: Option<ClientCertificate>,
}

/// Both in PEM. It has no `Debug`, so that it cannot be logged.
#[derive(Clone)]
pub struct ClientCertificate {
    pub chain: Vec<u8>,
    pub key: Vec<u8>,
}

pub fn connect(
    socket: TcpStream,
    host: &str,
    verification: &Verification,
    client: Option<&ClientCertificate>,
) -> io::Result<Channel> {
    static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> =
        LazyLock::new(|| roots(rustls_native_certs::load_native_certs().certs));
    let builder = ClientConfig::builder_with_provider(provider());
    let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let builder = match verification {
        Verification::Full => builder.with_root_certificates(SYSTEM_ROOTS.clone()),
        Verification::Against(pem) => builder.with_root_certificates(roots(certificates_in(pem))),
        Verification::None => {
            builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyServer))
        }
    };
    let config = match client {
        Some(ClientCertificate { chain, key }) => {
            // The parser's own error could quote a line of the key.
            let key = PrivateKeyDer::from_pem_slice(key)
                .map_err(|_| invalid("the client's key is not in PEM"))?;
            builder.with_client_auth_cert(certificates_in(chain), key).map_err(io::Error::other)?
        }
        None => builder.with_no_client_auth(),
    };
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let session = ClientConnection::new(Arc::new(config), name).map_err(io::Error::other)?;
    Channel::encrypted(socket, session)
}

fn certificates_in(pem: &[u8]) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

fn roots(certificates: Vec<CertificateDer>) -> Arc<RootCertStore> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    Arc::new(roots)
}

pub fn is_certificate_error(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}

/// A signature by an unchecked certificate proves nothing, and checking it would refuse the
/// version 1 certificates that many databases have.
#[derive(Debug)]
struct AnyServer;

impl ServerCertVerifier for AnyServer {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}
