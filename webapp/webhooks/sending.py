"""Signing and posting one message, as Standard Webhooks (standardwebhooks.com) lays down."""

import base64
import hmac
import json
import time
from contextlib import suppress

import httpx2

from ml.errors import InputError
from ml.language import gettext
from webapp.webhooks.addresses import allowed_addresses, checked_url
from webapp.webhooks.models import Delivery

TIMEOUT_SECONDS = 10


def _signed_headers(delivery: Delivery, body: bytes) -> dict[str, str]:
    message_id, timestamp = f"msg_{delivery.message_id.hex}", str(int(time.time()))
    secret = base64.b64decode(delivery.webhook.secret.removeprefix("whsec_"))
    signature = hmac.digest(secret, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "Splitsight",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def post(delivery: Delivery) -> int:
    """The receiver's HTTP status. Raises InputError if there is none."""
    url, timestamp = checked_url(delivery.webhook.url), delivery.created_at.isoformat()
    body = json.dumps({"type": delivery.topic, "timestamp": timestamp, "data": delivery.payload})
    headers = _signed_headers(delivery, body.encode()) | {"Host": url.netloc.decode()}
    # A proxy from the environment would connect to addresses that nobody has checked.
    # SSL_CERT_FILE still counts, for a receiver that the operator's own authority has certified.
    with httpx2.Client(
        timeout=TIMEOUT_SECONDS,
        follow_redirects=False,
        trust_env=False,
        verify=httpx2.create_ssl_context(),
    ) as client:
        for address in allowed_addresses(url):
            request = client.build_request(
                "POST",
                url.copy_with(host=address),
                content=body,
                headers=headers,
                extensions={"sni_hostname": url.raw_host.decode()},
            )
            with suppress(httpx2.HTTPError, httpx2.InvalidURL):
                response = client.send(request, stream=True)
                response.close()
                return response.status_code
    problem = gettext("No connection, no valid certificate, or no answer in {seconds} s.")
    raise InputError(problem.format(seconds=TIMEOUT_SECONDS))
