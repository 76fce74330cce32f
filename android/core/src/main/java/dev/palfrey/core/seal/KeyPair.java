package dev.palfrey.core.seal;

import java.security.GeneralSecurityException;
import org.bouncycastle.math.ec.rfc7748.X25519;

/** An X25519 key. */
public final class KeyPair {
    public static final int BYTES = 32;

    public final byte[] publicKey = new byte[BYTES];
    private final byte[] secret;

    public KeyPair(byte[] secret) {
        this.secret = secret.clone();
        X25519.generatePublicKey(this.secret, 0, publicKey, 0);
    }

    public static KeyPair fresh() {
        return new KeyPair(Bytes.random(BYTES));
    }

    byte[] agree(byte[] theirs) throws GeneralSecurityException {
        byte[] shared = new byte[BYTES];
        if (theirs.length != BYTES || !X25519.calculateAgreement(secret, 0, theirs, 0, shared, 0)) {
            throw new GeneralSecurityException("That is not a usable public key.");
        }
        return shared;
    }
}
