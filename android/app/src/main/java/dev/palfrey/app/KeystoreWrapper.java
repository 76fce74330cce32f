package dev.palfrey.app;

import android.security.keystore.KeyGenParameterSpec;
import android.security.keystore.KeyProperties;
import dev.palfrey.core.KeyWrapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.spec.GCMParameterSpec;

/** Wraps secrets as a nonce and their AES-GCM ciphertext, under a key that stays in the Android Keystore. */
final class KeystoreWrapper implements KeyWrapper {
    private static final String STORE = "AndroidKeyStore";
    private static final String ALIAS = "wrapping";
    private static final String CIPHER = "AES/GCM/NoPadding";
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    @Override
    public synchronized byte[] wrap(byte[] secret) throws GeneralSecurityException {
        Key key = stored();
        Cipher cipher = Cipher.getInstance(CIPHER);
        // The keystore insists on choosing the nonce.
        cipher.init(Cipher.ENCRYPT_MODE, key != null ? key : generate());
        byte[] sealed = cipher.doFinal(secret);
        return ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(cipher.getIV()).put(sealed).array();
    }

    @Override
    public synchronized byte[] unwrap(byte[] wrapped) throws GeneralSecurityException {
        Key key = stored();
        if (key == null) throw new GeneralSecurityException("The keystore no longer has the wrapping key");
        if (wrapped.length < NONCE_BYTES) throw new GeneralSecurityException("The wrapped key is cut short");
        Cipher cipher = Cipher.getInstance(CIPHER);
        cipher.init(Cipher.DECRYPT_MODE, key, new GCMParameterSpec(TAG_BITS, wrapped, 0, NONCE_BYTES));
        return cipher.doFinal(wrapped, NONCE_BYTES, wrapped.length - NONCE_BYTES);
    }

    private static Key stored() throws GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(STORE);
        try {
            store.load(null);
        } catch (IOException failure) {
            throw new GeneralSecurityException(failure);
        }
        return store.getKey(ALIAS, null);
    }

    private static Key generate() throws GeneralSecurityException {
        KeyGenerator generator = KeyGenerator.getInstance(KeyProperties.KEY_ALGORITHM_AES, STORE);
        generator.init(new KeyGenParameterSpec.Builder(ALIAS, KeyProperties.PURPOSE_ENCRYPT | KeyProperties.PURPOSE_DECRYPT)
                .setBlockModes(KeyProperties.BLOCK_MODE_GCM)
                .setEncryptionPaddings(KeyProperties.ENCRYPTION_PADDING_NONE)
                .setKeySize(256)
                .build());
        return generator.generateKey();
    }
}
