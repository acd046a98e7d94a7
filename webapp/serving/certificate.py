"""The certificate that the site makes for itself, for a network with no proxy in front of it."""

import ssl
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from webapp.storage.disk import sync

# Apple's devices refuse one that is valid for over 825 days.
_VALID_FOR = timedelta(days=800)
# It must not end during a race, nor start after a phone's slow clock.
_MARGIN = timedelta(days=20)
_PEM = serialization.Encoding.PEM


class Certificate(NamedTuple):
    context: ssl.SSLContext
    fingerprint: str


def own_certificate(hosts: list[str]) -> Certificate:
    """The same one for as long as it fits, since a browser warns again about each new one."""
    folder = settings.HOME_DIR / "tls"
    folder.mkdir(mode=0o700, exist_ok=True)
    # The first holds the key too, so that the two are replaced at once. The second is for clients.
    private, public = folder / "private.pem", folder / "certificate.pem"
    wanted = {_name(host) for host in hosts}
    with FileLock(folder / "lock"):
        kept = x509.load_pem_x509_certificate(private.read_bytes()) if private.exists() else None
        if not (kept and wanted <= _names(kept) and _is_current(kept)):
            # With the earlier addresses, so that going back to a network changes nothing.
            kept = _make(wanted | _names(kept) if kept else wanted, private)
        public.write_bytes(kept.public_bytes(_PEM))
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(private)
    return Certificate(context, kept.fingerprint(hashes.SHA256()).hex(" ").upper())


def _name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host.lower())


def _names(certificate: x509.Certificate) -> set[x509.GeneralName]:
    return set(certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value)


def _is_current(certificate: x509.Certificate) -> bool:
    first, last = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    return first < timezone.now() < last - _MARGIN


def _make(names: set[x509.GeneralName], path: Path) -> x509.Certificate:
    key, now = ec.generate_private_key(ec.SECP256R1()), timezone.now()
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Splitsight")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _MARGIN)
        .not_valid_after(now + _VALID_FOR)
        .add_extension(x509.SubjectAlternativeName(sorted(names, key=str)), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    draft = path.with_suffix(".draft")
    draft.touch(mode=0o600)
    draft.write_bytes(certificate.public_bytes(_PEM) + secret)
    sync(draft)
    draft.replace(path)
    return certificate
