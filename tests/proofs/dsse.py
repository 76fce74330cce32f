"""Checks or makes DSSE envelopes with securesystemslib, which shares no code with Palfrey.

dsse.py verify PROOF KEY    prints the payloads, and fails unless that Base64 key signed them all
dsse.py sign PROOF          prints a new key, and signs the proof's payloads with it in place
"""

import base64
import json
import sys
from pathlib import Path

from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey

proof = Path(sys.argv[2])
envelopes = [Envelope.from_dict(json.loads(line)) for line in proof.read_text().splitlines()]
if sys.argv[1] == "verify":
    key = SSlibKey(sys.argv[3], "ed25519", "ed25519", {"public": base64.b64decode(sys.argv[3]).hex()})
    for envelope in envelopes:
        envelope.verify([key], 1)
    json.dump([[envelope.payload_type, envelope.payload.decode()] for envelope in envelopes], sys.stdout)
else:
    signer = CryptoSigner.generate_ed25519()
    for envelope in envelopes:
        envelope.signatures.clear()
        envelope.sign(signer)
    proof.write_text("".join(json.dumps(envelope.to_dict()) + "\n" for envelope in envelopes))
    print(base64.b64encode(bytes.fromhex(signer.public_key.keyval["public"])).decode())
