package dev.palfrey.core.seal;

import java.security.GeneralSecurityException;
import java.util.Arrays;

/** The initiator's side of Noise's IK and NNpsk0. In both, each key seals one message at most, so every nonce is 0. */
final class Noise {
    private static final int KEY = KeyPair.BYTES;

    private byte[] chain, hash, key;

    private Noise(String pattern, String prologue) {
        byte[] name = Bytes.utf8("Noise_" + pattern + "_25519_AESGCM_SHA256");
        chain = name.length > KEY ? Bytes.sha256(name) : Arrays.copyOf(name, KEY);
        hash = Bytes.sha256(chain, Bytes.utf8(prologue));
    }

    /** {@code -> e, es, s, ss} and {@code <- e, ee, se}, with empty payloads. */
    static Handshake<Channel> startIk(String prologue, KeyPair own, byte[] host, KeyPair e)
            throws GeneralSecurityException {
        Noise state = new Noise("IK", prologue);
        state.mixHash(host);
        state.mixHash(e.publicKey);
        state.mixKey(e.agree(host));
        byte[] identity = state.seal(own.publicKey);
        state.mixKey(own.agree(host));
        return new Handshake<>(Bytes.join(e.publicKey, identity, state.seal(Bytes.EMPTY)), answer -> {
            byte[] theirs = ephemeralOf(answer);
            state.mixHash(theirs);
            state.mixKey(e.agree(theirs));
            state.mixKey(own.agree(theirs));
            state.open(Bytes.from(answer, KEY));
            byte[][] keys = state.derive(Bytes.EMPTY);
            return new Channel(new Aead(keys[0]), new Aead(keys[1]));
        });
    }

    /** {@code -> psk, e} and {@code <- e, ee}. It ends with the answer's payload. */
    static Handshake<byte[]> startNnPsk0(String prologue, byte[] psk, byte[] payload, KeyPair e)
            throws GeneralSecurityException {
        Noise state = new Noise("NNpsk0", prologue);
        state.mixPsk(psk);
        state.mixHash(e.publicKey);
        state.mixKey(e.publicKey);
        return new Handshake<>(Bytes.join(e.publicKey, state.seal(payload)), answer -> {
            byte[] theirs = ephemeralOf(answer);
            state.mixHash(theirs);
            state.mixKey(theirs);
            state.mixKey(e.agree(theirs));
            return state.open(Bytes.from(answer, KEY));
        });
    }

    private static byte[] ephemeralOf(byte[] answer) throws GeneralSecurityException {
        if (answer.length < KEY) throw new GeneralSecurityException("The answer is too short.");
        return Arrays.copyOf(answer, KEY);
    }

    private void mixHash(byte[] data) {
        hash = Bytes.sha256(hash, data);
    }

    private void mixKey(byte[] secret) {
        byte[][] derived = derive(secret);
        chain = derived[0];
        key = derived[1];
    }

    private void mixPsk(byte[] psk) {
        byte[][] derived = derive(psk);
        chain = derived[0];
        mixHash(derived[1]);
        key = derived[2];
    }

    private byte[] seal(byte[] plain) throws GeneralSecurityException {
        byte[] sealed = new Aead(key).seal(0, plain, hash);
        mixHash(sealed);
        return sealed;
    }

    private byte[] open(byte[] sealed) throws GeneralSecurityException {
        byte[] plain = new Aead(key).open(0, sealed, hash);
        mixHash(sealed);
        return plain;
    }

    private byte[][] derive(byte[] secret) {
        byte[] all = Bytes.hkdf(secret, chain, Bytes.EMPTY, 3 * KEY);
        return new byte[][] {Arrays.copyOf(all, KEY), Arrays.copyOfRange(all, KEY, 2 * KEY), Bytes.from(all, 2 * KEY)};
    }
}
