"""The TLS settings of every client: the system's authorities, and what browsers put up with."""

import os
import ssl
import sys

# Python's own choice, and the older ciphers that browsers still offer. The best come first.
BROWSER_CIPHERS = (
    "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:!AESCCM"
    ":AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA"
)
_DHE_CIPHERS = "DHE+aRSA+AESGCM:DHE+aRSA+AES+SHA256"
_LEGACY_SERVER_CONNECT = 0x4  # For servers without RFC 5746. `ssl` names it from Python 3.12.


def system_verifies() -> bool:
    """Whether the operating system checks certificates, and not OpenSSL against files."""
    has_files = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return sys.platform in ("darwin", "win32") and not has_files


def client_context(*, verify: bool = True) -> ssl.SSLContext:
    """A new context for HTTP/1.1. Keep it: loading the authorities takes some 25 ms."""
    context: ssl.SSLContext
    if verify and system_verifies():
        # Not on Linux, where it would load OpenSSL's files again for every connection.
        import truststore

        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        # `create_default_context` is strict from Python 3.13, and refuses many companies' CAs.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if verify:
            context.set_default_verify_paths()
            context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        else:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.options |= _LEGACY_SERVER_CONNECT
    context.set_ciphers(f"{BROWSER_CIPHERS}:{_DHE_CIPHERS}")
    context.set_alpn_protocols(["http/1.1"])
    return context
