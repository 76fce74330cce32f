package dev.palfrey.core.seal;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-GCM with Noise's nonces. */
final class Aead {
    private static final int TAG_BYTES = 16;

    private final SecretKeySpec key;

    Aead(byte[] key) {
        this.key = new SecretKeySpec(key, "AES");
    }

    byte[] seal(long nonce, byte[] plain, byte[] context) throws GeneralSecurityException {
        return cipher(Cipher.ENCRYPT_MODE, nonce, context).doFinal(plain);
    }

    byte[] open(long nonce, byte[] sealed, byte[] context) throws GeneralSecurityException {
        // Some providers throw an unchecked exception at this.
        if (sealed.length < TAG_BYTES) throw new GeneralSecurityException("It is too short to be sealed.");
        return cipher(Cipher.DECRYPT_MODE, nonce, context).doFinal(sealed);
    }

    private Cipher cipher(int mode, long nonce, byte[] context) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(8 * TAG_BYTES, Bytes.join(new byte[4], Bytes.bigEndian(nonce))));
        cipher.updateAAD(context);
        return cipher;
    }
}
